#include "lease_table.hpp"
#include "tenure/remote/leases.grpc.pb.h"

#include <condition_variable>
#include <thread>

namespace tenure::remote {
namespace detail {

/// Puts the server's tables under a lock, and runs their clock on a thread of its own.
class ExporterState final : public v1::Leases::Service {
public:
    ExporterState(Heap& heap, ExporterOptions options)
        : heap_{heap}, options_{std::move(options)} {}

    grpc::Status Dirty(grpc::ServerContext* /*context*/, const v1::LeaseRequest* request,
                       v1::LeaseReply* reply) override {
        return answer(LeaseTable::Call::dirty, *request, *reply);
    }

    grpc::Status Clean(grpc::ServerContext* /*context*/, const v1::LeaseRequest* request,
                       v1::LeaseReply* reply) override {
        return answer(LeaseTable::Call::clean, *request, *reply);
    }

    /// Before any part of the Exporter ends, since a callback may be using it.
    void stop() { clock_ = {}; }

    Token share(Shared shared) {
        require_attached(heap_, "share()");
        const auto identity =
            static_cast<std::uint32_t>(std::hash<Root<const void>>{}(shared.object));
        const auto lock = take_lock();
        return objects_.share(std::move(shared), identity, now_);
    }

    Shared find(std::string_view text) {
        require_attached(heap_, "find()");
        const std::optional<Token> token = Token::parse(text);
        const auto lock = take_lock();
        return token && objects_.has(*token) ? objects_.at(token->slot) : Shared{};
    }

    Exporter::Counts counts() {
        const auto lock = take_lock();
        return {objects_.size(), leases_.size()};
    }

private:
    /// Its holder may be waiting for a pause to end, so a thread that waits for the lock must not
    /// hold that pause up.
    std::unique_lock<std::mutex> take_lock() {
        std::unique_lock lock{lock_, std::try_to_lock};
        if (!lock) {
            const Blocking blocking;
            lock.lock();
        }
        return lock;
    }

    grpc::Status answer(LeaseTable::Call call, const v1::LeaseRequest& request,
                        v1::LeaseReply& reply) {
        // The host may have attached this thread for good.
        const auto lock = take_lock();
        grpc::Status status = leases_.answer(call, request, reply, now_);
        if (objects_.has_unheld()) {
            wake_.notify_one();
        }
        return status;
    }

    // Attaching waits for the end of a pause, and the next tick is timed from then. So however long
    // the heap is paused or the process stopped, that costs the clients one tick.
    void keep_time(const std::stop_token& stop) {
        const Clock::duration tick = Clock::duration{options_.lease} / ticks_per_lease;
        for (Clock::time_point due = Clock::now() + tick; wait_for_work(stop, due);) {
            const Attach attach{heap_};
            std::unique_lock lock = take_lock();
            if (Clock::now() >= due) {
                objects_.expire(++now_);
                leases_.expire(now_);
                due = Clock::now() + tick;
            }
            constexpr std::size_t most_at_once = 1024;
            const std::vector<Unreferenced> released = objects_.take_unheld(most_at_once);
            lock.unlock();
            for (const Unreferenced& object : released) {
                call_host(options_.on_unreferenced, object);
            }
        }
    }

    bool wait_for_work(const std::stop_token& stop, Clock::time_point due) {
        std::unique_lock lock{lock_};
        wake_.wait_until(lock, stop, due, [&] { return objects_.has_unheld(); });
        return !stop.stop_requested();
    }

    Heap& heap_;
    const ExporterOptions options_;

    std::mutex lock_;
    std::condition_variable_any wake_;
    Tick now_ = 0;
    SharedObjects objects_{options_.max_objects};
    LeaseTable leases_{options_, objects_};

    std::jthread clock_{[this](const std::stop_token& stop) { keep_time(stop); }};
};

} // namespace detail

Exporter::Exporter(Heap& heap, ExporterOptions options) {
    if (options.lease < detail::shortest_lease || options.lease > detail::longest_lease) {
        throw std::invalid_argument{"tenure: a lease must be from 10 ms to 24 hours"};
    }
    state_ = std::make_unique<detail::ExporterState>(heap, std::move(options));
}

Exporter::~Exporter() {
    const Blocking blocking; // the thread may be in a callback that collects
    state_->stop();
    state_ = nullptr;
}

grpc::Service* Exporter::service() { return state_.get(); }

std::string Exporter::share_root(detail::Shared shared) {
    if (!shared.object) {
        throw std::invalid_argument{"tenure: share() was given a null pointer"};
    }
    return state_->share(std::move(shared)).text();
}

detail::Shared Exporter::find_root(std::string_view token) const { return state_->find(token); }

Exporter::Counts Exporter::counts() const { return state_->counts(); }

} // namespace tenure::remote
