#include "ui/training/data_report.h"

#include "core/base/text.h"
#include "core/study/measured.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include <cmath>

namespace understudy {

DataReport::DataReport(QWidget* parent) : ReportPanel(parent), m_actions(new QWidget(this)), m_skip(new QSpinBox)
{
    swapButton()->setObjectName("placeButton");
    auto* compare = new QPushButton(tr("Compare with a Table…"));
    compare->setObjectName("compareTable");
    m_skip->setObjectName("skippedRows");
    m_skip->setRange(0, 9'999'999);
    m_skip->setButtonSymbols(QAbstractSpinBox::NoButtons);
    m_skip->setKeyboardTracking(false);
    m_skip->setToolTip(tr("The outputs in these rows set the surrogate's state, and are left out of the errors."));
    auto* grid = new QGridLayout(m_actions);
    grid->setContentsMargins({});
    grid->addWidget(compare, 0, 0, 1, 2);
    grid->addWidget(makeLabel(tr("Its first rows to start from"), "muted"), 1, 0);
    grid->addWidget(m_skip, 1, 1);
    grid->setColumnStretch(0, 1);
    connect(swapButton(), &QPushButton::clicked, this, &DataReport::placeWanted);
    connect(compare, &QPushButton::clicked, this, &DataReport::tableWanted);
    connect(m_skip, &QSpinBox::valueChanged, this, &DataReport::skipChanged);
}

int DataReport::skippedRows() const
{
    return m_skip->value();
}

void DataReport::beginWithActions(const QString& title, const QString& verdict, bool good, const Assessment& assessment,
                                  const DataResult* trained)
{
    m_actions->setParent(this);
    begin(title, verdict, good, assessment);
    if (trained) {
        QPushButton* place = swapButton();
        place->setText(trained->metTarget ? tr("Place a Surrogate Block") : tr("Accept This Error and Place"));
        setRole(place, trained->metTarget ? "primary" : "");
        column().addWidget(place);
        place->show();
    }
    column().addWidget(m_actions);
    m_actions->show();
    QList<QStringList> rows;
    for (const OutputError& output : assessment.outputs)
        rows.append({toQt(output.name), toQt(roundedText(output.rmse, 3)), percentText(output.nrmse)});
    addTable({tr("RMS errors"), tr("own unit"), tr("of range")}, rows);
    column().addWidget(makeLabel(tr("Errors include the noise. The speed-up is over the measured time."), "help"));
}

void DataReport::showLearning(const QString& outputs, const DataResult& result)
{
    const QString verdict = result.metTarget
                                ? tr("✓ RMS error within %1 on rows that it has not seen")
                                : tr("✗ Misses the RMS target of %1 on unseen rows. An input may be missing.");
    beginWithActions(tr("Surrogate of %1").arg(outputs), verdict.arg(percentText(result.target)), result.metTarget,
                     result.test, &result);
    QList<QStringList> rows;
    for (const CandidateScore& design : result.candidates) {
        rows.append({toQt(design.name) + (design.chosen ? tr(" (chosen)") : ""),
                     std::isfinite(design.nrmse) ? percentText(design.nrmse) : tr("ran away")});
    }
    addTable({tr("Cross-validation"), tr("RMS")}, rows);
    rows.clear();
    for (const std::string& limit : result.envelope)
        rows.append({toQt(limit)});
    addTable({tr("Valid for")}, rows);
    const QString effort = tr("Trained in %1 from %L2 rows, and tested on %L3 of them.")
                               .arg(siText(result.seconds, "s"))
                               .arg(result.rows)
                               .arg(result.testRows);
    column().addWidget(makeLabel(result.refitted ? effort + tr(" It then learned those too.") : effort, "help"));
    column().addStretch(1);
}

void DataReport::showTable(const QString& table, const Assessment& assessment, const DataResult* trained)
{
    const QString verdict =
        assessment.inEnvelope ? tr("✓ The surrogate stayed within its envelope") : "✗ " + toQt(assessment.outside);
    beginWithActions(tr("Against %1").arg(table), verdict, assessment.inEnvelope, assessment, trained);
    column().addStretch(1);
}

} // namespace understudy
