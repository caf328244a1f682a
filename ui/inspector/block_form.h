#pragma once

#include "ui/inspector/form.h"

class QLineEdit;

namespace understudy {

/// One block's name and parameters.
class BlockForm : public Form {
    Q_OBJECT

public:
    BlockForm(Document& document, const std::string& name);

    bool follow() override;
    void commit() override;

    const Block& block() const;
    /// As given, or else its default.
    Value value(const std::string& param) const;
    /// Sets several parameters in one step. Null restores a default.
    void set(const Fields& params, int gesture = 0);
    Binding bindingFor(const std::string& param);
    /// The usual field of one of its type's parameters.
    void addParam(const std::string& param);

Q_SIGNALS:
    void renamed(const std::string& from, const std::string& to);

private:
    void addTypeChoice();
    void addParams();
    void addOwnParams();
    /// All that decides which fields there are.
    Fields outline() const;
    QString check(const std::string& param, const Value& value) const;
    void checkWithOthers(const std::string& param, const Value& value) const;
    void checkName();
    void showNameProblem(const QString& problem);
    void rename();

    std::string m_block;
    std::string m_typeName;
    const BlockType* m_type;      ///< Null if it is unknown.
    std::vector<ParamSpec> m_own; ///< Those of the subsystem, surrogate or subcircuit that it holds.
    Fields m_outline;
    QLineEdit* m_name;
    QLabel* m_nameProblem;
    QLabel* m_surrogate;
};

} // namespace understudy
