#include "cursors.grpc.pb.h"
#include "roles.hpp"

#include <tenure/remote.hpp>

#include <grpcpp/grpcpp.h>

#include <iostream>

namespace {

struct Cursor {
    tenure::Vector<long> rows;
    std::size_t position = 0;
};

class Numbers final : public cursors::Database::Service {
public:
    Numbers(tenure::Heap& heap, tenure::remote::Exporter& exporter)
        : heap_{heap}, exporter_{exporter} {}

    grpc::Status Select(grpc::ServerContext* /*context*/, const cursors::Query* request,
                        cursors::Opened* reply) override {
        constexpr long table_rows = 100'000;
        const long step = request->divisible_by();
        if (step < 1) {
            return {grpc::INVALID_ARGUMENT, "divisible_by must be positive"};
        }
        const tenure::Attach attach{heap_}; // gRPC's thread, for this call only
        auto* const cursor = tenure::make<Cursor>();
        for (long row = step; row <= table_rows; row += step) {
            cursor->rows.push_back(row);
        }
        reply->set_cursor(exporter_.share(cursor));
        return {};
    }

    grpc::Status Fetch(grpc::ServerContext* /*context*/, const cursors::FetchRequest* request,
                       cursors::Page* reply) override {
        const tenure::Attach attach{heap_};
        auto* const cursor = exporter_.find<Cursor>(request->cursor());
        if (cursor == nullptr) {
            return {grpc::NOT_FOUND, "there is no such cursor"};
        }
        constexpr int page_rows = 4;
        const tenure::Synchronized one_at_a_time{cursor};
        while (reply->rows_size() < page_rows && cursor->position < cursor->rows.size()) {
            reply->add_rows(cursor->rows[cursor->position++]);
        }
        return {};
    }

private:
    tenure::Heap& heap_;
    tenure::remote::Exporter& exporter_;
};

void report_closed(const tenure::remote::Unreferenced& object) {
    const Cursor* const cursor = object.get<Cursor>();
    std::cout << "closed a cursor at row " << cursor->position << " of " << cursor->rows.size()
              << std::endl;
}

} // namespace

int serve(const std::string& address, std::chrono::milliseconds lease) {
    tenure::Heap heap;
    tenure::remote::Exporter exporter{heap, {.lease = lease, .on_unreferenced = report_closed}};
    Numbers numbers{heap, exporter};

    const tenure::Blocking blocking; // this thread has no more use for the heap
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
    builder.RegisterService(&numbers).RegisterService(exporter.service());
    const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
    if (server == nullptr) {
        throw std::runtime_error{"cannot listen on " + address};
    }
    std::cout << "listening on port " << port << std::endl;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    server->Shutdown();
    return 0;
}
