#include "ui/selector/solver_view.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/selector/selector_words.h"
#include "ui/selector/timeline.h"

#include <QBoxLayout>
#include <QLabel>

#include <cmath>

namespace understudy {

SolverView::SolverView()
    : m_hint(makeLabel({}, "muted")), m_omitted(makeLabel({}, "muted")), m_why(makeLabel()), m_timeline(new Timeline),
      m_decisions(new ResultList("decisions", {tr("Method"), tr("From"), tr("Chosen by")})),
      m_scores(new ResultList("scores", {tr("Candidate"), tr("Score")})),
      m_features(new ResultList("features", {tr("Feature"), tr("Value")}))
{
    setRole(this, "paper");
    m_hint->setObjectName("solverHint");
    m_hint->setAlignment(Qt::AlignCenter);
    m_why->setObjectName("why");
    m_features->setAlternatingRowColors(true);
    m_scores->setSelectionMode(QAbstractItemView::NoSelection);
    m_features->setSelectionMode(QAbstractItemView::NoSelection);
    m_scores->setToolTip(tr("A method gains up to 1 for each rival that it should beat, and loses up to 1 otherwise."));

    m_why->setContentsMargins(3, 6, 0, 0);
    auto* verdict = new QVBoxLayout;
    verdict->addWidget(m_scores);
    verdict->addWidget(m_why);
    verdict->addStretch(1);
    auto* details = new QGridLayout;
    details->setHorizontalSpacing(32);
    details->addWidget(m_decisions, 0, 0);
    details->addLayout(verdict, 0, 1);
    details->addWidget(m_features, 0, 2);
    for (int part = 0; part < 3; ++part)
        details->setColumnStretch(part, 1);
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(16, 2, 12, 8);
    column->addWidget(m_timeline);
    column->addWidget(m_omitted);
    column->addLayout(details, 1);
    addWidget(m_hint);
    addWidget(page);

    connect(m_timeline, &QTreeWidget::currentItemChanged, this, &SolverView::showLane);
    connect(m_timeline, &Timeline::decisionClicked, this,
            [this](int decision) { m_decisions->setCurrentItem(m_decisions->topLevelItem(decision)); });
    connect(m_decisions, &QTreeWidget::currentItemChanged, this, &SolverView::showDecision);
    clear();
}

void SolverView::clear()
{
    m_hint->setText(tr("Run the diagram to see which numerical methods are chosen, and why."));
    setCurrentWidget(m_hint);
}

void SolverView::setResult(const SimulationResult& result)
{
    const DecisionLog& log = result.choices;
    if (log.decisions.empty() || result.table.time.size() < 2) {
        m_hint->setText(tr("The last run left the selector nothing to choose."));
        setCurrentWidget(m_hint);
        return;
    }
    m_timeline->setRun(log, {result.table.time.front(), result.table.time.back()});
    constexpr int mostRows = 4;
    m_timeline->fitHeightTo(mostRows);
    m_omitted->setText(tr("%L1 later decisions were not recorded, so the bars are incomplete.").arg(log.omitted));
    m_omitted->setHidden(log.omitted == 0);
    setCurrentIndex(1);
}

void SolverView::showLane()
{
    m_decisions->clear();
    if (m_timeline->currentItem() == nullptr)
        return;
    for (const Decision& decision : m_timeline->lane(m_timeline->currentIndex().row()))
        m_decisions->addRow({methodTitle(decision.problemClass, decision.method), siText(decision.time, "s", 4),
                             decision.reason.empty() ? tr("scores") : tr("rule")});
    m_decisions->setCurrentItem(m_decisions->topLevelItem(0));
}

void SolverView::showDecision()
{
    m_scores->clear();
    m_features->clear();
    m_timeline->mark(std::max(m_decisions->currentIndex().row(), 0));
    if (m_timeline->currentItem() == nullptr || m_decisions->currentItem() == nullptr)
        return;
    const Decision& decision = m_timeline->lane(m_timeline->currentIndex().row())[m_timeline->marked()];
    for (int method = 0; method < std::ssize(decision.scores); ++method) {
        const double score = decision.scores[method];
        const QString figure = (score < 0 ? "−" : "+") + QString::number(std::abs(score), 'f', 2);
        QTreeWidgetItem* row = m_scores->addRow(
            {methodTitle(decision.problemClass, method), std::isnan(score) ? tr("ruled out") : figure});
        QFont font = m_scores->font();
        font.setBold(method == decision.method);
        row->setFont(0, font);
        row->setFont(1, font);
    }
    for (int feature = 0; feature < std::ssize(decision.features); ++feature)
        m_features->addRow(featureCells(decision.problemClass, feature, decision.features[feature]));
    m_scores->fitHeightTo(mostMethods);
    m_scores->setHidden(decision.scores.empty());
    m_features->setHidden(decision.features.empty());
    const QString method = methodTitle(decision.problemClass, decision.method);
    m_why->setText(decision.reason.empty() ? tr("%1 had the highest score.").arg(method)
                                           : tr("%1 was set by rule: %2.").arg(method, toQt(decision.reason)));
}

} // namespace understudy
