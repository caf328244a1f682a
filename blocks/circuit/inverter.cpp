#include "blocks/circuit/inverter.h"

#include "core/base/text.h"

#include <algorithm>

namespace understudy {

Circuit inverterCircuit(const CmosProcess& process, const InverterSizes& sizes)
{
    std::string cards = process.models->text;
    cards += "vdd vdd 0 " + exactText(sizes.vdd) + '\n';
    cards += CmosProcess::transistor("n", "y u 0 0", process.nfet, sizes.wn);
    cards += CmosProcess::transistor("p", "y u vdd vdd", process.pfet, sizes.wp);
    cards += "cload y 0 " + exactText(sizes.cload) + '\n';
    // A jump's ramp must be short against the fastest that the output can move, at about 3 kΩ·µm.
    const double fastest = 3e3 * sizes.cload / std::max(sizes.wn, sizes.wp);
    return {.cards = std::move(cards),
            .inputs = {"u"},
            .outputs = {"y"},
            .supply = sizes.vdd,
            .edge = std::clamp(fastest / 1000, 1e-12, 1e-11)};
}

} // namespace understudy
