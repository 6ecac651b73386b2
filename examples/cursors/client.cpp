#include "cursors.grpc.pb.h"
#include "roles.hpp"

#include <tenure/remote.hpp>

#include <grpcpp/grpcpp.h>

#include <iostream>

namespace {

void require_success(const grpc::Status& status) {
    if (!status.ok()) {
        throw std::runtime_error{status.error_message()};
    }
}

class Connection {
public:
    Connection(tenure::Heap& heap, const std::shared_ptr<grpc::Channel>& channel)
        : database_{channel}, importer_{heap, channel} {}

    tenure::remote::Stub* select(long divisible_by) {
        cursors::Query request;
        request.set_divisible_by(divisible_by);
        grpc::ClientContext context;
        cursors::Opened reply;
        require_success(database_.Select(&context, request, &reply));
        return importer_.claim(reply.cursor());
    }

    cursors::Page fetch(const tenure::remote::Stub* cursor) {
        cursors::FetchRequest request;
        request.set_cursor(cursor->token());
        grpc::ClientContext context;
        cursors::Page page;
        require_success(database_.Fetch(&context, request, &page));
        return page;
    }

private:
    cursors::Database::Stub database_;
    tenure::remote::Importer importer_;
};

} // namespace

int query(const std::string& address) {
    tenure::Heap heap;
    Connection connection{heap, grpc::CreateChannel(address, grpc::InsecureChannelCredentials())};
    for (const long divisor : {7, 1000, 40'000}) {
        const tenure::remote::Stub* const cursor = connection.select(divisor);
        std::cout << "divisible by " << divisor << ':';
        for (int count = 0; count < 2; ++count) {
            const cursors::Page page = connection.fetch(cursor);
            for (const long row : page.rows()) {
                std::cout << ' ' << row;
            }
        }
        std::cout << '\n';
    }
    return 0;
}
