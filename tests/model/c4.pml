/* C4's checkpoints, barriers and pinning. README.md says what is modelled. */

#ifndef OPERATIONS
#define OPERATIONS 3 /* loads, stores and allocations, of both mutators together */
#endif

#include "heap.pml"
#include "mutator.pml"
#include "collector.pml"
