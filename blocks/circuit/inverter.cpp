#include "blocks/circuit/inverter.h"

#include "core/base/text.h"

namespace understudy {

Circuit inverterCircuit(const CmosProcess& process, const InverterSizes& sizes)
{
    std::string cards = process.models->text;
    cards += "vdd vdd 0 " + exactText(sizes.vdd) + '\n';
    cards += CmosProcess::transistor("n", "y u 0 0", process.nfet, sizes.wn);
    cards += CmosProcess::transistor("p", "y u vdd vdd", process.pfet, sizes.wp);
    cards += "cload y 0 " + exactText(sizes.cload) + '\n';
    return {.cards = std::move(cards), .inputs = {"u"}, .outputs = {"y"}, .supply = sizes.vdd};
}

} // namespace understudy
