// A service on Asio's coroutines that keeps plain pointers across co_await, on a pool of threads.
// Nothing in it is written for the collector: it links tenure::scan_native, and attaches the pool.
//
// Each connection has a basket. A line "N" adds an item of that price, and gets the total back. The
// program is its own client, over loopback.
#include <tenure/tenure.hpp>

// Asio 1.22 looks for Clang's coroutines only in <experimental/coroutine>.
#if __has_include(<coroutine>) && !defined(ASIO_HAS_CO_AWAIT)
#define ASIO_HAS_CO_AWAIT 1
#define ASIO_HAS_STD_COROUTINE 1
#endif
#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/read_until.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/write.hpp>

#include <atomic>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

namespace {

using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;

struct Item {
    long price;
    tenure::Ref<Item> earlier;
    tenure::Ref<tenure::Array<char>> picture;
};

struct Basket {
    [[nodiscard]] long total() const {
        long sum = 0;
        for (const Item* item = latest; item != nullptr; item = item->earlier) {
            sum += item->price;
        }
        return sum;
    }

    tenure::Ref<Item> latest;
};

constexpr int clients = 16;
constexpr long items_each = 200;

awaitable<long> read_number(tcp::socket& socket, std::string& input) {
    const std::size_t length =
        co_await asio::async_read_until(socket, asio::dynamic_buffer(input), '\n', use_awaitable);
    const long number = std::stol(input);
    input.erase(0, length);
    co_return number;
}

awaitable<void> write_number(tcp::socket& socket, long number) {
    // Asio's buffer is a view of a managed string, which only this frame points to.
    const tenure::String* const line = tenure::make_string(std::to_string(number) + '\n');
    co_await asio::async_write(socket, asio::buffer(line->view()), use_awaitable);
}

awaitable<void> serve(tcp::socket socket, Basket* basket) {
    std::string input;
    for (long count = 0; count < items_each; ++count) {
        Item* const item = tenure::make<Item>(0, basket->latest, tenure::make_array<char>(20'000));
        item->price = co_await read_number(socket, input);
        item->picture = nullptr;
        basket->latest = item;
        co_await write_number(socket, basket->total());
    }
}

void rethrow(const std::exception_ptr& error) {
    if (error) {
        std::rethrow_exception(error);
    }
}

awaitable<void> accept_all(tcp::acceptor& acceptor) {
    for (int count = 0; count < clients; ++count) {
        tcp::socket socket = co_await acceptor.async_accept(use_awaitable);
        asio::co_spawn(acceptor.get_executor(), serve(std::move(socket), tenure::make<Basket>()),
                       rethrow);
    }
}

awaitable<void> shop(tcp::socket socket, tcp::endpoint server, std::atomic<long>& right_totals) {
    co_await socket.async_connect(server, use_awaitable);
    std::string input;
    for (long price = 1; price <= items_each; ++price) {
        co_await write_number(socket, price);
        const long total = co_await read_number(socket, input);
        right_totals += total == price * (price + 1) / 2 ? 1 : 0;
    }
}

} // namespace

int main() {
    tenure::Heap heap{"-Xmx16m"};
    asio::io_context context;
    tcp::acceptor acceptor{context, {asio::ip::address_v4::loopback(), 0}};
    asio::co_spawn(context, accept_all(acceptor), rethrow);
    std::atomic<long> right_totals{0};
    for (int count = 0; count < clients; ++count) {
        asio::co_spawn(context, shop(tcp::socket{context}, acceptor.local_endpoint(), right_totals),
                       rethrow);
    }
    {
        std::vector<std::jthread> pool(4);
        for (std::jthread& thread : pool) {
            thread = std::jthread{[&] {
                const tenure::Attach attach{heap};
                context.run();
            }};
        }
    }
    std::cout << right_totals << " totals were right\n"; // prints: 3200 totals were right
    return heap.stats().young_collections > 0 ? 0 : 1;
}
