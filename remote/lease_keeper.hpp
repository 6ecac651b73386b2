#pragma once

#include "claims.hpp"
#include "retries.hpp"
#include "tenure/remote/leases.grpc.pb.h"

#include <grpcpp/channel.h>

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
    grpc::Status send_changes();
    grpc::Status send_batch(Standing standing);
    void take_leave();
    grpc::Status call(Standing standing, const Claims::Batch& tokens, v1::LeaseReply& reply);

    void recover_from(const grpc::Status& failure, bool was_renewal);
    void report_loss();

    const std::shared_ptr<grpc::Channel> channel_;
    const std::unique_ptr<v1::Leases::Stub> server_ = v1::Leases::NewStub(channel_);
    const ImporterOptions& options_;
    Claims& claims_;
    Retries retries_;
    std::stop_token stop_;                      ///< cancels the call that is under way
    std::optional<Clock::time_point> leave_by_; ///< set once it has been stopped

    std::string secret_; ///< of the lease; empty while there is none
    std::string server_id_;
    std::uint64_t sequence_ = 0;
    std::atomic<Clock::duration> lease_{std::chrono::seconds{1}};

    Clock::time_point renewal_at_;
    Clock::time_point changes_at_;

    /// When the last call that succeeded was sent, or else the first of those that have failed.
    Clock::time_point silent_since_;
    bool has_reported_silence_ = false;
    std::optional<LeaseLoss> unreported_loss_;
};

} // namespace tenure::remote::detail
