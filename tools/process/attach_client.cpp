#include "observe/attach_protocol.hpp"
#include "observe/runtime_directory.hpp"
#include "process/commands.hpp"
#include "process/counter_file.hpp"
#include "report/page.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <sstream>

namespace tenure::process {
namespace {

namespace protocol = detail::attach_protocol;

/// More than the histogram of a million types.
constexpr std::size_t max_reply_bytes = std::size_t{256} << 20;

/// A conversation with one process, in which all waits together end by one deadline.
class AttachConnection {
public:
    AttachConnection(pid_t process, Seconds timeout) : process_{process}, timeout_{timeout} {
        if (!process_exists(process)) {
            throw std::runtime_error{fmt::format("there is no process {}", process)};
        }
        const auto directory = detail::RuntimeDirectory::of_sockets().open_if_present();
        const std::string name = std::to_string(process);
        struct stat status {};
        const bool is_socket =
            directory &&
            fstatat(directory.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISSOCK(status.st_mode);
        limit_next_wait();
        if (!is_socket ||
            protocol::SocketAddress{directory.get(), name}.connect(socket_.get()) != 0) {
            if (is_socket && errno == EAGAIN) {
                fail_for_lateness();
            }
            fail("takes no commands: start it as this user with -XX:+StartAttachListener");
        }
        if (protocol::peer_of_same_user(socket_.get()) != process) {
            fail("is not the one that listens on its socket, or is another user's");
        }
    }

    void send_all(std::string_view bytes) {
        while (!bytes.empty()) {
            limit_next_wait();
            bytes.remove_prefix(
                transferred(send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)));
        }
    }

    /// Without its terminator, and never empty.
    std::string receive_reply() {
        std::string reply;
        std::array<char, 16384> buffer{};
        while (!reply.ends_with('\0') && reply.size() < max_reply_bytes) {
            limit_next_wait();
            reply.append(buffer.data(),
                         transferred(recv(socket_.get(), buffer.data(), buffer.size(), 0)));
        }
        if (!reply.ends_with('\0') ||
            (reply.front() != protocol::succeeded && reply.front() != protocol::failed)) {
            fail("gave a reply that this command does not understand");
        }
        reply.pop_back();
        return reply;
    }

private:
    [[noreturn]] void fail(std::string_view what) const {
        throw std::runtime_error{fmt::format("process {} {}", process_, what)};
    }

    [[noreturn]] void fail_for_lateness() const {
        fail(fmt::format("did not answer in {} s: it may be stopped, or need a longer --timeout",
                         timeout_.count()));
    }

    void limit_next_wait() const {
        using namespace std::chrono;
        const auto left = ceil<microseconds>(start_ + timeout_ - steady_clock::now()).count();
        if (left <= 0) {
            fail_for_lateness();
        }
        const timeval limit{left / 1'000'000, left % 1'000'000};
        for (const int direction : {SO_SNDTIMEO, SO_RCVTIMEO}) {
            setsockopt(socket_.get(), SOL_SOCKET, direction, &limit, sizeof limit);
        }
    }

    /// 0 for a wait that was cut short.
    [[nodiscard]] std::size_t transferred(ssize_t result) const {
        if (result < 0 && (errno == EAGAIN || errno == EINTR)) {
            return 0;
        }
        if (result <= 0) {
            fail("hung up before it had answered");
        }
        return static_cast<std::size_t>(result);
    }

    const pid_t process_;
    const Seconds timeout_;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    const detail::os::OwnedDescriptor socket_ = protocol::make_socket(0);
};

} // namespace

void send_command(int process, const std::string& command, const std::string& file,
                  Seconds timeout) {
    // The process has a working directory of its own.
    const std::string path = file.empty() ? "" : std::filesystem::absolute(file).string();
    const std::string request = command + '\0' + path + '\0';
    if (request.size() > protocol::max_request_bytes) {
        throw std::runtime_error{"the file's name is too long"};
    }
    AttachConnection connection{process, timeout};
    connection.send_all(request);
    const std::string reply = connection.receive_reply();
    if (reply.front() == protocol::failed) {
        throw std::runtime_error{report::printable(reply.substr(1))};
    }
    std::istringstream text{reply.substr(1)};
    for (std::string line; std::getline(text, line);) {
        fmt::print("{}\n", report::printable(line));
    }
}

} // namespace tenure::process
