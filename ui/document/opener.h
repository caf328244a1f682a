#pragma once

#include <QStringList>

#include <filesystem>

class QWidget;

namespace understudy {

class ActionBar;

/// A diagram among the program's resources.
struct ExampleDiagram {
    QString name; ///< Of its file, without the suffix.
    QString title;
    QString summary;

    std::string text() const;
};

/// The simplest first.
const QList<ExampleDiagram>& examples();

/// The latest first.
QStringList recentFiles();
void noteRecentFile(const QString& file);

/// Whoever finds a place for a diagram that the user asks for.
class Opener {
public:
    virtual ~Opener() = default;

    virtual void startNew() = 0;
    /// Returns whether the file is open now. If it could not be read, the user has been told why.
    virtual bool open(const std::filesystem::path& file) = 0;
    /// Opens it as a new diagram, without a file.
    virtual void openExample(const ExampleDiagram& example) = 0;

    /// Asks for files, starting beside the latest one.
    void chooseAndOpen(QWidget* window);
    /// New, Open, the recent files, the examples and Quit.
    void addOpeningActions(ActionBar& actions, QWidget* window);
};

/// For file dialogs.
QString diagramFilter();

} // namespace understudy
