#include "blocks/circuit/cmos_process.h"

#include "core/base/text.h"
#include "core/diagram/diagram.h"

namespace understudy {
namespace {

constexpr std::string_view genericModels =
#include "generic_spice.inc"
    ;

} // namespace

std::string CmosProcess::transistor(const std::string& name, const std::string& pins, const std::string& device,
                                    double width)
{
    constexpr double junctionLength = 0.29;
    const std::string area = roundedText(junctionLength * width, 12);
    const std::string perimeter = roundedText(2 * (width + junctionLength), 12);
    // ngspice keeps a single size bin of the model only if the sizes are plain numbers.
    return 'x' + name + ' ' + pins + ' ' + device + " w=" + exactText(width) + " l=0.15 ad=" + area + " as=" + area +
           " pd=" + perimeter + " ps=" + perimeter + '\n';
}

CmosProcess cmosProcess(std::string_view name)
{
    if (name == "sky130")
        return {readCards(resolvePath("$PDK_ROOT/sky130A/libs.tech/ngspice/sky130.lib.spice", {}), "tt"),
                "sky130_fd_pr__nfet_01v8", "sky130_fd_pr__pfet_01v8"};
    static const std::shared_ptr<const Cards> generic = parseCards(genericModels);
    return {generic, "generic_nfet", "generic_pfet"};
}

} // namespace understudy
