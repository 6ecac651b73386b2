#pragma once

#include <tenure/c/heap.h>
#include <tenure/heap.hpp>

struct tenure_heap : tenure::Heap {
    using Heap::Heap;
};
