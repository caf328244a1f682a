#include "app/assessment_report.h"

#include "core/base/text.h"

#include <cmath>
#include <sstream>

namespace understudy {

std::string percentText(double share)
{
    return roundedText(100 * share, 3) + " %";
}

Fields assessmentFields(const Assessment& assessment)
{
    Fields outputs;
    for (const OutputError& error : assessment.outputs)
        outputs.set(error.name, Fields{{"rmse", error.rmse}, {"nrmse", error.nrmse}, {"max_error", error.maxError}});
    return {{"truth_seconds", assessment.truthSeconds},
            {"surrogate_seconds", assessment.surrogateSeconds},
            {"speedup", assessment.speedup()},
            {"in_envelope", assessment.inEnvelope},
            {"outputs", outputs}};
}

std::string assessmentText(const Assessment& assessment)
{
    std::ostringstream out;
    for (const OutputError& error : assessment.outputs)
        out << error.name << ": nrmse " << percentText(error.nrmse) << ", max error " << percentText(error.maxError)
            << '\n';
    const double speedup = assessment.speedup();
    out << "Speed-up: " << (speedup < 100 ? roundedText(speedup, 3) : roundedText(std::round(speedup), 9)) << "× ("
        << durationText(assessment.surrogateSeconds) << " against " << durationText(assessment.truthSeconds) << ")";
    if (!assessment.inEnvelope)
        out << "\nOutside the envelope: " << assessment.outside;
    return out.str();
}

} // namespace understudy
