#include "ui/main_window.h"

#include "core/base/text.h"
#include "ui/canvas/canvas.h"
#include "ui/common/notice_bar.h"
#include "ui/common/text.h"
#include "ui/inspector/inspector.h"
#include "ui/training/advanced_dialog.h"
#include "ui/training/library_view.h"
#include "ui/training/training_view.h"

#include <QLabel>
#include <QTabWidget>

namespace understudy {

void MainWindow::connectSurrogates()
{
    connect(&m_trainer, &Trainer::started, this, [this] { showResults(m_training); });
    connect(&m_trainer, &Trainer::trained, this, [this](const TrainResult& result) {
        m_status->setText((result.metTarget ? tr("Trained in %1.") : tr("Training missed its target, after %1."))
                              .arg(siText(result.seconds, "s")));
        showResults(m_training);
    });
    connect(&m_trainer, &Trainer::failed, this, &MainWindow::showError);
    connect(m_results, &QTabWidget::tabBarClicked, this, [this](int tab) {
        if (m_results->widget(tab) == m_library)
            showResults(m_library);
    });
    connect(m_library, &LibraryView::failed, this, &MainWindow::showError);
    connect(m_library, &LibraryView::swapWanted, &m_trainer, &Trainer::swapIn);
    connect(m_library, &LibraryView::placeWanted, this, [this](const std::filesystem::path& surrogate) {
        m_canvas->addBlock("Surrogate", {{"file", surrogate.string()}});
    });
}

void MainWindow::train(const TrainOptions& settings)
{
    const RunOptions options = prepareJob();
    m_trainer.train(settings, options);
}

void MainWindow::askHowToTrain()
{
    m_inspector->commit();
    auto* dialog = new AdvancedDialog(m_trainer.settingsOf(selectedBlock()), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { train(dialog->options()); });
    dialog->open();
}

void MainWindow::showHandBack(const std::vector<std::string>& blocks)
{
    for (const std::string& path : std::exchange(m_handedBack, blocks)) {
        if (BlockItem* item = m_canvas->diagramScene().holderOf(path))
            item->setHandedBack(false);
    }
    if (blocks.empty())
        return;
    const std::string& block = blocks.front();
    m_notice->showNote(tr("The real block ran in place of the surrogate of %1.").arg(toQt(listed(blocks))), block);
    if (!m_document.diagram().find(block))
        return;
    m_notice->offer(tr("Extend Training"), [this, block] {
        if (m_trainer.canTrain(block))
            m_trainer.extend(block, prepareJob());
    });
}

} // namespace understudy
