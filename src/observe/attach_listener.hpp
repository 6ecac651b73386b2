#pragma once

#include "observe/process_file.hpp"
#include "os/clock.hpp"
#include "os/thread.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

namespace tenure::detail {

/// Serves the socket of -XX:+StartAttachListener from one thread. That never waits for a single
/// client, so one that is silent or does not read holds up neither the others nor the heap's end.
class AttachListener {
public:
    /// Returns the reply's text, or throws an exception whose message is sent instead.
    using Handler = std::function<std::string(std::string_view command, std::string_view argument)>;

    /// Warns and returns null if it cannot.
    static std::unique_ptr<AttachListener> start(Handler handler);

    explicit AttachListener(Handler handler);

    /// Waits for a command that is running.
    ~AttachListener();

    /// In a forked child, in place of the destructor: the thread may have been changing the rest.
    void leave_to_parent() { socket_ = os::OwnedDescriptor{}; }

private:
    struct Client {
        os::OwnedDescriptor socket;
        Instant deadline;
        std::string request{};
        std::string unsent{}; ///< empty until the request is whole
    };

    void serve();
    void serve_once();
    void accept_client();

    // These return false when the client is done with.
    bool receive(Client& client);
    static bool send_reply(Client& client);

    [[nodiscard]] std::string reply_to(std::string_view request) const;

    const Handler handler_;
    os::OwnedDescriptor socket_;
    const ProcessFile name_;
    const os::OwnedDescriptor alarm_; ///< wakes the thread to see `ending_`
    std::atomic<bool> ending_{false};
    std::vector<Client> clients_; ///< the oldest is first
    os::Thread thread_{"tenure-attach", [this] { serve(); }};
};

} // namespace tenure::detail
