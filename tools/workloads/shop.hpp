#pragma once

#include "workloads/memory_model.hpp"
#include "workloads/random.hpp"

#include <bit>
#include <utility>

namespace workloads {

/// The server of the cache workload: a chained hash table of shopping carts. It must be a local
/// variable. With 8-byte Refs a request allocates 4 kB on average.
template <class M>
class Shop {
public:
    /// With 8-byte Refs: a bucket, the Cart, its array, and 16 Items with their descriptions.
    static constexpr std::uint64_t bytes_per_cart = 8 + 32 + 144 + 16 * (32 + 80);

    Shop(unsigned carts, std::uint64_t seed)
        : random_{seed}, carts_{carts}, bucket_mask_{std::bit_ceil(carts) - 1},
          buckets_{M::template make_array<Field<M, Cart>>(std::bit_ceil(carts))} {
        for (unsigned id = 0; id < carts; ++id) {
            auto cart = make_cart(id);
            Field<M, Cart>& first = bucket(id);
            cart->next = std::move(first);
            first = std::move(cart);
        }
    }

    /// Renders a random cart, which one request in ten replaces first. Returns a digest.
    std::uint64_t serve_request() {
        const unsigned id = random_.below(carts_);
        Field<M, Cart>* link = &bucket(id);
        while ((*link)->id != id) {
            link = &(*link)->next;
        }
        if (random_.below(10) == 0) {
            auto cart = make_cart(id);
            cart->next = std::move((*link)->next);
            *link = std::move(cart);
        }
        return digest(borrow(render(borrow(*link))));
    }

private:
    static constexpr unsigned items_per_cart = 16;
    static constexpr unsigned description_words = 8;
    static constexpr unsigned line_words = 24;

    struct Item {
        Item(Local<M, Words<M>> text, std::uint64_t code)
            : description{std::move(text)}, product{code}, price{static_cast<std::uint32_t>(
                                                               code & 0xffffU)},
              quantity{static_cast<std::uint32_t>(code >> 61U) + 1} {}

        Field<M, Words<M>> description;
        std::uint64_t product;
        std::uint32_t price, quantity;
        using Fields = FieldList<M, Item, &Item::description>;
    };

    using Items = Array<M, Field<M, Item>>;

    struct Cart {
        Cart(Local<M, Items> content, std::uint64_t key) : items{std::move(content)}, id{key} {}

        Field<M, Cart> next{};
        Field<M, Items> items;
        std::uint64_t id;
        using Fields = FieldList<M, Cart, &Cart::next, &Cart::items>;
    };

    /// One line of a response, which dies with its request.
    struct Line {
        Line(Local<M, Line> rest, Local<M, Words<M>> words, std::uint64_t total)
            : next{std::move(rest)}, text{std::move(words)}, amount{total} {}

        Field<M, Line> next;
        Field<M, Words<M>> text;
        std::uint64_t amount;
        using Fields = FieldList<M, Line, &Line::next, &Line::text>;
    };

    Field<M, Cart>& bucket(unsigned id) { return M::elements(buckets_)[mix(id) & bucket_mask_]; }

    Local<M, Cart> make_cart(unsigned id) {
        auto items = M::template make_array<Field<M, Item>>(items_per_cart);
        for (unsigned i = 0; i < items_per_cart; ++i) {
            const std::uint64_t code = random_.next();
            M::elements(items)[i] =
                M::template make<Item>(make_words<M>(description_words, code), code);
        }
        return M::template make<Cart>(std::move(items), id);
    }

    static Local<M, Line> render(const Cart* cart) {
        const Field<M, Item>* const items = M::elements(cart->items);
        Local<M, Line> response{};
        for (unsigned i = 0; i < items_per_cart; ++i) {
            const Item* const item = borrow(items[i]);
            const std::uint64_t first_word =
                item->product + sum_of(M::elements(item->description), description_words);
            response =
                M::template make<Line>(std::move(response), make_words<M>(line_words, first_word),
                                       std::uint64_t{item->price} * item->quantity);
        }
        return response;
    }

    static std::uint64_t digest(const Line* line) {
        std::uint64_t sum = 0;
        for (; line != nullptr; line = borrow(line->next)) {
            sum += line->amount + sum_of(M::elements(line->text), line_words);
        }
        return sum;
    }

    Random random_;
    unsigned carts_;
    unsigned bucket_mask_;
    Local<M, Array<M, Field<M, Cart>>> buckets_;
};

} // namespace workloads
