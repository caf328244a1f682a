#include "ui/inspector/inspector.h"

#include "ui/document/document.h"
#include "ui/inspector/block_form.h"
#include "ui/inspector/diagram_form.h"

namespace understudy {

Inspector::Inspector(Document& document, QWidget* parent) : QScrollArea(parent), m_document(document)
{
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(240);
    const auto startAgain = [this] {
        m_block.clear();
        rebuild();
    };
    connect(&document, &Document::replaced, this, startAgain);
    connect(&document, &Document::levelChanged, this, startAgain);
    connect(&document, &Document::aboutToChangeLevel, this, &Inspector::commit);
    connect(&document, &Document::changed, this, [this] {
        if (!m_form->follow())
            rebuild();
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

void Inspector::focusFirstField()
{
    m_form->focusFirstField();
}

void Inspector::rebuild()
{
    if (m_form) {
        // One of its fields may be making the edit that led here, and none may make another as it loses the focus.
        for (QObject* part : m_form->findChildren<QObject*>())
            part->disconnect(m_form);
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
    m_form->follow();
    setWidget(m_form);
}

} // namespace understudy
