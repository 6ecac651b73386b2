#include "lease_keeper.hpp"

namespace tenure::remote::detail {
namespace {

/// gRPC would take a std::chrono deadline by the wall clock.
gpr_timespec monotonic_deadline(std::chrono::nanoseconds timeout) {
    return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                        gpr_time_from_nanos(timeout.count(), GPR_TIMESPAN));
}

} // namespace

LeaseKeeper::LeaseKeeper(std::shared_ptr<grpc::Channel> channel, const ImporterOptions& options,
                         Claims& claims)
    : channel_{std::move(channel)}, options_{options}, claims_{claims} {}

void LeaseKeeper::run(const std::stop_token& stop) {
    stop_ = stop;
    while (claims_.wait_for_work(stop, changes_at_, renewal_at_)) {
        if (!retries_.is_failing() && !claims_.has(Standing::held)) {
            silent_since_ = Clock::now();
        }
        // A renewal has no tokens, so nothing that the server refuses can hold it up.
        const bool is_renewal = secret_.empty() || Clock::now() >= renewal_at_;
        const grpc::Status status =
            secret_.empty() ? open() : (is_renewal ? renew() : send_changes());
        if (!status.ok() && !stop.stop_requested()) {
            recover_from(status, is_renewal);
        }
    }
    take_leave();
}

// A token that this client has just passed on then has a whole lease in which to be claimed.
void LeaseKeeper::take_leave() {
    stop_ = {};
    leave_by_ = Clock::now() + std::chrono::seconds{1};
    bool is_heard = claims_.has(Standing::to_dirty) || claims_.has(Standing::held);
    is_heard = is_heard && (secret_.empty() ? open() : renew()).ok();
    while (is_heard && claims_.has(Standing::to_dirty)) {
        is_heard = send_batch(Standing::to_dirty).ok();
    }
}

grpc::Status LeaseKeeper::call(Standing standing, const Claims::Batch& tokens,
                               v1::LeaseReply& reply) {
    v1::LeaseRequest request;
    request.set_lease(secret_);
    request.set_sequence(secret_.empty() ? 0 : ++sequence_);
    request.mutable_tokens()->Assign(tokens.begin(), tokens.end());
    grpc::ClientContext context;
    call_host(options_.prepare_call, context);
    const Clock::time_point sent = Clock::now();
    context.set_deadline(monotonic_deadline(
        leave_by_ ? *leave_by_ - sent : retries_.timeout(lease(), !server_id_.empty())));
    const std::stop_callback cancel{stop_, [&context] { context.TryCancel(); }};

    grpc::Status status = standing == Standing::to_dirty
                              ? server_->Dirty(&context, request, &reply)
                              : server_->Clean(&context, request, &reply);
    if (status.ok()) {
        lease_ = std::chrono::milliseconds{std::clamp<std::uint64_t>(
            reply.lease_millis(), shortest_lease.count(), longest_lease.count())};
        renewal_at_ = sent + lease() / 3;
    }
    // Behind a balancer, one server might open each lease, and another know none of them.
    if (status.ok() && !secret_.empty()) {
        retries_.note_success();
        silent_since_ = sent;
        has_reported_silence_ = false;
    }
    return status;
}

grpc::Status LeaseKeeper::open() {
    v1::LeaseReply reply;
    grpc::Status status = call(Standing::to_dirty, {}, reply);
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
    grpc::Status status = call(Standing::to_dirty, {}, reply);
    if (status.ok()) {
        claims_.note_success(lease());
    }
    return status;
}

grpc::Status LeaseKeeper::send_changes() {
    const grpc::Status dirtying = send_batch(Standing::to_dirty);
    if (!dirtying.ok() && dirtying.error_code() != grpc::RESOURCE_EXHAUSTED) {
        return dirtying;
    }
    if (!dirtying.ok() || !claims_.has_to_dirty_again()) {
        report_loss(); // only now can the host see which of its stubs are lost
    }
    // Cleaning makes room for what the server has had no room for.
    const grpc::Status cleaning = send_batch(Standing::to_clean);
    return cleaning.ok() ? dirtying : cleaning;
}

grpc::Status LeaseKeeper::send_batch(Standing standing) {
    Claims::Batch batch = claims_.take(standing, retries_.batch_size());
    if (batch.empty()) {
        return {};
    }
    v1::LeaseReply reply;
    if (const grpc::Status status = call(standing, batch, reply); !status.ok()) {
        const bool is_refused = status.error_code() == grpc::RESOURCE_EXHAUSTED;
        if (is_refused || status.error_code() == grpc::DEADLINE_EXCEEDED) {
            retries_.note_too_large(batch.size());
        }
        const bool half_may_fit = is_refused && batch.size() > 1;
        claims_.put_back(standing, std::move(batch));
        return half_may_fit ? grpc::Status{} : status;
    }
    retries_.note_accepted();
    if (standing == Standing::to_dirty) {
        const auto& unknown = reply.unknown_tokens();
        claims_.note_dirtied(batch, {unknown.data(), static_cast<std::size_t>(unknown.size())});
    } else {
        claims_.note_cleaned(batch);
    }
    claims_.note_success(lease());
    return {};
}

void LeaseKeeper::recover_from(const grpc::Status& failure, bool was_renewal) {
    claims_.note_failure(failure);
    if (failure.error_code() == grpc::NOT_FOUND && !secret_.empty()) {
        secret_.clear();
        if (claims_.note_lease_ended()) {
            unreported_loss_ = unreported_loss_.value_or(LeaseLoss::expired);
        }
    } else if (Clock::now() - silent_since_ > lease()) {
        if (secret_.empty()) {
            claims_.forget_dropped(); // no lease holds them, and they would pile up
        }
        if (claims_.has_stubs() && !std::exchange(has_reported_silence_, true)) {
            call_host(options_.on_lease_lost, LeaseLoss::unreachable);
        }
    }
    if (failure.error_code() == grpc::UNAVAILABLE) {
        // The channel's own wait between connections grows to two minutes.
        grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
    }
    changes_at_ = Clock::now() + retries_.note_failure(lease());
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
