#pragma once

#include "ui/document/autosave.h"
#include "ui/document/file_watch.h"
#include "ui/document/opener.h"

#include <functional>

namespace understudy {

/// Ties one document to its file: opening, saving, and what other programs do to it. Nothing loses work unasked.
class FileActions : public QObject, public Opener {
    Q_OBJECT

public:
    /// How the file stands to what was last read or written here.
    enum class Disk { Same, Changed, Unreadable, Gone };

    FileActions(Document& document, QWidget* window);

    /// Each replaces the document.
    void startNew() override;
    bool open(const std::filesystem::path& file) override;
    void openExample(const ExampleDiagram& example) override;
    /// Takes over the work, and then removes the leftover. Call it before any edit. Returns whether it was readable.
    bool recover(const Leftover& leftover);

    /// Each returns whether the diagram was saved.
    bool save();
    bool saveAs();
    /// Asks about unsaved changes. Returns whether the diagram may go.
    bool mayDiscard();

    /// Takes what the file holds now, as a step that can be undone.
    void reload();
    /// Lets the next save replace what the file holds now.
    void keepMine();

    /// The file's name, or else what stands for it.
    QString name() const;
    /// Until it has a file.
    void setName(const QString& name) { m_name = name; }

Q_SIGNALS:
    /// Comes before the diagram is saved or given up, so that a form can hand over what is being typed.
    void aboutToRead();
    void saved();
    void reloaded();
    /// `cause` says why it is unreadable.
    void diskChanged(Disk disk, const QString& cause = {});
    void noted(const QString& message);
    void failed(const QString& message);

private:
    /// `take` makes what was read the document's. Throws Error before that.
    void load(const std::filesystem::path& file, const std::function<void(Diagram&)>& take);
    void replace(Diagram diagram, const QByteArray& digest, const QString& name = {});
    bool saveTo(const std::filesystem::path& file);
    int ask(const QString& question, int buttons, int usual) const;
    void agreeWithDisk(const QByteArray& digest);
    void checkDisk();
    /// For when the document has become the only good copy.
    void markUnsaved();

    Document& m_document;
    QWidget* m_window;
    QString m_name;
    QByteArray m_base;                 ///< The file's digest when it was last read or written here.
    QByteArray m_seen;                 ///< And when it was last looked at.
    std::optional<Diagram> m_unedited; ///< What the document held when it was marked unsaved without an edit.
    Autosave m_autosave;
    FileWatch m_watch;
};

} // namespace understudy
