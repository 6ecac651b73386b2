#include "lease_keeper.hpp"

#include <tenure/detail/periodic_collection.hpp>

#include <thread>

namespace tenure::remote {
namespace detail {

/// Runs a client's two threads. They are apart so that no collection holds up a renewal.
class ImporterState {
public:
    ImporterState(Heap& heap, std::shared_ptr<grpc::Channel> channel, ImporterOptions options)
        : heap_{heap}, options_{std::move(options)}, keeper_{std::move(channel), options_,
                                                             *claims} {}

    /// Before any part of the Importer ends, since a callback may be using it.
    void stop() {
        collector_ = {};
        renewer_ = {};
        claims->close();
    }

    [[nodiscard]] Heap& heap() const { return heap_; }

    const std::shared_ptr<Claims> claims = std::make_shared<Claims>();

private:
    /// A program that does not allocate would otherwise keep its dead stubs for ever.
    void collect_now_and_then(const std::stop_token& stop) {
        std::mutex unshared;
        std::condition_variable_any sleeper;
        while (claims->wait_for_stubs(stop)) {
            std::unique_lock lock{unshared};
            sleeper.wait_for(lock, stop,
                             options_.collection_interval ? *options_.collection_interval
                                                          : keeper_.lease() / 2,
                             [] { return false; });
            if (!stop.stop_requested()) {
                tenure::detail::collect_periodically(heap_);
            }
        }
    }

    Heap& heap_;
    const ImporterOptions options_;
    LeaseKeeper keeper_;
    std::jthread renewer_{[this](const std::stop_token& stop) { keeper_.run(stop); }};
    std::jthread collector_{[this](const std::stop_token& stop) { collect_now_and_then(stop); }};
};

} // namespace detail

// Each use of the claims is inside Blocking: see there.

Stub::Stub(std::shared_ptr<detail::Claims> claims, std::string_view token)
    : claims_{std::move(claims)} {
    token.copy(token_.data(), token_.size());
    const Blocking blocking;
    claims_->add_stub(this->token());
}

Stub::~Stub() {
    const Blocking blocking;
    claims_->remove_stub(token());
}

bool Stub::is_lost() const {
    const Pin alive{this};
    const Blocking blocking;
    return claims_->is_lost(token());
}

Importer::Importer(Heap& heap, std::shared_ptr<grpc::Channel> channel, ImporterOptions options) {
    if (channel == nullptr) {
        throw std::invalid_argument{"tenure: an Importer needs a channel"};
    }
    if (const auto interval = options.collection_interval;
        interval && (interval->count() < 1 || *interval > detail::longest_lease)) {
        throw std::invalid_argument{"tenure: a collection_interval must be from 1 ms to 24 hours"};
    }
    state_ = std::make_unique<detail::ImporterState>(heap, std::move(channel), std::move(options));
}

Importer::~Importer() {
    const Blocking blocking; // one of the threads may be collecting
    state_->stop();
    state_ = nullptr;
}

Stub* Importer::claim(std::string_view token) {
    if (!detail::is_token(token)) {
        throw std::invalid_argument{"tenure: a token is 40 lower-case hexadecimal digits"};
    }
    detail::require_attached(state_->heap(), "claim()");
    return make<Stub>(state_->claims, token);
}

grpc::Status Importer::flush(std::chrono::milliseconds timeout) {
    const Blocking blocking;
    return state_->claims->wait_until_answered(std::min(timeout, detail::longest_lease));
}

} // namespace tenure::remote
