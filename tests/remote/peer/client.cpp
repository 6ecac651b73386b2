#include "peer.hpp"

#include <grpcpp/grpcpp.h>

#include <iostream>

namespace peer {
namespace {

using grpc::experimental::ClientInterceptorFactoryInterface;
using grpc::experimental::Interceptor;

class AddsPassword final : public Interceptor {
    void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
        if (batch->QueryInterceptionHookPoint(
                grpc::experimental::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
            batch->GetSendInitialMetadata()->emplace("password", "open-sesame");
        }
        batch->Proceed();
    }
};

class AddsPasswords final : public ClientInterceptorFactoryInterface {
    Interceptor* CreateClientInterceptor(grpc::experimental::ClientRpcInfo* /*call*/) override {
        return new AddsPassword;
    }
};

std::shared_ptr<grpc::Channel> channel_for(const Settings& settings) {
    std::vector<std::unique_ptr<ClientInterceptorFactoryInterface>> interceptors;
    if (settings.contains("interceptor")) {
        interceptors.push_back(std::make_unique<AddsPasswords>());
    }
    grpc::ChannelArguments arguments;
    arguments.SetSslTargetNameOverride("localhost");
    const auto credentials = settings.contains("certificate")
                                 ? grpc::SslCredentials({settings.file("certificate"), "", ""})
                                 : grpc::InsecureChannelCredentials();
    return CreateCustomChannelWithInterceptors(settings.at("connect"), credentials, arguments,
                                               std::move(interceptors));
}

} // namespace

void run_client(tenure::Heap& heap, const Settings& settings) {
    using tenure::remote::LeaseLoss;
    std::mutex lock;
    std::string losses;
    tenure::remote::ImporterOptions options;
    options.on_lease_lost = [&](LeaseLoss loss) {
        const std::lock_guard guard{lock};
        losses += loss == LeaseLoss::expired
                      ? "expired "
                      : (loss == LeaseLoss::unreachable ? "unreachable " : "restarted ");
    };
    if (settings.contains("password")) {
        options.prepare_call = [&](grpc::ClientContext& context) {
            context.AddMetadata("password", settings.at("password"));
        };
    }
    LateCallback late;
    tenure::remote::Importer* own_importer = nullptr;
    if (settings.contains("late_callback")) {
        options.on_lease_lost = [&](LeaseLoss /*loss*/) {
            late.wait_for_the_end();
            const bool is_answered = own_importer->flush({}).ok();
            losses = is_answered ? "answered" : "unanswered";
        };
    }
    std::optional<tenure::remote::Importer> importer;
    own_importer = &importer.emplace(heap, channel_for(settings), options);
    std::cout << "ready" << std::endl;

    std::multimap<std::string, tenure::Root<tenure::remote::Stub>> stubs;
    Orders orders;
    orders["claim"] = [&](const Words& tokens) {
        for (const std::string& token : tokens) {
            tenure::remote::Stub* const stub = importer->claim(token);
            stubs.emplace(stub->token(), stub);
        }
        return "";
    };
    orders["drop"] = [&](const Words& tokens) {
        for (const std::string& token : tokens) {
            stubs.erase(stubs.find(token));
        }
        return "";
    };
    orders["flush"] = [&](const Words& words) {
        const grpc::Status status =
            importer->flush(std::chrono::milliseconds{std::stol(words.at(0))});
        return status.error_message();
    };
    orders["lost"] = [&](const Words&) {
        std::string tokens;
        for (const auto& [token, stub] : stubs) {
            tokens += stub->is_lost() ? token + ' ' : "";
        }
        return tokens;
    };
    orders["losses"] = [&](const Words&) {
        const std::lock_guard guard{lock};
        return losses;
    };
    orders["end"] = [&](const Words&) {
        late.announce_the_end();
        importer.reset();
        return "";
    };
    late.add_order(orders);
    obey(heap, orders);
}

} // namespace peer
