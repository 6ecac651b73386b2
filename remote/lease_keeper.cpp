#include "lease_keeper.hpp"

namespace tenure::remote::detail {
namespace {

using std::chrono::milliseconds;

constexpr Clock::duration first_retry = milliseconds{10};
constexpr Clock::duration longest_wait = std::chrono::seconds{10};

Clock::duration doubled(Clock::duration first, unsigned times) {
    return first * (1 << std::min(times, 16U));
}

/// gRPC would take a std::chrono deadline by the wall clock.
gpr_timespec monotonic_deadline(Clock::duration timeout) {
    return gpr_time_add(
        gpr_now(GPR_CLOCK_MONOTONIC),
        gpr_time_from_nanos(std::chrono::nanoseconds{timeout}.count(), GPR_TIMESPAN));
}

} // namespace

LeaseKeeper::LeaseKeeper(std::shared_ptr<grpc::Channel> channel, const ImporterOptions& options,
                         Claims& claims)
    : channel_{std::move(channel)}, options_{options}, claims_{claims} {}

void LeaseKeeper::run(const std::stop_token& stop) {
    stop_ = stop;
    while (claims_.wait_for_work(stop, changes_at_, renewal_at_)) {
        // A renewal has no tokens, so nothing that the server refuses can hold it up.
        const bool is_renewal = secret_.empty() || Clock::now() >= renewal_at_;
        grpc::Status status = secret_.empty() ? open()
                              : is_renewal    ? renew()
                                              : send_changes(Standing::to_dirty);
        // Cleaning makes room for what the server has had no room for.
        if (!is_renewal && (status.ok() || status.error_code() == grpc::RESOURCE_EXHAUSTED)) {
            const grpc::Status cleaning = send_changes(Standing::to_clean);
            status = cleaning.ok() ? status : cleaning;
        }
        if (!status.ok() && !stop.stop_requested()) {
            back_off(status, is_renewal);
        }
    }
    // A token that this client has just passed on then has a whole lease in which to be claimed.
    stop_ = {};
    if (v1::LeaseReply reply; claims_.has_held()) {
        static_cast<void>(call(Standing::to_dirty, {}, reply,
                               std::min<Clock::duration>(call_timeout(), std::chrono::seconds{1})));
    }
}

Clock::duration LeaseKeeper::call_timeout() const {
    // Until the server has answered, its lease may be short, or it may be far away.
    return std::min(doubled(lease() / 4, server_id_.empty() ? failures_ : 0), longest_wait);
}

grpc::Status LeaseKeeper::call(Standing standing, const Claims::Batch& tokens,
                               v1::LeaseReply& reply, Clock::duration timeout) {
    v1::LeaseRequest request;
    request.set_lease(secret_);
    request.set_sequence(secret_.empty() ? 0 : ++sequence_);
    request.mutable_tokens()->Assign(tokens.begin(), tokens.end());
    grpc::ClientContext context;
    call_host(options_.prepare_call, context);
    context.set_deadline(monotonic_deadline(timeout));
    const std::stop_callback cancel{stop_, [&context] { context.TryCancel(); }};

    const Clock::time_point sent = Clock::now();
    grpc::Status status = standing == Standing::to_dirty
                              ? server_->Dirty(&context, request, &reply)
                              : server_->Clean(&context, request, &reply);
    if (status.ok()) {
        lease_ = milliseconds{std::clamp<std::uint64_t>(
            reply.lease_millis(), shortest_lease.count(), longest_lease.count())};
        renewed_at_ = sent;
        renewal_at_ = sent + lease() / 3;
        failures_ = secret_.empty() ? failures_ : 0; // a server might open leases, and know none
        has_reported_silence_ = false;
    }
    return status;
}

grpc::Status LeaseKeeper::open() {
    v1::LeaseReply reply;
    grpc::Status status = call(Standing::to_dirty, {}, reply, call_timeout());
    if (status.ok() && reply.lease().empty()) {
        return {grpc::INTERNAL, "the server's reply has no lease"};
    }
    if (status.ok()) {
        secret_ = reply.lease();
        if (std::exchange(server_id_, reply.server()) != reply.server() && unreported_loss_) {
            unreported_loss_ = LeaseLoss::server_restarted;
        }
        claims_.note_success(lease());
    }
    return status;
}

grpc::Status LeaseKeeper::renew() {
    v1::LeaseReply reply;
    grpc::Status status = call(Standing::to_dirty, {}, reply, call_timeout());
    if (status.ok()) {
        claims_.note_success(lease());
    }
    return status;
}

grpc::Status LeaseKeeper::send_changes(Standing standing) {
    Claims::Batch batch = claims_.take(standing);
    const bool is_last_to_dirty =
        standing == Standing::to_dirty && batch.size() < max_tokens_per_call;
    if (v1::LeaseReply reply; !batch.empty()) {
        if (grpc::Status status = call(standing, batch, reply, call_timeout()); !status.ok()) {
            claims_.put_back(standing, std::move(batch));
            return status;
        }
        if (standing == Standing::to_dirty) {
            const auto& unknown = reply.unknown_tokens();
            claims_.note_dirtied(batch, {unknown.data(), static_cast<std::size_t>(unknown.size())});
        } else {
            claims_.note_cleaned(batch);
        }
        claims_.note_success(lease());
    }
    if (is_last_to_dirty) {
        report_loss(); // only now can the host see which of its stubs are lost
    }
    return {};
}

void LeaseKeeper::back_off(const grpc::Status& failure, bool was_renewal) {
    claims_.note_failure(failure);
    if (failure.error_code() == grpc::NOT_FOUND && !secret_.empty()) {
        secret_.clear();
        if (claims_.has_held()) {
            unreported_loss_ = unreported_loss_.value_or(LeaseLoss::expired);
            claims_.note_lease_ended();
        }
    } else if (failure.error_code() == grpc::RESOURCE_EXHAUSTED) {
        report_loss(); // it may never hold them all again
    } else if (Clock::now() - renewed_at_ > lease() && (claims_.has_held() || unreported_loss_) &&
               !std::exchange(has_reported_silence_, true)) {
        call_host(options_.on_lease_lost, LeaseLoss::unreachable);
    }
    if (failure.error_code() == grpc::UNAVAILABLE) {
        // The channel's own wait between connections grows to two minutes.
        grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
    }
    // At random in the upper half, so that clients which failed together do not retry together.
    const Clock::duration most =
        std::min({doubled(first_retry, failures_++), lease() / 8, longest_wait});
    std::uniform_int_distribution<Clock::rep> wait{most.count() / 2, most.count()};
    changes_at_ = Clock::now() + Clock::duration{wait(jitter_)};
    if (was_renewal || secret_.empty()) {
        renewal_at_ = changes_at_;
    }
}

void LeaseKeeper::report_loss() {
    if (const std::optional<LeaseLoss> loss = std::exchange(unreported_loss_, std::nullopt)) {
        call_host(options_.on_lease_lost, *loss);
    }
}

} // namespace tenure::remote::detail
