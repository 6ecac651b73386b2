// Usage: write_dump FLAGS FILE. Dumps a heap with one of each shape, for CheckDump.java to read.

#include <tenure/tenure.hpp>

#include <pthread.h>
#include <thread>

using tenure::Array;
using tenure::make;
using tenure::make_array;
using tenure::Ref;

namespace app {

struct Leaf {
    long value = 0;
};

struct Link {
    Ref<Link> next;
    Ref<Leaf> leaf;
    using Fields = tenure::Fields<Link, &Link::next, &Link::leaf>;
};

struct Edge {
    long weight = 0;
    Ref<Leaf> target;
    using Fields = tenure::Fields<Edge, &Edge::target>;
};

struct Point {
    char x = 1, y = 2;
};

struct Wide {
    Ref<Leaf> slots[3000];
    using Fields = tenure::Fields<Wide, &Wide::slots>;
};

using Labels = tenure::WeakMap<Ref<Leaf>, Ref<Leaf>>;

template <class T>
struct Shop {
    Ref<Link> chain;
    long number = -42;
    Edge edges[2];
    tenure::Value value;
    char text[200] = "text";
    Ref<Array<T>> numbers;
    Ref<Array<Ref<Leaf>>> leaves;
    Ref<Array<Edge>> many_edges;
    Ref<Array<Point>> points;
    Ref<Wide> wide;
    Ref<tenure::Weak<Leaf>> weak, weak_only;
    Ref<tenure::Soft<Leaf>> soft;
    Ref<Labels> labels;
    using Fields = tenure::Fields<Shop, &Shop::chain, &Shop::edges, &Shop::value, &Shop::numbers,
                                  &Shop::leaves, &Shop::many_edges, &Shop::points, &Shop::wide,
                                  &Shop::weak, &Shop::weak_only, &Shop::soft, &Shop::labels>;
};

struct Local {};

} // namespace app

namespace {

using namespace app;

void stock(tenure::Root<Shop<double>>& shop) {
    shop = make<Shop<double>>();
    Leaf* const far = make<Leaf>(1);
    shop->chain = make<Link>(nullptr, far);
    for (int i = 1; i < 1000; ++i) {
        shop->chain = make<Link>(shop->chain, nullptr);
    }
    shop->edges[1].target = make<Leaf>(2);
    shop->value = shop->chain;
    shop->numbers = make_array<double>(100'000);
    (*shop->numbers)[99'999] = 1.5;
    shop->leaves = make_array<Ref<Leaf>>(3);
    (*shop->leaves)[2] = make<Leaf>(3);
    shop->many_edges = make_array<Edge>(4);
    (*shop->many_edges)[3] = {7, make<Leaf>(4)};
    shop->points = make_array<Point>(5);
    shop->wide = make<Wide>();
    shop->wide->slots[2999] = make<Leaf>(5);
    shop->weak = make<tenure::Weak<Leaf>>(far);
    shop->soft = make<tenure::Soft<Leaf>>(far);
    shop->labels = make<Labels>();
    (*shop->labels)[far] = make<Leaf>(6);
}

void add_garbage(const tenure::Root<Shop<double>>& shop) {
    shop->weak_only = make<tenure::Weak<Leaf>>(make<Leaf>(-1));
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        return 2;
    }
    pthread_setname_np(pthread_self(), "keeper");
    tenure::Heap heap{argv[1]};
    tenure::Root<Shop<double>> shop;
    const tenure::RootName name{shop, "shop"};
    // On a thread that then ends, so that no stale stack word is a nearer root.
    std::jthread{[&] {
        const tenure::Attach attach{heap};
        stock(shop);
        heap.collect(tenure::Stacks::ignore);
        add_garbage(shop);
    }}.join();
    const tenure::Pin pin{make<Local>()};
    heap.dump(argv[2]);
}
