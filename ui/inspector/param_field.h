#pragma once

#include "core/diagram/block_type.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;

namespace understudy {

class ScrubLabel;

/// Where a field's value lives. Null stands for the default.
struct Binding {
    std::function<Value()> read;
    /// Wrong values are written too, so that nothing typed is lost. See Document::edit() for `gesture`.
    std::function<void(const Value&, int gesture)> write;
    /// Throws Error for a wrong value, and returns what an expression comes to, or nothing.
    std::function<QString(const Value&)> check;
};

/// One row of a form, made from a parameter's declaration. Its editor's object name is the parameter's name.
class ParamField : public QWidget {
    Q_OBJECT

public:
    /// Files are named relative to `folder`.
    ParamField(ParamSpec spec, Binding binding, std::filesystem::path folder);

    const ParamSpec& spec() const { return m_spec; }
    int labelWidth() const;
    void setLabelWidth(int width);
    /// Adds a button that takes the value out.
    void allowRemoving();
    /// Lets a click on the name, or F2, change it. `rename` throws Error to refuse.
    void allowRenaming(const std::function<void(const std::string&)>& rename);

    void follow();
    /// Hands over what has been typed since.
    void commit();
    /// A fault that was found elsewhere. It is shown until the value changes.
    void setProblem(const QString& problem);

Q_SIGNALS:
    void scrubbingChanged(bool scrubbing);

private:
    QWidget* makeEditor();
    void connectScrubbing();
    QString typedText() const;
    void show(const Value& value);
    void check();
    void showNote(const QString& note, bool wrong);

    ParamSpec m_spec;
    Binding m_binding;
    std::filesystem::path m_folder;
    std::optional<Value> m_value;
    QString m_shownText;
    QString m_problem;
    Value m_beforeDrag;
    int m_gesture = 0;
    QGridLayout* m_grid;
    ScrubLabel* m_label;
    QLabel* m_note;
    // One of these is the editor.
    QLineEdit* m_line = nullptr;
    QCheckBox* m_box = nullptr;
    QComboBox* m_choices = nullptr;
};

/// Asks for a file, and names it relative to `folder` if there is one, or to `$PDK_ROOT`. Empty if none is chosen.
QString chooseFile(QWidget* parent, const std::filesystem::path& folder);

} // namespace understudy
