#include "ui/training/trainer.h"

#include "core/study/compare.h"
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
    m_subject = block;
    options.swaps.emplace_back(block, std::filesystem::path());
    Q_EMIT started(tr("Training a surrogate of %1").arg(toQt(block)));
    m_job.start([this, settings, options, diagram = m_document.diagram(),
                 &registry = m_document.registry()](const Progress& progress) {
        const auto result =
            std::make_shared<const TrainResult>(trainSurrogate(diagram, options, settings, registry, progress));
        return [this, result] {
            m_spares[m_subject] = {result, {}};
            Q_EMIT trained(*result);
        };
    });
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
    const TrainResult* fresh = spare == m_spares.end() ? nullptr : spare->second.unsaved.get();
    if (fresh && !fresh->metTarget)
        return Swap::InAnyway;
    if (!found->surrogate.empty())
        return fresh ? Swap::Update : Swap::Out;
    return spare == m_spares.end() ? Swap::None : Swap::In;
}

QString Trainer::label(Swap swap)
{
    switch (swap) {
    case Swap::InAnyway:
        return tr("Swap In Anyway");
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
    if (spare.unsaved) {
        const std::filesystem::path file = newSurrogateFile();
        saveSurrogate(*spare.unsaved, file);
        spare = {nullptr, file};
    }
    std::filesystem::path written;
    if (next == Swap::Out)
        spare.file = resolvePath(m_document.diagram().find(block)->surrogate, folder).lexically_normal();
    else
        written = folder.empty() || isWaiting(spare.file) ? spare.file : spare.file.lexically_proximate(folder);
    m_document.edit(next == Swap::Out ? tr("Swap Out") : tr("Swap In"),
                    [&](Diagram& diagram) { diagram.find(block)->surrogate = written; });
}

void Trainer::followRename(const std::string& from, const std::string& to)
{
    if (m_spares.contains(from))
        m_spares[to] = m_spares[from];
    if (m_subject == from)
        m_subject = to;
}

} // namespace understudy
