#pragma once

#include "core/study/measured.h"

#include <QWidget>

namespace understudy {

class ComparisonFigures;
class DataReport;
class Trainer;

/// Trains from measurements and compares with them, as the trainer's job, and shows the last result.
class DataPage : public QWidget {
    Q_OBJECT

public:
    DataPage(Trainer& trainer, QWidget* parent);

    /// Asks for tables and columns, starting from the last ones.
    void askWhatToLearn();
    /// Asks for a table to compare this surrogate with, whose path is as a diagram in `folder` writes it.
    void askWhatToCompare(const std::string& surrogate, const std::filesystem::path& folder);

Q_SIGNALS:
    void aboutToStart();
    void filled();
    void placeWanted(const std::filesystem::path& surrogate);
    void failed(const understudy::Error& error);

private:
    /// A surrogate, and its training if that was done here.
    struct Subject {
        std::shared_ptr<const Surrogate> surrogate;
        std::shared_ptr<const DataResult> trained;
        DataOptions options;
    };

    void train(const DataOptions& options);
    void chooseTable(const Subject& subject);
    void compare(const Subject& subject, const std::filesystem::path& table);
    void place();

    Trainer& m_trainer;
    DataReport* m_report;
    ComparisonFigures* m_figures;
    DataOptions m_asked;
    Subject m_shown;
    std::filesystem::path m_table; ///< That of the comparison which is shown, if one is.
};

} // namespace understudy
