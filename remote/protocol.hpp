// What both sides know, beyond the messages of leases.proto.
#pragma once

#include <tenure/remote.hpp>

#include <algorithm>

namespace tenure::remote::detail {

using Clock = std::chrono::steady_clock;

inline constexpr std::size_t max_tokens_per_call = 4096;
inline constexpr std::chrono::milliseconds shortest_lease{10};
inline constexpr std::chrono::milliseconds longest_lease = std::chrono::hours{24};

inline bool is_token(std::string_view text) {
    return text.size() == token_length && std::ranges::all_of(text, [](char c) {
               return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
           });
}

/// Runs a host's callback on one of the component's threads, which must go on if it throws.
template <class Argument>
void call_host(const std::function<void(Argument)>& callback,
               std::type_identity_t<Argument> argument) {
    constexpr const char* warning = "tenure: warning: a callback for remote references threw";
    try {
        if (callback) {
            callback(argument);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", warning, error.what());
    } catch (...) {
        std::fprintf(stderr, "%s\n", warning);
    }
}

/// Throws std::logic_error unless the calling thread uses `heap`.
inline void require_attached(const Heap& heap, const char* function) {
    if (Heap::current() != &heap) {
        throw std::logic_error{std::string{"tenure: "} + function +
                               " needs a tenure::Attach to the heap that it was made for"};
    }
}

} // namespace tenure::remote::detail
