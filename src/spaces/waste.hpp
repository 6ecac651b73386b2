#pragma once

#include "spaces/space.hpp"

#include <initializer_list>

// *Waste* is memory that is charged against -Xmx but holds no object, and that moving objects
// cannot win back: the holes between fixed or pinned objects, and the rest of a humongous object's
// last region. Releasing its pages makes them free bytes, which any space can use.
//
// That costs system calls, huge pages and, if a hole is used again, page faults. So it is put off
// until one of the three occasions below. The caller of each keeps collections out, so that no
// region is freed meanwhile, and passes only spaces whose holes are current. Mutators may run.

namespace tenure::detail {

using SpaceList = std::initializer_list<Space*>;

/// After a collection. If the heap is three quarters taken, it releases the waste of sparse regions
/// in `spaces`. It releases the ends of humongous runs then too, or when they add up to much,
/// but in that case only for as long as `floor_bytes` stay committed.
void release_waste_if_due(Regions& regions, SpaceList spaces, std::size_t floor_bytes);

/// For a program that is unlikely to need its memory soon. Releases the waste of sparse regions,
/// for as long as `floor_bytes` stay committed.
void release_idle_waste(Regions& regions, SpaceList spaces, std::size_t floor_bytes);

/// Before an allocation is refused: releases every page that it can.
void release_all_waste(Regions& regions, SpaceList spaces);

} // namespace tenure::detail
