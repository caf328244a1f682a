#pragma once

#include "core/diagram/block_type.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace understudy {

/// One row of a form, made from a parameter's declaration. Its editor's object name is the parameter's name.
class ParamField : public QWidget {
    Q_OBJECT

public:
    /// Throws Error for a wrong value, and returns what an expression comes to, or nothing. Null is the default.
    using Check = std::function<QString(const Value&)>;

    /// Files are named relative to `folder`.
    ParamField(ParamSpec spec, Check check, std::filesystem::path folder);

    const ParamSpec& spec() const { return m_spec; }
    /// Null shows the default.
    void setValue(const Value& value);
    /// Hands over what has been typed since.
    void commit();

Q_SIGNALS:
    /// Wrong values are handed over too, so that nothing typed is lost. Null restores the default.
    void committed(const understudy::Value& value);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makeEditor();
    void browse();
    QString typedText() const;
    Value typedValue() const;
    void check();

    ParamSpec m_spec;
    Check m_check;
    std::filesystem::path m_folder;
    std::optional<Value> m_value;
    QString m_shownText;
    QLabel* m_note;
    // One of these is the editor.
    QLineEdit* m_line = nullptr;
    QPlainTextEdit* m_lines = nullptr;
    QCheckBox* m_box = nullptr;
    QComboBox* m_choices = nullptr;
};

} // namespace understudy
