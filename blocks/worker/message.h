#pragma once

#include "core/base/error.h"

#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace understudy {

/// Values on their way between two processes of one program. They are taken out in the order that they were put in.
class Message {
public:
    Message() = default;
    explicit Message(std::string bytes) : m_bytes(std::move(bytes)) {}

    const std::string& bytes() const { return m_bytes; }

    template <class T>
    Message& put(const T& value)
    {
        return putBytes(std::span<const T>(&value, 1));
    }
    template <class Range>
    Message& putList(const Range& values)
    {
        return put(std::size(values)).putBytes(std::span(std::data(values), std::size(values)));
    }

    template <class T>
    T take()
    {
        T value{};
        std::memcpy(&value, takeBytes(1, sizeof value), sizeof value);
        return value;
    }
    template <class T>
    std::vector<T> takeList()
    {
        const auto count = take<std::size_t>();
        const char* bytes = takeBytes(count, sizeof(T));
        std::vector<T> values(count);
        if (count > 0)
            std::memcpy(values.data(), bytes, count * sizeof(T));
        return values;
    }
    std::string takeText()
    {
        const auto count = take<std::size_t>();
        return {takeBytes(count, 1), count};
    }

private:
    template <class T>
    Message& putBytes(std::span<const T> values)
    {
        static_assert(std::is_trivially_copyable_v<T>);
        m_bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
        return *this;
    }

    const char* takeBytes(std::size_t count, std::size_t size)
    {
        if (count > (m_bytes.size() - m_taken) / size)
            throw Error("a worker process sent a damaged message");
        m_taken += count * size;
        return m_bytes.data() + m_taken - count * size;
    }

    std::string m_bytes;
    std::size_t m_taken = 0;
};

} // namespace understudy
