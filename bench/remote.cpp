// Up to a million objects, leased to a hundred client processes over loopback.

#include "large_data.hpp"

#include <tenure/remote.hpp>

#include <fmt/core.h>
#include <google/protobuf/message_lite.h>
#include <grpcpp/grpcpp.h>

#include <sys/socket.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace std::chrono_literals;
using grpc::experimental::InterceptionHookPoints;

constexpr std::size_t client_count = 100;
constexpr std::size_t most_objects = 1'000'000;
constexpr auto lease = 6s;

struct Item {
    long number;
};

std::atomic<std::size_t> calls{0};
std::atomic<std::size_t> message_bytes{0};

class Counter final : public grpc::experimental::Interceptor {
    void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
        const void* message = nullptr;
        if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::POST_RECV_MESSAGE)) {
            ++calls;
            message = batch->GetRecvMessage();
        } else if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_MESSAGE)) {
            message = batch->GetSendMessage();
        }
        if (message != nullptr) {
            message_bytes +=
                static_cast<const google::protobuf::MessageLite*>(message)->ByteSizeLong();
        }
        batch->Proceed();
    }
};

class Counters final : public grpc::experimental::ServerInterceptorFactoryInterface {
    Counter* CreateServerInterceptor(grpc::experimental::ServerRpcInfo* /*call*/) override {
        return new Counter;
    }
};

/// Lines of text between the server and one client.
class Link {
public:
    explicit Link(int socket) : input_{fdopen(socket, "r")} {}

    void say(const std::string& line) const { dprintf(fileno(input_), "%s\n", line.c_str()); }

    /// Empty for an empty line.
    [[nodiscard]] std::string hear() const {
        std::array<char, 64> line{};
        if (const tenure::Blocking blocking;
            std::fgets(line.data(), line.size(), input_) == nullptr) {
            _exit(1);
        }
        return {line.data(), std::strcspn(line.data(), "\n")};
    }

private:
    std::FILE* input_;
};

/// Claims each token that it hears. An empty line ends a round.
[[noreturn]] void be_client(const Link& server) {
    tenure::Heap heap;
    tenure::remote::Importer importer{
        heap, grpc::CreateChannel(server.hear(), grpc::InsecureChannelCredentials())};
    auto* const stubs = tenure::make<tenure::Vector<tenure::Ref<tenure::remote::Stub>>>();
    for (;;) {
        for (std::string token = server.hear(); !token.empty(); token = server.hear()) {
            stubs->push_back(importer.claim(token));
        }
        server.say(importer.flush(60s).error_message());
    }
}

/// Before this process has any thread. They end when their links do.
std::vector<Link> start_clients() {
    std::vector<Link> links;
    while (links.size() < client_count) {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
            throw std::system_error{errno, std::generic_category(), "socketpair"};
        }
        if (fork() == 0) {
            dup2(ends[1], STDIN_FILENO);
            closefrom(STDERR_FILENO + 1);
            be_client(Link{STDIN_FILENO});
        }
        close(ends[1]);
        links.emplace_back(ends[0]);
    }
    return links;
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void serve(const std::vector<Link>& clients) {
    tenure::Heap heap;
    const tenure::Root items{tenure::make_array<tenure::Ref<Item>>(most_objects)};
    for (tenure::Ref<Item>& item : *items) {
        item = tenure::make<Item>();
    }
    tenure::remote::Exporter exporter{heap, {.lease = lease}};
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
    std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> counters;
    counters.push_back(std::make_unique<Counters>());
    builder.experimental().SetInterceptorCreators(std::move(counters));
    const auto server = builder.RegisterService(exporter.service()).BuildAndStart();
    for (const Link& client : clients) {
        client.say("127.0.0.1:" + std::to_string(port));
    }

    fmt::print(
        "| Objects | Seconds to claim | Calls a lease, each client | Bytes a call, both ways "
        "| Server's CPU, % | Server's bytes an object |\n| --- | --- | --- | --- | --- | --- |\n");
    std::size_t shared = 0;
    std::size_t first_resident = 0;
    for (const std::size_t count : {client_count, most_objects / 10, most_objects}) {
        const auto start = std::chrono::steady_clock::now();
        const std::size_t each = (count - shared) / client_count;
        for (const Link& client : clients) {
            std::string tokens;
            for (const std::size_t end = shared + each; shared < end; ++shared) {
                tokens += exporter.share((*items)[shared]) + '\n';
            }
            const tenure::Blocking blocking;
            client.say(tokens);
            if (const std::string failure = client.hear(); !failure.empty()) {
                throw std::runtime_error{failure};
            }
        }
        const std::chrono::duration<double> claiming = std::chrono::steady_clock::now() - start;
        heap.collect();

        // After this, only the clients' leases can be holding the objects.
        constexpr int leases = 2;
        const tenure::Blocking blocking;
        calls = message_bytes = 0;
        const double cpu_start = cpu_seconds();
        std::this_thread::sleep_for(leases * lease);
        if (exporter.counts().objects != count) {
            throw std::runtime_error{"objects were lost"};
        }
        const std::size_t resident = large_data::status_bytes("VmRSS:");
        first_resident = first_resident == 0 ? resident : first_resident;
        fmt::print("| {} | {:.1f} | {:.1f} | {} | {:.1f} | {} |\n", count, claiming.count(),
                   static_cast<double>(calls) / leases / client_count, message_bytes / calls,
                   100 * (cpu_seconds() - cpu_start) / static_cast<double>(leases * lease.count()),
                   (resident - std::min(resident, first_resident)) / count);
    }
}

} // namespace

int main() {
    try {
        serve(start_clients());
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
