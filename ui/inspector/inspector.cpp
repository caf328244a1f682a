#include "ui/inspector/inspector.h"

#include "ui/document/document.h"
#include "ui/inspector/block_form.h"
#include "ui/inspector/diagram_form.h"

#include <QLayout>
#include <QScrollBar>

namespace understudy {

Inspector::Inspector(Document& document, QWidget* parent) : QScrollArea(parent), m_document(document)
{
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(270);
    for (const auto signal : {&Document::replaced, &Document::levelChanged}) {
        connect(&document, signal, this, [this] {
            m_block.clear();
            rebuild();
        });
    }
    connect(&document, &Document::aboutToChangeLevel, this, &Inspector::commit);
    connect(&document, &Document::changed, this, [this] {
        if (!m_form->follow())
            renew();
    });
    connect(&document, &Document::refreshed, this, [this] {
        commit();
        renew();
    });
    rebuild();
}

void Inspector::inspect(const std::string& block)
{
    if (std::exchange(m_block, block) != block)
        rebuild();
}

void Inspector::commit()
{
    m_form->commit();
}

void Inspector::focusOn(const std::string& field)
{
    m_form->focusOn(field);
    m_form->layout()->activate();
    if (QWidget* focused = m_form->focusWidget())
        ensureWidgetVisible(focused);
}

void Inspector::setProblems(std::vector<Problem> problems)
{
    m_problems = std::move(problems);
    showProblems();
}

void Inspector::showProblems()
{
    std::vector<Problem> own;
    std::ranges::copy_if(m_problems, std::back_inserter(own), [this](const Problem& problem) {
        return problem.block == m_block && problem.level == pathText(m_document.path());
    });
    m_form->showProblems(own);
}

void Inspector::renew()
{
    const QWidget* focused = m_form->focusWidget();
    const QString name = focused && focused->hasFocus() ? focused->objectName() : QString();
    const int scrolled = verticalScrollBar()->value();
    rebuild();
    if (QWidget* again = name.isEmpty() ? nullptr : m_form->findChild<QWidget*>(name); again && again->isVisible())
        again->setFocus();
    verticalScrollBar()->setValue(scrolled);
}

void Inspector::rebuild()
{
    if (m_form) {
        // One of its fields may be making the edit that led here.
        m_form->retire();
        takeWidget()->deleteLater();
    }
    if (m_document.level().find(m_block)) {
        auto* form = new BlockForm(m_document, m_block);
        connect(form, &BlockForm::renamed, this, &Inspector::renamed);
        m_form = form;
    } else {
        m_block.clear();
        m_form = new DiagramForm(m_document);
    }
    connect(m_form, &Form::scrubbingChanged, this, &Inspector::scrubbingChanged);
    m_form->setEnabled(!m_document.isReadOnly());
    m_form->follow();
    showProblems();
    setWidget(m_form);
}

} // namespace understudy
