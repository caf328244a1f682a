#include "ui/document/document.h"

#include "core/diagram/diagram_file.h"
#include "ui/common/text.h"
#include "ui/document/patch.h"
#include "ui/document/surrogate_files.h"

namespace understudy {

/// Holds whichever side of an edit the document does not hold now.
class Document::Command final : public QUndoCommand {
public:
    Command(Document& document, const QString& label, const Diagram& after)
        : QUndoCommand(label), m_document(document), m_parameters(after.parameters), m_simulation(after.simulation),
          m_blocks(Patch<Block>::between(document.m_diagram.blocks, after.blocks)),
          m_wires(Patch<Wire>::between(document.m_diagram.wires, after.wires)),
          m_notes(Patch<Note>::between(document.m_diagram.notes, after.notes)), m_file(after.file)
    {
    }

    void redo() override
    {
        Diagram& diagram = m_document.m_diagram;
        followSaveAs(diagram.file);
        std::swap(diagram.parameters, m_parameters);
        std::swap(diagram.simulation, m_simulation);
        m_blocks.apply(diagram.blocks);
        m_wires.apply(diagram.wires);
        m_notes.apply(diagram.notes);
        m_document.announce();
    }
    void undo() override { redo(); }

private:
    void followSaveAs(const std::filesystem::path& file)
    {
        if (file == m_file)
            return;
        Diagram held{.blocks = std::move(m_blocks.inserted), .file = m_file};
        relocate(held, file, m_document.m_registry);
        m_blocks.inserted = std::move(held.blocks);
        m_file = file;
    }

    Document& m_document;
    Fields m_parameters;
    Fields m_simulation;
    Patch<Block> m_blocks;
    Patch<Wire> m_wires;
    Patch<Note> m_notes;
    std::filesystem::path m_file; ///< What the paths in the held blocks are relative to.
};

Document::Document(const Registry& registry, QObject* parent)
    : QObject(parent), m_registry(registry), m_describer(registry)
{
}

QString displayName(const Diagram& diagram)
{
    return diagram.file.empty() ? Document::tr("Untitled") : toQt(diagram.file.filename());
}

void Document::reset(Diagram diagram)
{
    m_diagram = std::move(diagram);
    m_infos = m_describer.describe(m_diagram);
    m_undoStack.clear();
    Q_EMIT replaced();
}

void Document::edit(const QString& label, const std::function<void(Diagram&)>& change)
{
    Diagram after = m_diagram;
    change(after);
    if (after != m_diagram)
        m_undoStack.push(new Command(*this, label, after));
}

void Document::save(const std::filesystem::path& file)
{
    Diagram saved = m_diagram;
    if (file != saved.file)
        relocate(saved, std::filesystem::absolute(file), m_registry);
    copySurrogatesBeside(saved);
    writeDiagram(saved, saved.file);
    m_diagram = std::move(saved);
    m_undoStack.setClean();
    announce();
}

void Document::announce()
{
    m_infos = m_describer.describe(m_diagram);
    Q_EMIT changed();
}

} // namespace understudy
