#include "ui/document/file_actions.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/diagram/diagram_file.h"
#include "ui/canvas/auto_layout.h"
#include "ui/common/settings.h"
#include "ui/common/text.h"
#include "ui/document/document.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QResource>

#include <set>

namespace understudy {
namespace {

QString diagramFilter()
{
    return QObject::tr("Diagrams (*.diagram);;All files (*)");
}

/// Wires and edits know blocks by name, so this is the one fault that the editor cannot show for repair.
void requireDistinctNames(const Diagram& diagram)
{
    std::set<std::string_view> names;
    for (const Block& block : diagram.blocks) {
        if (!names.insert(block.name).second)
            throw Error({.file = diagram.file}, "two blocks are named " + inQuotes(block.name));
    }
}

} // namespace

FileActions::FileActions(Document& document, QWidget* window)
    : m_document(document), m_window(window), m_autosave(document)
{
    connect(&m_autosave, &Autosave::failed, this, &FileActions::failed);
}

void FileActions::startNew()
{
    if (mayDiscard())
        m_document.reset({});
}

void FileActions::chooseAndOpen()
{
    const QString folder = toQt(m_document.diagram().file.parent_path());
    const QString file = QFileDialog::getOpenFileName(m_window, tr("Open Diagram"), folder, diagramFilter());
    if (!file.isEmpty())
        open(file.toStdString());
}

void FileActions::open(const std::filesystem::path& file)
{
    if (!mayDiscard())
        return;
    try {
        Diagram diagram = readDiagram(std::filesystem::absolute(file));
        requireDistinctNames(diagram);
        layOut(diagram, m_document.registry());
        m_document.reset(std::move(diagram));
        noteFile();
    } catch (const Error& error) {
        Q_EMIT failed(tr("Could not open %1").arg(error.what()));
    }
}

void FileActions::openExample(const QString& resource)
{
    if (mayDiscard())
        m_document.reset(parseDiagram(QResource(resource).uncompressedData().toStdString()));
}

void FileActions::recover()
{
    try {
        m_autosave.offerLeftovers([this](Diagram diagram, const QDateTime& made) {
            const QString question = tr("Understudy ended with unsaved changes to %1. Open them?");
            if (ask(question, diagram, QMessageBox::Open | QMessageBox::Discard, QMessageBox::Open) ==
                QMessageBox::Discard)
                return false;
            m_lastModified = std::min(made, QFileInfo(diagram.file).lastModified());
            m_document.reset(std::move(diagram));
            m_document.undoStack().resetClean();
            return true;
        });
    } catch (const Error& error) {
        Q_EMIT failed(tr("Could not recover %1").arg(error.what()));
    }
}

bool FileActions::save()
{
    const std::filesystem::path file = m_document.diagram().file;
    const QFileInfo info(file);
    if (file.empty() || (info.exists() && !info.isWritable()))
        return saveAs();
    if (info.exists() && info.lastModified() != m_lastModified) {
        const QString question = tr("Another program has changed %1. Replace its changes with yours?");
        if (ask(question, m_document.diagram(), QMessageBox::Save | QMessageBox::Cancel, QMessageBox::Cancel) !=
            QMessageBox::Save)
            return false;
    }
    return saveTo(file);
}

bool FileActions::saveAs()
{
    const std::filesystem::path& file = m_document.diagram().file;
    QFileDialog dialog(m_window, tr("Save Diagram As"), file.empty() ? "untitled.diagram" : toQt(file),
                       diagramFilter());
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("diagram");
    return dialog.exec() == QDialog::Accepted && saveTo(dialog.selectedFiles().front().toStdString());
}

bool FileActions::saveTo(const std::filesystem::path& file)
{
    Q_EMIT aboutToRead();
    try {
        m_document.save(file);
    } catch (const Error& error) {
        Q_EMIT failed(tr("Not saved: %1").arg(error.what()));
        return false;
    }
    noteFile();
    Q_EMIT saved();
    return true;
}

bool FileActions::mayDiscard()
{
    Q_EMIT aboutToRead();
    if (!m_document.isModified())
        return true;
    const int answer = ask(tr("Save the changes to %1?"), m_document.diagram(),
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

int FileActions::ask(const QString& question, const Diagram& subject, int buttons, int usual) const
{
    QMessageBox box(QMessageBox::Warning, {}, question.arg(displayName(subject)), QMessageBox::StandardButtons(buttons),
                    m_window);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(static_cast<QMessageBox::StandardButton>(usual));
    // Escape must never mean Discard.
    if (!box.button(QMessageBox::Cancel))
        box.setEscapeButton(static_cast<QMessageBox::StandardButton>(usual));
    return box.exec();
}

QStringList FileActions::recentFiles()
{
    return windowSettings().value("recent").toStringList();
}

void FileActions::noteFile()
{
    constexpr int mostRecent = 8;
    const QString file = toQt(m_document.diagram().file);
    m_lastModified = QFileInfo(file).lastModified();
    QStringList files = QStringList{file} + recentFiles();
    files.removeDuplicates();
    windowSettings().setValue("recent", files.mid(0, mostRecent));
}

} // namespace understudy
