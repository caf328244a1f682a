#pragma once

#include "ui/inspector/form.h"

namespace understudy {

/// The simulation's settings, and the parameters of the open level.
class DiagramForm : public Form {
    Q_OBJECT

public:
    explicit DiagramForm(Document& document);

    bool follow() override;

private:
    Binding bindingFor(Fields Diagram::*fields, const std::string& name, decltype(Binding::check) check);
    void addSettings();
    QString checkSetting(const std::string& name, const Value& value) const;
    void addParameters();
    QString checkParameter(const std::string& name, const Value& value) const;
    void addNewParameterLine();
    Field definitionIn(const QString& text) const;
    void rename(const std::string& from, const std::string& to);
    /// Those that have a field only while they have a value.
    std::vector<std::string> passingNames() const;

    std::vector<std::string> m_names;
};

} // namespace understudy
