#pragma once

#include <QScrollArea>

namespace understudy {

class Document;
class Form;

/// Shows the form of one block, or the diagram's own.
class Inspector : public QScrollArea {
    Q_OBJECT

public:
    explicit Inspector(Document& document, QWidget* parent = nullptr);

    /// An empty name shows the diagram's form.
    void inspect(const std::string& block);
    /// Hands over whatever is being typed.
    void commit();
    void focusFirstField();

Q_SIGNALS:
    void renamed(const std::string& from, const std::string& to);

private:
    void rebuild();

    Document& m_document;
    std::string m_block;
    Form* m_form = nullptr;
};

} // namespace understudy
