#pragma once

#include "os/owned_descriptor.hpp"

#include <optional>
#include <string_view>
#include <sys/socket.h>
#include <sys/un.h>

// What `tenure cmd` and -XX:+StartAttachListener say to each other. A request is a command and its
// argument, each ended by a NUL. The reply is a status, then text, then a NUL.

namespace tenure::detail::attach_protocol {

inline constexpr std::size_t max_request_bytes = 8192;
inline constexpr char succeeded = '0';
inline constexpr char failed = '1';

/// Sockets have no openat(), so this reaches the open directory through /proc. That also keeps a
/// long path within the address's 108 bytes.
class SocketAddress {
public:
    SocketAddress(int directory, const std::string& name) {
        address_.sun_family = AF_UNIX;
        const std::string path = "/proc/self/fd/" + std::to_string(directory) + '/' + name;
        path.copy(address_.sun_path, sizeof address_.sun_path - 1);
    }

    [[nodiscard]] int bind(int socket) const { return ::bind(socket, get(), sizeof address_); }
    [[nodiscard]] int connect(int socket) const {
        return ::connect(socket, get(), sizeof address_);
    }

private:
    [[nodiscard]] const sockaddr* get() const {
        return reinterpret_cast<const sockaddr*>(&address_);
    }

    sockaddr_un address_{};
};

inline os::OwnedDescriptor make_socket(int flags) {
    return os::OwnedDescriptor{os::checked_call(
        socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "cannot make a socket")};
}

/// The process at the other end, if the kernel says that it is this user's.
inline std::optional<pid_t> peer_of_same_user(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) {
        return std::nullopt;
    }
    return peer.pid;
}

} // namespace tenure::detail::attach_protocol
