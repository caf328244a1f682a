#include "ui/training/trainer.h"

#include "core/diagram/hierarchy.h"
#include "core/study/compare.h"
#include "core/study/shelf.h"
#include "ui/common/text.h"
#include "ui/document/document.h"
#include "ui/document/surrogate_files.h"

namespace understudy {

Trainer::Trainer(Document& document, QObject* parent) : QObject(parent), m_document(document)
{
    connect(&document, &Document::replaced, this, [this] {
        m_job.cancel();
        m_spares.clear();
        m_settings.clear();
        m_subject.clear();
        m_missed.reset();
    });
}

bool Trainer::canTrain(const std::string& block) const
{
    const std::optional<Located> found = locate(m_document.diagram(), block, m_document.registry());
    if (m_job.isRunning() || !found)
        return false;
    const Ports ports = found->level == m_document.path()
                            ? m_document.info(found->block().name).ports
                            : BlockDescriber(m_document.registry()).describe(found->alone).begin()->second.ports;
    const std::string& type = found->block().type;
    return !ports.outputs.empty() &&
           (!ports.inputs.empty() || type == "Equations" || type == "Subsystem" || type == "Spice");
}

std::optional<std::filesystem::path> Trainer::swappedInto(const std::string& block) const
{
    const std::optional<Located> found = locate(m_document.diagram(), block, m_document.registry());
    if (!found)
        return std::nullopt;
    const std::string& written = found->block().surrogate;
    try {
        return written.empty() ? "" : resolvePath(written, found->alone.file.parent_path()).lexically_normal();
    } catch (const Error&) {
        return std::nullopt; // A run says what is wrong.
    }
}

void Trainer::setSurrogate(const QString& step, const std::string& block, const std::string& written)
{
    const std::optional<Located> place = locate(m_document.diagram(), block, m_document.registry());
    if (!place)
        return;
    const auto change = [&](Diagram& diagram) {
        editBlock(diagram, block, m_document.registry(),
                  [&](Block& found, const std::filesystem::path&) { found.surrogate = written; });
    };
    m_document.editWhole(step, change, place->level);
}

void Trainer::swapOut(const std::string& block)
{
    m_spares[block].file = swappedInto(block).value_or("");
    setSurrogate(tr("Swap Out"), block, {});
}

TrainOptions Trainer::settingsOf(const std::string& block) const
{
    return m_settings.contains(block) ? m_settings.at(block) : TrainOptions{.block = block};
}

void Trainer::train(const TrainOptions& settings, const RunOptions& options)
{
    const std::string& block = settings.block;
    m_settings[block] = settings;
    m_settings[block].extend.clear();
    m_missed.reset();
    m_subject = block;
    Q_EMIT started(tr("Training a surrogate of %1").arg(toQt(block)));
    m_job.start([this, settings, options, diagram = m_document.diagram(),
                 &registry = m_document.registry()](const Progress& progress) {
        const auto result =
            std::make_shared<const TrainResult>(trainSurrogate(diagram, options, settings, registry, progress));
        if (result->metTarget)
            shelveOrWarn(*result, {settings.block, diagram.file}, progress);
        return [this, result, extends = !settings.extend.empty()] { finish(result, extends); };
    });
}

void Trainer::extend(const std::string& block, const RunOptions& options)
{
    TrainOptions settings = settingsOf(block);
    settings.extend = swappedInto(block).value_or("");
    train(settings, options);
}

void Trainer::finish(const std::shared_ptr<const TrainResult>& result, bool extends)
{
    if (result->metTarget)
        m_spares[m_subject] = {result, {}};
    else
        m_missed = result;
    Q_EMIT trained(*result);
    if (extends && result->metTarget)
        swap(m_subject);
}

bool Trainer::hasMissed() const
{
    return m_missed && swappedInto(m_subject);
}

void Trainer::acceptMiss()
{
    m_spares[m_subject] = {std::exchange(m_missed, nullptr), {}};
    swap(m_subject);
}

void Trainer::compare(const RunOptions& options)
{
    Q_EMIT started(tr("Running the diagram both ways"));
    m_job.start([this, options, diagram = m_document.diagram(),
                 &registry = m_document.registry()](const Progress& progress) {
        return
            [this, assessment = compareDiagram(diagram, options, registry, progress)] { Q_EMIT compared(assessment); };
    });
}

Trainer::Swap Trainer::nextSwap(const std::string& block) const
{
    const auto swapped = swappedInto(block);
    if (!swapped)
        return Swap::None;
    const auto spare = m_spares.find(block);
    const bool fresh = spare != m_spares.end() && spare->second.unsaved;
    if (!swapped->empty())
        return fresh ? Swap::Update : Swap::Out;
    return spare == m_spares.end() ? Swap::None : Swap::In;
}

QString Trainer::label(Swap swap)
{
    switch (swap) {
    case Swap::Out:
        return tr("Swap Out");
    case Swap::Update:
        return tr("Swap In New");
    default:
        return tr("Swap In");
    }
}

void Trainer::swap(const std::string& block)
{
    const Swap next = nextSwap(block);
    if (next == Swap::None)
        return;
    if (next == Swap::Out) {
        swapOut(block);
        return;
    }
    Spare& spare = m_spares[block];
    try {
        if (spare.unsaved)
            spare = {nullptr, shelve(*spare.unsaved, {block, m_document.diagram().file})};
    } catch (const Error& error) {
        Q_EMIT failed(error);
        return;
    }
    swapIn(block, spare.file);
}

void Trainer::swapIn(const std::string& block, const std::filesystem::path& surrogate)
{
    const std::filesystem::path folder = m_document.diagram().file.parent_path();
    const std::string written =
        folder.empty() || isWaiting(surrogate) ? surrogate : surrogate.lexically_proximate(folder);
    setSurrogate(tr("Swap In"), block, written);
}

void Trainer::followRename(const std::string& from, const std::string& to)
{
    const auto moves = [&](const std::string& path) { return path == from || path.starts_with(from + "/"); };
    // The old entries stay, for an undo.
    for (const auto& [path, spare] : decltype(m_spares)(m_spares)) {
        if (moves(path))
            m_spares[to + path.substr(from.size())] = spare;
    }
    if (moves(m_subject))
        m_subject.replace(0, from.size(), to);
}

} // namespace understudy
