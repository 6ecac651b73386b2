#pragma once

#include "shared_objects.hpp"
#include "tenure/remote/leases.pb.h"

#include <absl/container/flat_hash_map.h>

namespace tenure::remote::detail {

/// The clients' leases, and the server's half of the protocol. It has no lock, and does not touch
/// the heap.
class LeaseTable {
public:
    enum class Call { dirty, clean };

    LeaseTable(const ExporterOptions& options, SharedObjects& objects)
        : options_{options}, objects_{objects} {}

    grpc::Status answer(Call call, const v1::LeaseRequest& request, v1::LeaseReply& reply,
                        Tick now);

    /// Ends the leases that have not been renewed in time.
    void expire(Tick now);

    [[nodiscard]] std::size_t size() const { return leases_.size(); }

private:
    struct Lease {
        Tick until = 0;
        std::uint64_t sequence = 0; ///< of the latest call
        absl::flat_hash_set<SharedObjects::Slot> slots{};
    };

    grpc::Status open(v1::LeaseReply& reply, Tick now);
    [[nodiscard]] bool has_unused();
    grpc::Status add(Lease& lease, const std::vector<Token>& tokens, v1::LeaseReply& reply);
    void remove(Lease& lease, const std::vector<Token>& tokens);

    const ExporterOptions& options_;
    SharedObjects& objects_;
    const Secret server_ = Secret::fresh();
    absl::flat_hash_map<std::string, Lease> leases_; ///< by their secrets
    std::deque<std::string> opened_; ///< the oldest is first; some have been used or ended since
};

} // namespace tenure::remote::detail
