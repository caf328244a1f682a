#include "core/surrogate/vary/packing.h"

namespace understudy {
namespace {

bool ascends(const std::vector<double>& times)
{
    return times.size() >= 2 && std::ranges::adjacent_find(times, std::not_fn(std::less())) == times.end();
}

} // namespace

void require(bool sound)
{
    if (!sound)
        throw Error("is damaged: its parts do not fit together");
}

void putPolynomial(ByteWriter& writer, const Polynomial& polynomial)
{
    writer.put(polynomial.degree);
    writer.putList(polynomial.factors);
}

Polynomial getPolynomial(ByteReader& reader)
{
    Polynomial polynomial{reader.get<int>(), reader.getList<double>()};
    require(polynomial.degree >= 0 && polynomial.degree <= Polynomial::highestDegree);
    return polynomial;
}

std::string packedVariation(const Variation& variation)
{
    ByteWriter writer;
    writer.put<std::uint64_t>(variation.parameters.size());
    for (const VariedParameter& parameter : variation.parameters) {
        writer.putList(parameter.name);
        writer.put(parameter.range);
        writer.put(parameter.home);
        writer.put(parameter.logarithmic);
        writer.put(parameter.usual);
    }
    writer.putList(variation.derived);
    writer.put(variation.span.value_or(Interval{}));
    putPolynomial(writer, variation.events);
    writer.put(variation.hasClock);
    return writer.bytes();
}

Variation unpackedVariation(std::string_view bytes)
{
    using Home = VariedParameter::Home;
    ByteReader reader(bytes);
    Variation variation;
    const auto count = reader.get<std::uint64_t>();
    require(count <= Variation::mostParameters);
    variation.parameters.resize(count);
    for (VariedParameter& parameter : variation.parameters) {
        parameter = {reader.getText(), reader.get<Interval>(), reader.get<Home>(), reader.get<char>() != 0,
                     reader.get<double>()};
        require(parameter.range.width() > 0 && parameter.home >= Home::Block && parameter.home <= Home::Diagram);
    }
    variation.derived = reader.getText();
    if (const auto span = reader.get<Interval>(); span.width() > 0)
        variation.span = span;
    variation.events = getPolynomial(reader);
    variation.hasClock = reader.get<char>() != 0;
    require(variation.span || variation.inputs() == count);
    return variation;
}

std::string packedReplay(const Replay& replay)
{
    ByteWriter writer;
    writer.putList(replay.outputs);
    writer.putList(replay.knots);
    writer.putList(replay.landmarks);
    putPolynomial(writer, replay.shifts);
    writer.putList(replay.features);
    putPolynomial(writer, replay.readout);
    return writer.bytes();
}

Replay unpackedReplay(std::string_view bytes, std::size_t parameters)
{
    ByteReader reader(bytes);
    Replay replay{reader.getList<Scale>(), reader.getList<double>(), reader.getList<double>(),
                  getPolynomial(reader),   reader.getList<double>(), getPolynomial(reader)};
    require(ascends(replay.knots) && ascends(replay.landmarks) && replay.knots.front() == replay.landmarks.front() &&
            replay.knots.back() == replay.landmarks.back());
    require(replay.shifts.size(parameters) + 2 <= replay.landmarks.size() &&
            replay.readout.size(parameters) == replay.outputs.size() * replay.featureCount());
    return replay;
}

} // namespace understudy
