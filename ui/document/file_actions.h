#pragma once

#include "ui/document/autosave.h"

namespace understudy {

/// New, Open and Save, with their dialogs. None of them loses work without asking.
class FileActions : public QObject {
    Q_OBJECT

public:
    FileActions(Document& document, QWidget* window);

    void startNew();
    void chooseAndOpen();
    void open(const std::filesystem::path& file);
    /// Opens one of the program's resources as a new diagram, without a file.
    void openExample(const QString& resource);
    /// Offers the unsaved work that a killed program left, if there is any. Call it before any edit.
    void recover();
    /// Each returns whether the diagram was saved.
    bool save();
    bool saveAs();
    /// Asks about unsaved changes. Returns whether the diagram may go.
    bool mayDiscard();
    /// The latest first.
    static QStringList recentFiles();

Q_SIGNALS:
    /// Comes before the diagram is saved or given up, so that a form can hand over what is being typed.
    void aboutToRead();
    void saved();
    void failed(const QString& message);

private:
    bool saveTo(const std::filesystem::path& file);
    int ask(const QString& question, const Diagram& subject, int buttons, int usual) const;
    void noteFile();

    Document& m_document;
    QWidget* m_window;
    Autosave m_autosave;
    QDateTime m_lastModified; ///< Of the file, when it was opened or saved here.
};

} // namespace understudy
