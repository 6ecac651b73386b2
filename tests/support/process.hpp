#pragma once

#include <cstddef>
#include <string>

// What the kernel says about this process.

namespace tenure::test {

bool is_resident(const void* address);
std::size_t resident_bytes();
/// The most since reset_peak().
std::size_t peak_resident_bytes();
void reset_peak();
std::size_t address_space_bytes();
std::size_t thread_count();
std::size_t mapping_count();
std::size_t descriptor_count();

/// On a busy machine a woken thread may wait long for a processor, and miss further wake-ups.
void let_other_threads_fall_asleep();

/// Returns once the thread with this id from gettid() is asleep in the kernel.
void wait_until_asleep(int thread);

/// How often the other threads of this process have gone to sleep.
long waits_of_other_threads();

/// The VmFlags line of /proc/self/smaps for the mapping that holds `address`.
std::string mapping_flags(const void* address);

} // namespace tenure::test
