#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace understudy {

struct Diagram;
struct Field;

/// Named values, in the order that the user wrote them.
class Fields {
public:
    // Defined below, where Field is complete.
    Fields();
    Fields(const Fields&);
    Fields(Fields&&) noexcept;
    Fields& operator=(const Fields&);
    Fields& operator=(Fields&&) noexcept;
    ~Fields();

    Fields(std::initializer_list<Field> fields);
    explicit Fields(std::vector<Field> fields);

    const class Value* find(std::string_view name) const;
    /// Replaces the value in place, or appends it.
    void set(std::string_view name, Value value);
    void erase(std::string_view name);

    bool empty() const;
    std::vector<Field>::const_iterator begin() const;
    std::vector<Field>::const_iterator end() const;
    bool operator==(const Fields& other) const;

private:
    std::vector<Field> m_fields;
};

/// What a diagram file holds for a parameter: any JSON value, or the inner diagram of a Subsystem.
class Value {
public:
    using List = std::vector<Value>;
    using Inner = std::shared_ptr<const Diagram>;

    Value() = default;
    Value(bool flag) : m_data(flag) {}
    Value(int number) : m_data(static_cast<double>(number)) {}
    Value(double number) : m_data(number) {}
    Value(const char* text) : m_data(std::string(text)) {}
    Value(std::string text) : m_data(std::move(text)) {}
    Value(List list) : m_data(std::move(list)) {}
    Value(Fields fields) : m_data(std::move(fields)) {}
    Value(Inner diagram) : m_data(std::move(diagram)) {}

    bool isNull() const { return m_data.index() == 0; }
    // Each gives null if the value is of another kind.
    const bool* flag() const { return std::get_if<bool>(&m_data); }
    const double* number() const { return std::get_if<double>(&m_data); }
    const std::string* text() const { return std::get_if<std::string>(&m_data); }
    const List* list() const { return std::get_if<List>(&m_data); }
    const Fields* fields() const { return std::get_if<Fields>(&m_data); }
    const Inner* diagram() const { return std::get_if<Inner>(&m_data); }

    bool operator==(const Value& other) const;

private:
    std::variant<std::monostate, bool, double, std::string, List, Fields, Inner> m_data;
};

struct Field {
    std::string name;
    Value value;
    bool operator==(const Field&) const = default;
};

inline Fields::Fields() = default;
inline Fields::Fields(const Fields&) = default;
inline Fields::Fields(Fields&&) noexcept = default;
inline Fields& Fields::operator=(const Fields&) = default;
inline Fields& Fields::operator=(Fields&&) noexcept = default;
inline Fields::~Fields() = default;

/// JSON on one line, but for an inner diagram. A number that is not finite becomes null.
std::string toJson(const Value& value);
/// Throws Error, naming the line and column.
Value parseJson(std::string_view text);

} // namespace understudy
