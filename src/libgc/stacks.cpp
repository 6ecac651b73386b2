#include "libgc/stacks.hpp"

#include "os/own_stack.hpp"

#include <csignal>

namespace tenure::detail::libgc {

namespace {

/// No fiber's stack is taken to be larger.
constexpr std::size_t largest_declared_stack = 1024 * mib;
constexpr std::size_t largest_undeclared_stack = 8 * mib;

/// The part above `top` of a stack that the program has switched to without saying so.
Span undeclared_stack(Address top, const ArenaView& arena, const StaticRoots& roots) {
    if (const Place object = arena.locate(top)) {
        return {top, object.extent().end};
    }
    if (const Span root = roots.added_around(top); !root.empty()) {
        return {top, root.end};
    }
    Address end = align_up(top, os::page_bytes());
    while (end - top < largest_undeclared_stack && os::is_readable(end)) {
        end += os::page_bytes();
    }
    return {top, end};
}

} // namespace

StackView StackView::of_caller(Address top, bool may_be_in_handler) {
    StackView view{.top = top, .own = os::own_stack(top), .alternate{}};
    if (view.own.contains(top) && !may_be_in_handler) {
        return view;
    }
    if (stack_t signals{}; sigaltstack(nullptr, &signals) == 0) {
        const Span stack{address_of(signals.ss_sp), address_of(signals.ss_sp) + signals.ss_size};
        view.alternate = stack.contains(top) ? stack : Span{};
    }
    if (!view.own.contains(top) || !view.alternate.empty()) {
        view.own = os::own_stack(0); // nothing tells how much of it is in use
    }
    return view;
}

std::size_t shade_stack(const StackView& view, Address bottom, const ArenaView& arena,
                        const StaticRoots& roots, Marker& marker) {
    std::size_t bytes = 0;
    const auto shade = [&](Span words) {
        marker.shade_words(words, Reach::anywhere);
        bytes += words.size();
    };
    const bool has_own_bottom = view.own.contains(bottom - 1);
    const Span own{view.own.start, has_own_bottom ? bottom : view.own.end};
    if (!view.alternate.empty()) {
        shade({view.top, view.alternate.end});
        shade(own);
    } else if (view.own.contains(view.top)) {
        shade({view.top, view.top < own.end ? own.end : view.own.end});
    } else if (!has_own_bottom && bottom - view.top <= largest_declared_stack) {
        shade({view.top, bottom});
    } else {
        shade(undeclared_stack(view.top, arena, roots));
        shade(own);
    }
    marker.shade(view.top, Reach::anywhere); // a fiber's stack may be an object
    return bytes;
}

} // namespace tenure::detail::libgc
