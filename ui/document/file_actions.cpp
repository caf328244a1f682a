#include "ui/document/file_actions.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/diagram/diagram_file.h"
#include "ui/canvas/auto_layout.h"
#include "ui/common/text.h"
#include "ui/document/document.h"

#include <QFileDialog>
#include <QMessageBox>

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

FileActions::FileActions(Document& document, QWidget* window) : m_document(document), m_window(window) {}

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
    } catch (const Error& error) {
        Q_EMIT failed(tr("Could not open %1").arg(error.what()));
    }
}

bool FileActions::save()
{
    const std::filesystem::path file = m_document.diagram().file;
    const QFileInfo info(file);
    return file.empty() || (info.exists() && !info.isWritable()) ? saveAs() : saveTo(file);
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
    Q_EMIT saved();
    return true;
}

bool FileActions::mayDiscard()
{
    Q_EMIT aboutToRead();
    if (!m_document.isModified())
        return true;
    QMessageBox box(QMessageBox::Warning, tr("Unsaved Changes"),
                    tr("Save the changes to %1?").arg(m_document.displayName()),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, m_window);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

} // namespace understudy
