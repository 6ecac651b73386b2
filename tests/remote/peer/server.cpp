#include "peer.hpp"

#include <grpcpp/grpcpp.h>

#include <iostream>

namespace peer {
namespace {

std::atomic<long> living_sessions{0};

struct Session {
    explicit Session(long given) : number{given} { ++living_sessions; }
    ~Session() { --living_sessions; }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    long number;
    using Fields = tenure::Fields<Session>;
};

/// Unlike a Session, it moves.
struct Note {
    long number;
};

class PasswordCheck final : public grpc::AuthMetadataProcessor {
    grpc::Status Process(const InputMetadata& given, grpc::AuthContext* /*context*/,
                         OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
        const auto password = given.find("password");
        return password != given.end() && password->second == "open-sesame"
                   ? grpc::Status{}
                   : grpc::Status{grpc::UNAUTHENTICATED, "wrong password"};
    }
};

std::shared_ptr<grpc::ServerCredentials> server_credentials(const Settings& settings) {
    if (!settings.contains("key")) {
        return grpc::InsecureServerCredentials();
    }
    grpc::SslServerCredentialsOptions options;
    options.pem_key_cert_pairs.push_back({settings.file("key"), settings.file("certificate")});
    auto credentials = grpc::SslServerCredentials(options);
    credentials->SetAuthMetadataProcessor(std::make_shared<PasswordCheck>());
    return credentials;
}

/// Returns the number of wrong answers that threads get while their objects move and expire.
long churn(tenure::Heap& heap, tenure::remote::Exporter& exporter) {
    std::atomic<long> wrong{0};
    const tenure::Root common{tenure::make<Note>(-1)};
    const auto work = [&] {
        const tenure::Attach attach{heap};
        for (long number = 0; number < 2000; ++number) {
            const tenure::Root note{tenure::make<Note>(number)};
            const std::string token = exporter.share(note);
            if (number % 100 == 0) {
                heap.collect_young();
            }
            const Note* const found = exporter.find<const Note>(token);
            wrong += found != nullptr && (found != note.get() || found->number != number) ? 1 : 0;
            const Note* const same = exporter.find<Note>(exporter.share(common));
            wrong += same != nullptr && same != common.get() ? 1 : 0;
        }
    };
    const tenure::Blocking blocking;
    { const std::array threads{std::jthread{work}, std::jthread{work}, std::jthread{work}}; }
    return wrong;
}

} // namespace

void run_server(tenure::Heap& heap, const Settings& settings) {
    std::mutex lock;
    std::string released;
    tenure::remote::ExporterOptions options{std::chrono::milliseconds{settings.number("lease", 0)}};
    options.on_unreferenced = [&](const tenure::remote::Unreferenced& object) {
        if (const Session* const session = object.get<Session>()) {
            const std::lock_guard guard{lock};
            released += object.token() + ':' + std::to_string(session->number) + ' ';
        }
    };
    LateCallback late;
    const tenure::remote::Exporter* own_exporter = nullptr;
    if (settings.contains("late_callback")) {
        options.on_unreferenced = [&](const tenure::remote::Unreferenced& /*object*/) {
            late.wait_for_the_end();
            std::cout << own_exporter->counts().objects << std::endl;
        };
    }
    options.max_objects = settings.number("max_objects", options.max_objects);
    options.max_clients = settings.number("max_clients", options.max_clients);
    options.max_objects_per_client = settings.number("per_client", options.max_objects_per_client);
    tenure::remote::Exporter exporter{heap, options};
    own_exporter = &exporter;

    const tenure::Blocking blocking;
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort(settings.at("listen"), server_credentials(settings), &port);
    builder.SetMaxReceiveMessageSize(static_cast<int>(settings.number("message_bytes", 4 << 20)));
    const auto server = builder.RegisterService(exporter.service()).BuildAndStart();
    std::cout << port << std::endl;

    long made = 0;
    Orders orders;
    orders["share"] = [&](const Words& words) {
        std::string tokens;
        for (long count = std::stol(words.at(0)); count != 0; --count) {
            tokens += exporter.share(tenure::make<Session>(made++)) + ' ';
        }
        return tokens;
    };
    orders["share_again"] = [&](const Words& words) {
        return exporter.share(exporter.find<Session>(words.at(0)));
    };
    orders["find"] = [&](const Words& tokens) {
        std::string numbers;
        for (const std::string& token : tokens) {
            const Session* const session = exporter.find<Session>(token);
            numbers += session == nullptr ? "null " : std::to_string(session->number) + ' ';
        }
        return numbers;
    };
    orders["find_note"] = [&](const Words& words) {
        return exporter.find<Note>(words.at(0)) == nullptr ? "null" : "found";
    };
    orders["released"] = [&](const Words&) {
        const std::lock_guard guard{lock};
        return released;
    };
    orders["living"] = [](const Words&) { return std::to_string(living_sessions); };
    orders["clients"] = [&](const Words&) { return std::to_string(exporter.counts().clients); };
    orders["objects"] = [&](const Words&) { return std::to_string(exporter.counts().objects); };
    orders["churn"] = [&](const Words&) { return std::to_string(churn(heap, exporter)); };
    late.add_order(orders);
    obey(heap, orders);
    server->Shutdown();
    late.announce_the_end();
}

} // namespace peer
