#pragma once

#include "core/study/steady_state.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLineEdit;

namespace understudy {

/// Where to analyse: the moment, the time and the Inports' values. An empty field keeps its default.
class PointForm : public QWidget {
    Q_OBJECT

public:
    PointForm();

    /// Gives each Inport of the diagram a field, and keeps what was typed. Without `hasChoice` it is the steady state.
    void prepare(const Diagram& diagram, bool hasChoice, bool hasTable);
    void clear();
    Moment moment() const;
    /// Throws Error if a field is no number.
    PointOptions options(const Diagram& diagram) const;

Q_SIGNALS:
    void changed();

private:
    QLineEdit* addField(const QString& name, const QString& label);

    QFormLayout* m_rows;
    QComboBox* m_moment;
    QLineEdit* m_time;
    std::map<std::string, QLineEdit*> m_inports;
    bool m_hasChoice = true;
};

} // namespace understudy
