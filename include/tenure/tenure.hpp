#pragma once

#if __cplusplus < 202002L
#error "Tenure needs C++20: compile with -std=c++20"
#endif

#include <tenure/adaptors.hpp>
#include <tenure/algorithm.hpp>
#include <tenure/array.hpp>
#include <tenure/atomic_ref.hpp>
#include <tenure/attach.hpp>
#include <tenure/by_first.hpp>
#include <tenure/casts.hpp>
#include <tenure/deque.hpp>
#include <tenure/errors.hpp>
#include <tenure/external_memory.hpp>
#include <tenure/fiber.hpp>
#include <tenure/fields.hpp>
#include <tenure/finalizer.hpp>
#include <tenure/function.hpp>
#include <tenure/hash_map.hpp>
#include <tenure/hash_set.hpp>
#include <tenure/heap.hpp>
#include <tenure/identity.hpp>
#include <tenure/immortal.hpp>
#include <tenure/interior_ref.hpp>
#include <tenure/join.hpp>
#include <tenure/leaks.hpp>
#include <tenure/make.hpp>
#include <tenure/map.hpp>
#include <tenure/optional.hpp>
#include <tenure/options.hpp>
#include <tenure/pin.hpp>
#include <tenure/real_time.hpp>
#include <tenure/ref.hpp>
#include <tenure/reference.hpp>
#include <tenure/root.hpp>
#include <tenure/root_name.hpp>
#include <tenure/scanned.hpp>
#include <tenure/scope.hpp>
#include <tenure/set.hpp>
#include <tenure/stats.hpp>
#include <tenure/string.hpp>
#include <tenure/synchronized.hpp>
#include <tenure/to_shared.hpp>
#include <tenure/value.hpp>
#include <tenure/variant.hpp>
#include <tenure/vector.hpp>
#include <tenure/weak_map.hpp>
#include <tenure/weak_root.hpp>
