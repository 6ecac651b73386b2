// Objects that other processes use, collected by leases over gRPC. Link tenure::remote.
#pragma once

#include <tenure/tenure.hpp>

#include <grpcpp/support/status.h>

#include <chrono>
#include <typeinfo>

namespace grpc {
class Channel;
class ClientContext;
class Service;
} // namespace grpc

namespace tenure::remote {
namespace detail {

class Claims;
class ExporterState;
class ImporterState;

inline constexpr std::size_t token_length = 40;

/// A shared object, and the type of the pointer that it was shared by.
struct Shared {
    template <class T>
    [[nodiscard]] T* as() const {
        const bool fits =
            type != nullptr && (*type == typeid(T*) || *type == typeid(std::remove_const_t<T>*));
        return fits ? static_cast<T*>(const_cast<void*>(object.get())) : nullptr;
    }

    Root<const void> object;
    const std::type_info* type = nullptr;
};

} // namespace detail

/// An object that no client holds any longer. Its token has just stopped working.
class Unreferenced {
public:
    Unreferenced(std::string token, detail::Shared shared)
        : token_{std::move(token)}, shared_{std::move(shared)} {}

    [[nodiscard]] const std::string& token() const { return token_; }

    /// Null unless it was shared as a `T`.
    template <class T>
    [[nodiscard]] T* get() const {
        return shared_.as<T>();
    }

private:
    std::string token_;
    detail::Shared shared_;
};

struct ExporterOptions {
    /// From 10 ms to 24 hours.
    std::chrono::milliseconds lease = std::chrono::minutes{10};

    /// Called on the Exporter's thread, which is attached. No lease runs out meanwhile.
    std::function<void(const Unreferenced&)> on_unreferenced{};

    std::uint32_t max_objects = 1 << 24;
    std::uint32_t max_clients = 1 << 16;
    std::uint32_t max_objects_per_client = 1 << 22;
};

/// The server's side: keeps objects alive for as long as clients hold leases on them. Any number of
/// attached threads may use it. It must outlive the grpc::Server, and end before the heap.
///
///     tenure::remote::Exporter exporter{heap, {.lease = 10min}};
///     builder.RegisterService(exporter.service());
///     reply->set_token(exporter.share(cursor));
class Exporter {
public:
    /// Throws std::invalid_argument and std::system_error.
    explicit Exporter(Heap& heap, ExporterOptions options = {});
    ~Exporter();
    Exporter(const Exporter&) = delete;
    Exporter& operator=(const Exporter&) = delete;

    /// For the host's own server. Its calls never attach a thread to the heap.
    [[nodiscard]] grpc::Service* service();

    /// An unguessable token. It keeps `object` alive for one lease from now, and then while a
    /// client holds it. An object that is shared already, by the same type, keeps its token. Throws
    /// std::invalid_argument for null, and std::length_error past `max_objects`.
    template <tenure::detail::PointsTo<const void> Pointer>
    [[nodiscard]] std::string share(const Pointer& object) {
        using Target = std::remove_pointer_t<tenure::detail::PointerOf<Pointer>>;
        return share_root({Root<Target>{object}, &typeid(Target*)});
    }

    /// Null if the token is unknown, has expired, or was shared as another type. Throws
    /// std::logic_error if the thread is not attached.
    template <class T>
    [[nodiscard]] T* find(std::string_view token) const {
        return find_root(token).as<T>();
    }

    struct Counts {
        std::size_t objects = 0;
        std::size_t clients = 0;
    };

    /// Any thread may ask.
    [[nodiscard]] Counts counts() const;

private:
    std::string share_root(detail::Shared shared);
    [[nodiscard]] detail::Shared find_root(std::string_view token) const;

    std::unique_ptr<detail::ExporterState> state_;
};

/// Stands for a server's object in a client's heap. It holds that while it lives, and for a lease
/// after it is collected, in which another client that was given the token can claim it.
class Stub {
public:
    ~Stub();
    Stub(const Stub&) = delete;
    Stub& operator=(const Stub&) = delete;

    [[nodiscard]] std::string token() const { return {token_.data(), token_.size()}; }

    /// Whether the server has said that it has no such object, or the Importer has ended.
    [[nodiscard]] bool is_lost() const;

    using Fields = tenure::Fields<Stub>;

private:
    friend tenure::Access;
    Stub(std::shared_ptr<detail::Claims> claims, std::string_view token);

    std::shared_ptr<detail::Claims> claims_;
    std::array<char, detail::token_length> token_{};
};

enum class LeaseLoss {
    unreachable,      ///< no call has succeeded for a lease, so it may have expired
    expired,          ///< objects that the server still had are held again; the others are lost
    server_restarted, ///< every earlier stub is lost
};

struct ImporterOptions {
    /// The heap is collected this often while it has stubs. By default, twice in a lease.
    std::optional<std::chrono::milliseconds> collection_interval{};

    // These two are called on the thread that renews the lease, so they should be brief. That
    // thread is not attached.

    std::function<void(LeaseLoss)> on_lease_lost{};

    /// Before each call: for credentials and metadata that the channel does not add by itself.
    std::function<void(grpc::ClientContext&)> prepare_call{};
};

/// The client's side: keeps one lease with one server, for all its stubs. Any number of threads may
/// use it. It must end before the heap, and its objects are then released a lease later.
///
///     tenure::remote::Importer importer{heap, channel};
///     tenure::remote::Stub* cursor = importer.claim(reply.token());
class Importer {
public:
    /// Throws std::invalid_argument and std::system_error.
    Importer(Heap& heap, std::shared_ptr<grpc::Channel> channel, ImporterOptions options = {});
    ~Importer();
    Importer(const Importer&) = delete;
    Importer& operator=(const Importer&) = delete;

    /// Returns at once, and tells the server in the background. The thread is attached. Throws
    /// OutOfMemory, and std::invalid_argument if the text is no token.
    [[nodiscard]] Stub* claim(std::string_view token);

    /// Waits until the server has answered for every claim. If the time runs out, returns the
    /// latest call's failure, or DEADLINE_EXCEEDED.
    [[nodiscard]] grpc::Status flush(std::chrono::milliseconds timeout);

private:
    std::unique_ptr<detail::ImporterState> state_;
};

} // namespace tenure::remote
