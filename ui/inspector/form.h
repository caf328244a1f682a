#pragma once

#include "ui/inspector/param_field.h"

class QLabel;
class QVBoxLayout;

namespace understudy {

class Document;

/// A column of fields that follow the document. The forms for a block and for the diagram build on it.
class Form : public QWidget {
    Q_OBJECT

public:
    /// Shows the document's values. Returns false if it now needs other fields.
    virtual bool follow() = 0;
    /// Hands over whatever is being typed.
    virtual void commit();
    void focusFirstField();

protected:
    /// Where one group of fields reads and writes.
    struct Binding {
        std::function<Fields()> read;
        std::function<void(const std::string& name, const Value&)> write;
        std::function<QString(const std::string& name, const Value&)> check;
    };

    explicit Form(Document& document);

    Document& document() const { return m_document; }
    void add(QWidget* widget);
    void addHeading(const QString& text);
    /// A field for each of `specs`, and for any other value that the binding holds.
    void addFields(std::vector<ParamSpec> specs, const Binding& binding);
    /// A line in which `name = value` adds a value.
    void addNewValueLine(const Binding& binding);
    /// The part of follow() that concerns the fields.
    bool followFields();

private:
    struct Group {
        Binding binding;
        std::size_t declared = 0; ///< The fields after these exist only while they have a value.
        std::vector<ParamField*> fields;
    };

    Document& m_document;
    QVBoxLayout* m_column;
    std::vector<Group> m_groups;
};

/// What an expression comes to; nothing for a plain number or a list. Throws Error if it is wrong.
QString evaluatedText(const Value& value, const Fields& parameters);

} // namespace understudy
