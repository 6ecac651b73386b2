#pragma once

#include "claims.hpp"
#include "tenure/remote/leases.grpc.pb.h"

#include <grpcpp/channel.h>

#include <random>

namespace tenure::remote::detail {

/// The client's half of the protocol: opens and renews a lease, and sends the changes to its
/// claims. It runs on one thread, which never touches the heap.
class LeaseKeeper {
public:
    LeaseKeeper(std::shared_ptr<grpc::Channel> channel, const ImporterOptions& options,
                Claims& claims);

    void run(const std::stop_token& stop);

    /// As the server last gave it, or a guess before that. For any thread.
    [[nodiscard]] Clock::duration lease() const { return lease_; }

private:
    using Standing = Claims::Standing;

    grpc::Status open();
    grpc::Status renew();
    grpc::Status send_changes(Standing standing);
    grpc::Status call(Standing standing, const Claims::Batch& tokens, v1::LeaseReply& reply,
                      Clock::duration timeout);

    [[nodiscard]] Clock::duration call_timeout() const;
    void back_off(const grpc::Status& failure, bool was_renewal);
    void report_loss();

    const std::shared_ptr<grpc::Channel> channel_;
    const std::unique_ptr<v1::Leases::Stub> server_ = v1::Leases::NewStub(channel_);
    const ImporterOptions& options_;
    Claims& claims_;
    std::stop_token stop_; ///< cancels the call that is under way

    std::string secret_; ///< of the lease; empty while there is none
    std::string server_id_;
    std::uint64_t sequence_ = 0;
    std::atomic<Clock::duration> lease_{std::chrono::seconds{1}};

    Clock::time_point renewed_at_; ///< when the last call that succeeded was sent
    Clock::time_point renewal_at_;
    Clock::time_point changes_at_;
    unsigned failures_ = 0; ///< in a row
    std::minstd_rand jitter_{std::random_device{}()};

    std::optional<LeaseLoss> unreported_loss_;
    bool has_reported_silence_ = false;
};

} // namespace tenure::remote::detail
