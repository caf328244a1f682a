#include "ui/training/trainer.h"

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
    if (m_job.isRunning() || !m_document.diagram().find(block))
        return false;
    const Ports& ports = m_document.info(block).ports;
    return !ports.inputs.empty() && !ports.outputs.empty();
}

TrainOptions Trainer::settingsOf(const std::string& block) const
{
    return m_settings.contains(block) ? m_settings.at(block) : TrainOptions{.block = block};
}

void Trainer::train(const TrainOptions& settings, RunOptions options)
{
    const std::string& block = settings.block;
    m_settings[block] = settings;
    m_settings[block].extend.clear();
    m_missed.reset();
    m_subject = block;
    options.swaps.emplace_back(block, std::filesystem::path());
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
    const Diagram& diagram = m_document.diagram();
    TrainOptions settings = settingsOf(block);
    if (const std::string& file = diagram.find(block)->surrogate; !file.empty())
        settings.extend = resolvePath(file, diagram.file.parent_path());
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
    return m_missed && m_document.diagram().find(m_subject);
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
    const Block* found = m_document.diagram().find(block);
    if (!found)
        return Swap::None;
    const auto spare = m_spares.find(block);
    const bool fresh = spare != m_spares.end() && spare->second.unsaved;
    if (!found->surrogate.empty())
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
    const std::filesystem::path folder = m_document.diagram().file.parent_path();
    Spare& spare = m_spares[block];
    try {
        if (spare.unsaved)
            spare = {nullptr, shelve(*spare.unsaved, {block, m_document.diagram().file})};
        if (next == Swap::Out)
            spare.file = resolvePath(m_document.diagram().find(block)->surrogate, folder).lexically_normal();
    } catch (const Error& error) {
        Q_EMIT failed(error);
        return;
    }
    if (next == Swap::Out)
        m_document.edit(tr("Swap Out"), [&](Diagram& diagram) { diagram.find(block)->surrogate.clear(); });
    else
        swapIn(block, spare.file);
}

void Trainer::swapIn(const std::string& block, const std::filesystem::path& surrogate)
{
    const std::filesystem::path folder = m_document.diagram().file.parent_path();
    const std::string written =
        folder.empty() || isWaiting(surrogate) ? surrogate : surrogate.lexically_proximate(folder);
    m_document.edit(tr("Swap In"), [&](Diagram& diagram) { diagram.find(block)->surrogate = written; });
}

void Trainer::followRename(const std::string& from, const std::string& to)
{
    if (m_spares.contains(from))
        m_spares[to] = m_spares[from];
    if (m_subject == from)
        m_subject = to;
}

} // namespace understudy
