#include "blocks/worker/channel.h"

#include <cerrno>
#include <sys/socket.h>
#include <unistd.h>

namespace understudy {
namespace {

/// Calls `move` with the number of bytes done until all are. False if the connection ends first.
template <class Move>
bool transfer(std::size_t size, const Channel::Idle& idle, Move move)
{
    for (std::size_t done = 0; done < size;) {
        const ssize_t moved = move(done);
        if (moved > 0)
            done += static_cast<std::size_t>(moved);
        else if (moved == 0 || (errno != EAGAIN && errno != EINTR))
            return false;
        else if (errno == EAGAIN && idle)
            idle();
    }
    return true;
}

} // namespace

Channel::Channel(int socket) : m_socket(socket)
{
    const timeval period{.tv_usec = std::chrono::microseconds(idlePeriod).count()};
    setsockopt(m_socket, SOL_SOCKET, SO_RCVTIMEO, &period, sizeof period);
    setsockopt(m_socket, SOL_SOCKET, SO_SNDTIMEO, &period, sizeof period);
}

Channel::~Channel()
{
    close(m_socket);
}

bool Channel::send(const Message& message, const Idle& idle) const
{
    Message framed;
    const std::string& bytes = framed.putList(message.bytes()).bytes();
    return transfer(bytes.size(), idle, [&](std::size_t done) {
        return ::send(m_socket, bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL);
    });
}

std::optional<Message> Channel::receive(const Idle& idle) const
{
    const auto fill = [&](char* bytes, std::size_t size) {
        return transfer(size, idle, [&](std::size_t done) { return recv(m_socket, bytes + done, size - done, 0); });
    };
    std::size_t size = 0;
    if (!fill(reinterpret_cast<char*>(&size), sizeof size))
        return {};
    std::string bytes(size, '\0');
    if (!fill(bytes.data(), size))
        return {};
    return Message(std::move(bytes));
}

} // namespace understudy
