#pragma once

#include "blocks/worker/message.h"

#include <chrono>
#include <functional>
#include <optional>

namespace understudy {

/// One end of the connection between the application and a worker.
class Channel {
public:
    /// Called after each `idlePeriod` in which nothing could be sent or received. It may throw.
    using Idle = std::function<void()>;
    static constexpr std::chrono::milliseconds idlePeriod{50};

    /// Takes over a stream socket.
    explicit Channel(int socket);
    ~Channel();
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;

    /// False if the other end has gone.
    bool send(const Message& message, const Idle& idle = {}) const;
    /// Empty if the other end has gone.
    std::optional<Message> receive(const Idle& idle = {}) const;

private:
    int m_socket;
};

} // namespace understudy
