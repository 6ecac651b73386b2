#include "lease_table.hpp"

#include <absl/strings/str_cat.h>

namespace tenure::remote::detail {
namespace {

using enum grpc::StatusCode;

grpc::Status check_and_parse(const v1::LeaseRequest& request, std::vector<Token>& tokens) {
    if (request.lease().size() != sizeof(Secret)) {
        return {INVALID_ARGUMENT, "the lease is malformed: open one with an empty Dirty call"};
    }
    if (request.sequence() == 0) {
        return {INVALID_ARGUMENT, "the call has no sequence number"};
    }
    if (static_cast<std::size_t>(request.tokens_size()) > max_tokens_per_call) {
        return {INVALID_ARGUMENT,
                absl::StrCat("a call may have at most ", max_tokens_per_call, " tokens")};
    }
    for (const std::string& text : request.tokens()) {
        const std::optional<Token> token = Token::parse(text);
        if (!token) {
            return {INVALID_ARGUMENT, absl::StrCat("token ", tokens.size(), " is malformed")};
        }
        tokens.push_back(*token);
    }
    return {};
}

} // namespace

grpc::Status LeaseTable::answer(Call call, const v1::LeaseRequest& request, v1::LeaseReply& reply,
                                Tick now) {
    reply.set_lease_millis(static_cast<std::uint64_t>(options_.lease.count()));
    reply.set_server(std::string{server_.view()});
    if (call == Call::dirty && request.lease().empty() && request.tokens().empty()) {
        return open(reply, now);
    }
    std::vector<Token> tokens;
    if (grpc::Status fault = check_and_parse(request, tokens); !fault.ok()) {
        return fault;
    }
    const auto found = leases_.find(request.lease());
    if (found == leases_.end()) {
        return {NOT_FOUND, "the lease has expired, or the server has restarted"};
    }
    Lease& lease = found->second;
    if (request.sequence() <= lease.sequence) {
        return {ABORTED, absl::StrCat("call ", lease.sequence, " has come already")};
    }
    lease.sequence = request.sequence();
    lease.until = a_lease_after(now);
    reply.set_lease(request.lease());
    if (call == Call::dirty) {
        return add(lease, tokens, reply);
    }
    remove(lease, tokens);
    return {};
}

bool LeaseTable::has_unused() {
    for (; !opened_.empty(); opened_.pop_front()) {
        if (const auto found = leases_.find(opened_.front());
            found != leases_.end() && found->second.sequence == 0) {
            return true;
        }
    }
    return false;
}

// The server picks the secret. If a client did, a late copy of its first call could bring back an
// expired lease, empty, and the client would never learn of its loss.
grpc::Status LeaseTable::open(v1::LeaseReply& reply, Tick now) {
    // An opening call that was repeated, or whose reply was lost, must not keep a client out.
    if (has_unused() && size() >= options_.max_clients) {
        leases_.erase(opened_.front());
    }
    if (size() >= options_.max_clients) {
        return {RESOURCE_EXHAUSTED,
                absl::StrCat("the server has its max_clients of ", options_.max_clients)};
    }
    reply.set_lease(std::string{Secret::fresh().view()});
    leases_.emplace(reply.lease(), Lease{a_lease_after(now)});
    opened_.push_back(reply.lease());
    return {};
}

grpc::Status LeaseTable::add(Lease& lease, const std::vector<Token>& tokens,
                             v1::LeaseReply& reply) {
    absl::flat_hash_set<SharedObjects::Slot> added;
    for (std::uint32_t position = 0; position < tokens.size(); ++position) {
        if (!objects_.has(tokens[position])) {
            reply.add_unknown_tokens(position);
        } else if (!lease.slots.contains(tokens[position].slot)) {
            added.insert(tokens[position].slot);
        }
    }
    if (lease.slots.size() + added.size() > options_.max_objects_per_client) {
        return {RESOURCE_EXHAUSTED,
                absl::StrCat("this would pass max_objects_per_client, which is ",
                             options_.max_objects_per_client)};
    }
    for (const SharedObjects::Slot slot : added) {
        lease.slots.insert(slot);
        objects_.hold(slot);
    }
    return {};
}

void LeaseTable::remove(Lease& lease, const std::vector<Token>& tokens) {
    for (const Token& token : tokens) {
        if (objects_.has(token) && lease.slots.erase(token.slot) != 0) {
            objects_.let_go(token.slot);
        }
    }
}

void LeaseTable::expire(Tick now) {
    for (auto next = leases_.begin(); next != leases_.end();) {
        if (const auto entry = next++; entry->second.until <= now) {
            for (const SharedObjects::Slot slot : entry->second.slots) {
                objects_.let_go(slot);
            }
            leases_.erase(entry);
        }
    }
}

} // namespace tenure::remote::detail
