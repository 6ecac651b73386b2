#include "scopes/route.hpp"

#include "os/fatal.hpp"

namespace tenure::detail {

const char* text_of(Route route) {
    switch (route) {
    case Route::field:
        return "a field of an object outside the scope";
    case Route::result:
        return "the result";
    case Route::local:
        return "a local variable of a caller";
    case Route::exception:
        return "an exception";
    case Route::root:
        return "a Root";
    case Route::pin:
        return "a Pin that is on no stack";
    case Route::outside_heap:
        return "a Ref outside the heap";
    case Route::soft_reference:
        return "a soft reference";
    case Route::weak_map:
        return "a WeakMap's value";
    case Route::reference_queue:
        return "a ReferenceQueue";
    case Route::finalizer:
        return "a finalizer";
    case Route::interning:
        return "interning";
    case Route::capture_list:
        return "a Function's list of older captures";
    case Route::left_behind:
        return "being large or pinned, or a collection during the scope";
    case Route::other_thread:
        return "another thread, which read a Root or a weak reference";
    case Route::outgrown:
        return "outgrowing MaxScopeSize";
    case Route::scanned_memory:
        return "scanned native memory";
    case Route::other_stack:
        return "a switch of stacks or attachments";
    }
    return "";
}

void refuse_escape(Object object, Route route) {
    fatal("an object of type %.400s escaped from a scope that refuses escapes, through %s",
          object.layout().info->name.c_str(), text_of(route));
}

} // namespace tenure::detail
