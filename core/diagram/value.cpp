#include "core/diagram/value.h"

#include "core/diagram/diagram.h"

#include <algorithm>

namespace understudy {

Fields::Fields(std::initializer_list<Field> fields) : m_fields(fields) {}

Fields::Fields(std::vector<Field> fields) : m_fields(std::move(fields)) {}

const Value* Fields::find(std::string_view name) const
{
    const auto found = std::ranges::find(m_fields, name, &Field::name);
    return found == m_fields.end() ? nullptr : &found->value;
}

void Fields::set(std::string_view name, Value value)
{
    if (const auto found = std::ranges::find(m_fields, name, &Field::name); found != m_fields.end())
        found->value = std::move(value);
    else
        m_fields.push_back({std::string(name), std::move(value)});
}

void Fields::erase(std::string_view name)
{
    std::erase_if(m_fields, [name](const Field& field) { return field.name == name; });
}

bool Fields::empty() const
{
    return m_fields.empty();
}

std::vector<Field>::const_iterator Fields::begin() const
{
    return m_fields.begin();
}

std::vector<Field>::const_iterator Fields::end() const
{
    return m_fields.end();
}

bool Fields::operator==(const Fields& other) const
{
    return m_fields == other.m_fields;
}

bool Value::operator==(const Value& other) const
{
    if (diagram() != nullptr && other.diagram() != nullptr)
        return *diagram() == *other.diagram() || **diagram() == **other.diagram();
    return m_data == other.m_data;
}

} // namespace understudy
