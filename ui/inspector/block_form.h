#pragma once

#include "ui/inspector/form.h"

class QLineEdit;

namespace understudy {

/// One block's name and parameters.
class BlockForm : public Form {
    Q_OBJECT

public:
    BlockForm(Document& document, const std::string& block);

    bool follow() override;
    void commit() override;

Q_SIGNALS:
    void renamed(const std::string& from, const std::string& to);

private:
    QString check(const std::string& param, const Value& value) const;
    void checkName();
    void rename();

    std::string m_block;
    std::string m_type;
    QLineEdit* m_name;
    QLabel* m_problem;
    QLabel* m_surrogate;
};

} // namespace understudy
