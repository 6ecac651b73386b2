#include "observe/attach_listener.hpp"

#include "observe/attach_protocol.hpp"

#include <algorithm>
#include <poll.h>
#include <sys/eventfd.h>
#include <thread>

namespace tenure::detail {
namespace {

constexpr std::size_t max_attach_clients = 16;

/// The time that a client has to send its whole request, and again to take each part of the reply.
constexpr std::chrono::seconds attach_client_patience{5};

/// How long the listener rests after a failure that is likely to come again at once, such as a lack
/// of descriptors.
constexpr std::chrono::milliseconds attach_failure_rest{100};

bool attach_socket_in_use(int directory, const std::string& name) {
    struct stat status {};
    if (fstatat(directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISSOCK(status.st_mode)) {
        return false;
    }
    const os::OwnedDescriptor probe{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    return attach_protocol::SocketAddress{directory, name}.connect(probe.get()) == 0 ||
           errno == EAGAIN;
}

std::string attach_reply(char status, std::string_view text) {
    return status + std::string{text} + '\0';
}

} // namespace

std::unique_ptr<AttachListener> AttachListener::start(Handler handler) {
    try {
        return std::make_unique<AttachListener>(std::move(handler));
    } catch (const std::runtime_error& error) {
        ProcessFile::warn_once(ProcessFile::Kind::socket, error.what());
        return nullptr;
    }
}

AttachListener::AttachListener(Handler handler)
    : handler_{std::move(handler)}, socket_{attach_protocol::make_socket(SOCK_NONBLOCK)},
      name_{ProcessFile::Kind::socket, attach_socket_in_use}, alarm_{eventfd(0, EFD_CLOEXEC)} {
    os::checked_call(alarm_.get(), "cannot make an eventfd");
    const std::string path = name_.path();
    // Linux gives the socket's mode to the file that bind() makes, and bind() follows no link.
    os::checked_call(fchmod(socket_.get(), S_IRUSR | S_IWUSR), path);
    const attach_protocol::SocketAddress address{name_.directory(), name_.name()};
    os::checked_call(address.bind(socket_.get()), path);
    os::checked_call(listen(socket_.get(), SOMAXCONN), path);
    thread_.start();
}

void AttachListener::serve() {
    while (!ending_) {
        try {
            serve_once();
        } catch (const std::bad_alloc&) {
            clients_.clear();
            std::this_thread::sleep_for(attach_failure_rest);
        }
    }
}

AttachListener::~AttachListener() {
    ending_ = true;
    eventfd_write(alarm_.get(), 1);
}

void AttachListener::serve_once() {
    std::array<pollfd, max_attach_clients + 2> watched{};
    const std::size_t count = clients_.size();
    for (std::size_t index = 0; index < count; ++index) {
        watched[index].fd = clients_[index].socket.get();
        watched[index].events = clients_[index].unsent.empty() ? POLLIN : POLLOUT;
    }
    const pollfd& arrivals = watched[count] = {socket_.get(), POLLIN, 0};
    watched[count + 1] = {alarm_.get(), POLLIN, 0};
    constexpr int deadline_check_millis = 500;
    if (poll(watched.data(), count + 2, count == 0 ? -1 : deadline_check_millis) < 0) {
        std::this_thread::sleep_for(attach_failure_rest);
    }

    // The clock is read before any command runs, so a slow command does not time other clients out.
    const Instant now = Clock::now();
    for (std::size_t index = 0; index < count && !ending_; ++index) {
        Client& client = clients_[index];
        bool stays = now < client.deadline;
        if ((watched[index].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) {
            stays = false; // a command whose sender has given up must not run late
        } else if (watched[index].revents != 0) {
            stays = client.unsent.empty() ? receive(client) : send_reply(client);
        }
        if (!stays) {
            // A forked child may hold a copy, which close() would leave connected.
            shutdown(client.socket.get(), SHUT_RDWR);
            client.socket = os::OwnedDescriptor{};
        }
    }
    std::erase_if(clients_, [](const Client& client) { return !client.socket; });
    if (arrivals.revents != 0) {
        accept_client();
    }
}

void AttachListener::accept_client() {
    os::OwnedDescriptor socket{
        accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
    if (!socket) {
        std::this_thread::sleep_for(attach_failure_rest);
    } else if (attach_protocol::peer_of_same_user(socket.get())) {
        if (clients_.size() == max_attach_clients) {
            clients_.erase(clients_.begin());
        }
        clients_.push_back({std::move(socket), Clock::now() + attach_client_patience});
    }
}

bool AttachListener::receive(Client& client) {
    std::array<char, attach_protocol::max_request_bytes> buffer{};
    const ssize_t received =
        recv(client.socket.get(), buffer.data(), buffer.size() - client.request.size(), 0);
    if (received <= 0) {
        return received < 0 && errno == EAGAIN;
    }
    client.request.append(buffer.data(), static_cast<std::size_t>(received));
    if (std::ranges::count(client.request, '\0') >= 2) {
        client.unsent = reply_to(client.request);
    } else if (client.request.size() == buffer.size()) {
        client.unsent = attach_reply(attach_protocol::failed, "the request is too long");
    } else {
        return true;
    }
    return send_reply(client);
}

bool AttachListener::send_reply(Client& client) {
    const ssize_t sent =
        send(client.socket.get(), client.unsent.data(), client.unsent.size(), MSG_NOSIGNAL);
    if (sent < 0) {
        return errno == EAGAIN;
    }
    client.unsent.erase(0, static_cast<std::size_t>(sent));
    client.deadline = Clock::now() + attach_client_patience;
    return !client.unsent.empty();
}

std::string AttachListener::reply_to(std::string_view request) const {
    const std::string_view command = request.substr(0, request.find('\0'));
    request.remove_prefix(command.size() + 1);
    try {
        return attach_reply(attach_protocol::succeeded,
                            handler_(command, request.substr(0, request.find('\0'))));
    } catch (const std::exception& error) {
        return attach_reply(attach_protocol::failed, error.what());
    }
}

} // namespace tenure::detail
