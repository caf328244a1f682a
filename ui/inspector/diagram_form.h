#pragma once

#include "ui/inspector/form.h"

namespace understudy {

/// The simulation's settings and the diagram's parameters.
class DiagramForm : public Form {
    Q_OBJECT

public:
    explicit DiagramForm(Document& document);

    bool follow() override { return followFields(); }

private:
    Binding bindingFor(Fields Diagram::*fields, decltype(Binding::check) check);
};

} // namespace understudy
