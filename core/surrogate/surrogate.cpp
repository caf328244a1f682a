#include "core/surrogate/surrogate.h"

#include "core/base/text.h"
#include "core/store/bytes.h"
#include "core/store/database.h"
#include "core/store/files.h"
#include "core/surrogate/vary/packing.h"

namespace understudy {
namespace {

constexpr std::int64_t applicationId = 0x556e5375; // "UnSu"
constexpr std::uintmax_t largestFile = std::uintmax_t{1} << 26;

using Parts = std::map<std::string, std::string>;

template <typename List>
std::string packed(const List& list)
{
    ByteWriter writer;
    writer.putList(list);
    return writer.bytes();
}

std::string packedNetwork(const Network& network)
{
    ByteWriter writer;
    writer.putList(network.frame.inputs);
    writer.putList(network.frame.outputs);
    writer.put(network.frame.timeScale);
    writer.put(network.frame.rest);
    writer.put<std::int32_t>(network.stepping == Network::Stepping::Leaky ? 1 : 0);
    for (const Weights* weights : {&network.inner, &network.rate, &network.readout}) {
        writer.put(weights->rows);
        writer.put(weights->columns);
        writer.putList(weights->values);
    }
    writer.putList(network.initial);
    writer.put(network.tolerance);
    putPolynomial(writer, network.interpolated);
    return writer.bytes();
}

Network unpackedNetwork(std::string_view bytes, const Surrogate& owner)
{
    constexpr int mostFeatures = 4096;
    ByteReader reader(bytes);
    Network network;
    Frame& frame = network.frame;
    frame = {reader.getList<Scale>(), reader.getList<Scale>(), reader.get<double>(), reader.get<double>()};
    const bool leaky = reader.get<std::int32_t>() == 1;
    network.stepping = leaky ? Network::Stepping::Leaky : Network::Stepping::Implicit;
    for (Weights* weights : {&network.inner, &network.rate, &network.readout}) {
        weights->rows = reader.get<int>();
        weights->columns = reader.get<int>();
        weights->values = reader.getList<float>();
        require(std::min(weights->rows, weights->columns) >= 0 &&
                std::max(weights->rows, weights->columns) <= mostFeatures);
        require(std::ssize(weights->values) == std::int64_t{weights->rows} * weights->columns);
    }
    network.initial = reader.getList<float>();
    network.tolerance = reader.get<float>();
    const std::size_t parameters = owner.variation.parameters.size();
    network.interpolated = getPolynomial(reader);
    if (!network.interpolated.factors.empty()) {
        network.firstParameter = static_cast<int>(owner.inputPorts().size());
        network.parameters = static_cast<int>(parameters);
        require(network.interpolated.size(parameters) == network.readout.values.size());
    }

    require(frame.inputs.size() == owner.inputNames.size() && frame.outputs.size() == owner.outputNames.size());
    require(network.inputs() <= Network::mostInputs && network.outputs() > 0 && frame.timeScale > 0 &&
            network.tolerance > 0);
    require(network.states() > 0 && (leaky || network.states() <= Network::mostImplicitStates));
    require(network.arguments() == network.states() + network.inputs() + 1);
    require(network.features() == network.units() + network.arguments() &&
            std::ssize(network.initial) == network.states());
    require(network.hasReadout()
                ? network.readout.rows == network.outputs() && network.readout.columns == network.features()
                : network.outputs() <= network.states());
    return network;
}

std::string packedTiming(const Envelope& envelope)
{
    ByteWriter writer;
    writer.put(envelope.longestRun);
    writer.put<std::uint64_t>(envelope.paces.size());
    for (const PaceLimit& limit : envelope.paces) {
        writer.put(limit.stride);
        writer.putList(limit.levels);
        writer.put<std::int32_t>(limit.wanders ? 1 : 0);
        writer.put(limit.pace);
    }
    return writer.bytes();
}

void unpackTiming(std::string_view bytes, Envelope& envelope)
{
    constexpr double mostStrides = 1000;
    ByteReader reader(bytes);
    envelope.longestRun = reader.get<double>();
    const auto count = reader.get<std::uint64_t>();
    require(count <= envelope.inputs.size());
    for (std::size_t j = 0; j < count; ++j) {
        const PaceLimit& limit = envelope.paces.emplace_back(PaceLimit{
            reader.get<double>(), reader.getList<double>(), reader.get<std::int32_t>() == 1, reader.get<Pace>()});
        require(!limit.limits() || limit.stride * mostStrides > std::abs(envelope.inputs[j].width()));
    }
}

std::string digestOfParts(const Parts& parts)
{
    ByteWriter writer;
    for (const auto& [name, value] : parts) {
        writer.putList(name);
        writer.putList(value);
    }
    return digestOf(writer.bytes());
}

const std::string learnedPrefix = "learned ";

Parts partsOf(const Surrogate& surrogate)
{
    Parts parts{
        {"description", surrogate.description},
        {"network", packedNetwork(surrogate.network)},
        {"twin", packedNetwork(surrogate.twin)},
        {"envelope inputs", packed(surrogate.envelope.inputs)},
        {"envelope states", packed(surrogate.envelope.states)},
        {"envelope disagreement", packed(surrogate.envelope.disagreement)},
        {"envelope timing", packedTiming(surrogate.envelope)},
        {"trained on", surrogate.trainedOn},
        {"tested range", packed(surrogate.testedRange)},
    };
    parts["variation"] = packedVariation(surrogate.variation);
    if (!surrogate.envelope.outputs.empty())
        parts["envelope outputs"] = packed(surrogate.envelope.outputs);
    if (surrogate.replay)
        parts["replay"] = packedReplay(*surrogate.replay);
    for (std::size_t j = 0; j < surrogate.inputNames.size(); ++j)
        parts["input " + std::to_string(j)] = surrogate.inputNames[j];
    for (std::size_t o = 0; o < surrogate.outputNames.size(); ++o)
        parts["output " + std::to_string(o)] = surrogate.outputNames[o];
    for (const auto& [name, value] : surrogate.learned)
        parts[learnedPrefix + name] = value;
    return parts;
}

Surrogate fromParts(Parts parts)
{
    Surrogate surrogate;
    for (auto [stem, names] : {std::pair("input ", &surrogate.inputNames), {"output ", &surrogate.outputNames}}) {
        while (auto name = parts.extract(stem + std::to_string(names->size())))
            names->push_back(name.mapped());
    }
    for (const auto& [name, value] : parts) {
        if (name.starts_with(learnedPrefix))
            surrogate.learned[name.substr(learnedPrefix.size())] = value;
    }
    surrogate.trainedOn = parts["trained on"];
    surrogate.description = parts["description"];
    surrogate.testedRange = ByteReader(parts["tested range"]).getList<double>();
    surrogate.variation = unpackedVariation(parts["variation"]);
    require(surrogate.variation.inputs() <= surrogate.inputNames.size() &&
            surrogate.testedRange.size() == surrogate.outputNames.size());
    if (parts.contains("replay")) {
        surrogate.replay = unpackedReplay(parts["replay"], surrogate.variation.parameters.size());
        require(surrogate.replay->outputs.size() == surrogate.outputNames.size());
        return surrogate;
    }
    surrogate.network = unpackedNetwork(parts["network"], surrogate);
    surrogate.twin = unpackedNetwork(parts["twin"], surrogate);
    Envelope& envelope = surrogate.envelope;
    envelope.inputs = ByteReader(parts["envelope inputs"]).getList<Interval>();
    envelope.states = ByteReader(parts["envelope states"]).getList<Interval>();
    envelope.disagreement = ByteReader(parts["envelope disagreement"]).getList<double>();
    unpackTiming(parts["envelope timing"], envelope);
    if (parts.contains("envelope outputs")) {
        envelope.outputs = ByteReader(parts["envelope outputs"]).getList<Interval>();
        require(envelope.outputs.size() == surrogate.outputNames.size());
    }
    require(envelope.inputs.size() == surrogate.inputNames.size() &&
            std::ssize(envelope.states) == surrogate.network.states());
    require(envelope.disagreement.size() == surrogate.outputNames.size());
    return surrogate;
}

Parts readParts(const std::filesystem::path& file)
{
    std::error_code failure;
    const std::uintmax_t size = std::filesystem::file_size(file, failure);
    if (failure)
        throw Error("cannot be read: " + failure.message());
    if (size > largestFile)
        throw Error("is larger than any surrogate, which has at most " + std::to_string(largestFile >> 20) + " MB");
    Database database(file, Database::Access::Read);
    const auto ask = [&](const std::string& sql) {
        try {
            return database.run(sql);
        } catch (const Error& error) {
            throw Error("is no surrogate, or is damaged: " + error.cause());
        }
    };
    if (ask("PRAGMA application_id")[0][0] != std::to_string(applicationId))
        throw Error("is no surrogate");
    if (const auto format = database.number("PRAGMA user_version"); format > surrogateFormat)
        throw Error("has format " + std::to_string(format) + ", from a newer version of Understudy");
    Parts parts;
    for (const auto& row : ask("SELECT name, value FROM parts"))
        parts[row[0]] = row[1];
    const auto digest = parts.extract("digest");
    if (!digest || digest.mapped() != digestOfParts(parts))
        throw Error("is damaged: its content does not match its digest");
    return parts;
}

} // namespace

Surrogate readSurrogate(const std::filesystem::path& file)
{
    try {
        return fromParts(readParts(file));
    } catch (const Error& error) {
        throw error.within({file.string()});
    }
}

void writeSurrogate(const Surrogate& surrogate, const std::filesystem::path& file)
{
    Database database(file, Database::Access::InMemory);
    database.run("PRAGMA application_id = " + std::to_string(applicationId));
    database.run("PRAGMA user_version = " + std::to_string(surrogateFormat));
    database.run("CREATE TABLE parts (name TEXT PRIMARY KEY, value BLOB)");
    Parts parts = partsOf(surrogate);
    parts.emplace("digest", digestOfParts(parts));
    for (const auto& [name, value] : parts)
        database.run("INSERT INTO parts VALUES (?, ?)", {name, Database::Bytes{value}});
    writeFile(file, database.image());
}

std::shared_ptr<const SelfSteppingBlock> selfSteppingAt(const std::shared_ptr<const Surrogate>& surrogate,
                                                        const ParameterPoint& point, bool extrapolate)
{
    if (surrogate->replay)
        return selfSteppingReplay({surrogate, &*surrogate->replay}, surrogate->variation, point, extrapolate);
    return selfSteppingSurrogate(surrogate, extrapolate);
}

std::string digestOf(const Surrogate& surrogate)
{
    return digestOfParts(partsOf(surrogate));
}

void checkIdentity(const Surrogate& surrogate, const Identity& block)
{
    Identity entries = block;
    entries.insert(surrogate.learned.begin(), surrogate.learned.end());
    const auto valueIn = [](const Identity& identity, const std::string& name) {
        return identity.contains(name) ? identity.at(name) : "absent";
    };
    std::vector<std::string> differences;
    for (const auto& [name, ignored] : entries) {
        const std::string now = valueIn(block, name);
        const std::string then = valueIn(surrogate.learned, name);
        if (now == then)
            continue;
        // Two digests would tell the user nothing.
        const std::string difference = name == "the blocks and wires inside"
                                           ? name + " have changed since it was trained"
                                           : name + " is " + inQuotes(now) + " where it learned " + inQuotes(then);
        // All else follows from another type.
        if (name == "type") {
            differences = {difference};
            break;
        }
        differences.push_back(difference);
    }
    if (!differences.empty())
        throw Error("the surrogate does not fit this block: " + listed(differences) + "; train it again");
}

} // namespace understudy
