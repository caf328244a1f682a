#include "ui/problems/problems_view.h"

#include "ui/canvas/canvas.h"
#include "ui/common/action_bar.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/document.h"
#include "ui/inspector/inspector.h"

#include <QHeaderView>
#include <QLabel>
#include <QToolButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace understudy {
namespace {

constexpr int pauseMilliseconds = 300;
constexpr int placeColumn = 0;
constexpr int causeColumn = 1;
constexpr int mendColumn = 2;

} // namespace

ProblemsView::ProblemsView(Document& document, Canvas& canvas, Inspector& inspector, ActionBar& actions)
    : m_document(document), m_canvas(canvas), m_inspector(inspector), m_list(new QTreeWidget),
      m_allClear(makeLabel(tr("No problems. The diagram is checked as you edit it."), "muted")),
      m_counter(new QToolButton)
{
    m_list->setHeaderLabels({tr("Block"), tr("Problem"), {}});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->header()->setStretchLastSection(false);
    m_list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_list->header()->setSectionResizeMode(causeColumn, QHeaderView::Stretch);
    m_allClear->setAlignment(Qt::AlignCenter);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_list);
    column->addWidget(m_allClear);
    m_counter->setObjectName("problemCount");
    m_counter->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setRole(m_counter, "small");
    connect(m_counter, &QToolButton::clicked, this, &ProblemsView::wanted);
    for (const auto signal : {&QTreeWidget::itemClicked, &QTreeWidget::itemActivated})
        connect(m_list, signal, this, [this](QTreeWidgetItem* item) { goTo(m_list->indexOfTopLevelItem(item)); });
    actions.add({Menu::View, "problems", "problems", tr("Pro&blems"), {tr("Ctrl+Shift+M")}},
                [this] { Q_EMIT wanted(); });
    actions.add({Menu::View, "problems", "nextProblem", tr("Next Proble&m"), {Qt::Key_F4}}, [this] { goToNext(); });

    m_pause.setSingleShot(true);
    m_pause.setInterval(pauseMilliseconds);
    connect(&m_pause, &QTimer::timeout, this, &ProblemsView::check);
    connect(&document, &Document::changed, this, [this] {
        m_pause.start();
        mark();
    });
    connect(&document, &Document::levelChanged, this, &ProblemsView::mark);
    connect(&document, &Document::refreshed, this, [this] { m_checked.reset(); });
    connect(&document, &Document::replaced, this, [this] {
        m_job.cancel();
        m_checked.reset();
        m_isNew = true;
        setProblems({});
        m_pause.start();
    });
    connect(&m_job, &BackgroundJob::failed, this,
            [this](const Error& error) { setProblems({{.cause = error.cause()}}); });
    connect(&m_job, &BackgroundJob::cancelled, this, [this] { m_checked.reset(); });
    list();
    m_pause.start();
}

void ProblemsView::check()
{
    const Diagram& diagram = m_document.diagram();
    // A problem may lie in a file, which the user may have mended since.
    if (m_checked && m_problems.empty() && runAlike(*m_checked, diagram))
        return;
    if (m_job.isRunning()) {
        m_job.cancel();
        m_pause.start();
        return;
    }
    m_checked = diagram;
    m_job.start([this, diagram, &registry = m_document.registry()](const Progress&) {
        return [this, found = findProblems(diagram, registry)] {
            setProblems(found);
            // A file that opens broken says so at once.
            if (std::exchange(m_isNew, false) && !m_document.undoStack().canUndo() &&
                !std::ranges::all_of(found, &Problem::isOpenInput))
                Q_EMIT wanted();
        };
    });
}

void ProblemsView::setProblems(std::vector<Problem> problems)
{
    if (std::exchange(m_problems, std::move(problems)) != m_problems)
        list();
    mark();
    m_inspector.setProblems(m_problems);
}

void ProblemsView::list()
{
    m_list->clear();
    for (const Problem& problem : m_problems) {
        const QString place = problem.path().empty() ? tr("Diagram") : toQt(problem.path());
        auto* item = new QTreeWidgetItem(m_list, {place, toQt(problem.cause)});
        item->setIcon(placeColumn, icon("warning"));
        item->setToolTip(causeColumn, asRichText(toQt(problem.cause)));
        if (problem.strayWire) {
            auto* mend = new QToolButton;
            mend->setText(tr("Remove the Wire"));
            setRole(mend, "small");
            connect(mend, &QToolButton::clicked, this, [this, problem] { removeWire(problem); });
            m_list->setItemWidget(item, mendColumn, mend);
        }
    }
    const int count = static_cast<int>(m_problems.size());
    m_list->setVisible(count > 0);
    m_allClear->setVisible(count == 0);
    m_counter->setIcon(count > 0 ? icon("warning") : QIcon());
    m_counter->setText(count == 0 ? tr("No problems") : count == 1 ? tr("1 problem") : tr("%L1 problems").arg(count));
}

void ProblemsView::mark()
{
    std::map<std::string, QStringList> causes;
    for (const Problem& problem : m_problems) {
        const std::string holder = m_document.holderOf(problem.path());
        const bool isOwn = m_document.pathOf(holder) == problem.path();
        // An open input that can be seen has a ring of its own.
        if (!holder.empty() && !(isOwn && problem.isOpenInput))
            causes[holder].append((isOwn ? "" : toQt(problem.path()) + ": ") + toQt(problem.cause));
    }
    for (const std::string& block : std::exchange(m_marked, {}))
        causes.try_emplace(block);
    for (const auto& [block, texts] : causes) {
        if (BlockItem* item = m_canvas.diagramScene().blockItem(block))
            item->setFault(texts.mid(0, 5).join('\n'));
        if (!texts.isEmpty())
            m_marked.insert(block);
    }
}

void ProblemsView::goToNext()
{
    if (!m_problems.empty())
        goTo((m_list->currentIndex().row() + 1) % m_list->topLevelItemCount());
}

void ProblemsView::goTo(int index)
{
    const Problem problem = m_problems.at(index);
    m_list->setCurrentItem(m_list->topLevelItem(index));
    if (problem.block.empty()) {
        if (!openLevelOf(problem))
            return;
        m_canvas.diagramScene().clearSelection();
    } else {
        m_canvas.reveal(problem.path());
    }
    if (problem.field.empty())
        m_canvas.setFocus();
    else
        m_inspector.focusOn(problem.field);
}

bool ProblemsView::openLevelOf(const Problem& problem)
{
    try {
        m_document.openLevel(namesAlong(m_document.diagram(), problem.level, m_document.registry()));
    } catch (const Error&) {
        return false; // It has gone since the check.
    }
    return pathText(m_document.path()) == problem.level;
}

void ProblemsView::removeWire(const Problem& problem)
{
    if (openLevelOf(problem))
        m_document.edit(tr("Remove Wire"), [&](Diagram& diagram) { std::erase(diagram.wires, *problem.strayWire); });
}

} // namespace understudy
