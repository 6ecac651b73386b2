#include "spaces/region_map.hpp"

#include "os/machine.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <sys/auxv.h>
#include <system_error>

namespace tenure::detail {
namespace {

/// Remembered sets number the heap's cards in 32 bits.
constexpr std::size_t largest_range = std::size_t{512} << 32;

/// Where in its cage a heap should start. Any half of a word on a stack may be taken for a narrow
/// word. Numbers just above 2^31 are the rarest, unless the loader has put the program's code, its
/// stack or its data at such an address: then dozens of pointers would pin the first objects.
std::size_t best_offset_in_cage() {
    const std::unique_ptr<char, decltype(&std::free)> block{static_cast<char*>(std::malloc(1)),
                                                            std::free};
    const std::array crowded{getauxval(AT_PHDR), getauxval(AT_BASE), address_of(block.get()),
                             address_of(__builtin_frame_address(0))};
    constexpr std::size_t step = 256 * mib;
    // Each address rules out one offset at most.
    std::size_t offset = cage_bytes / 2 + 64 * mib;
    while (std::ranges::any_of(crowded, [&](Address address) {
        return static_cast<NarrowWord>(address - (offset - step / 2) / 4) < step / 4;
    })) {
        offset += step;
    }
    return offset;
}

os::Mapping reserve_range(const Config& config, std::size_t bytes) {
    const std::size_t alignment = std::max(config.region_bytes, os::huge_page_bytes);
    if constexpr (!compressed_refs) {
        return {align_down(bytes, config.region_bytes), "the heap", {alignment}};
    }
    bytes = std::clamp(cage_bytes / 16 * 15, config.max_heap_bytes, bytes);
    const std::size_t offset =
        align_down(std::min(best_offset_in_cage(), cage_bytes - bytes), alignment);
    return {align_down(bytes, config.region_bytes), "the heap", {cage_bytes, offset}};
}

// Humongous objects may need twice their size in regions. Regions that are nearly empty, of fixed
// objects and of pinned ones, may each have covered the whole of -Xmx once. Where address space is
// scarce the heap makes do with room for the first.
os::Mapping reserve_heap(const Config& config) {
    const std::size_t least = 2 * config.max_heap_bytes;
    const std::size_t ample =
        std::min({2 * least, largest_range, os::spare_address_space().value_or(SIZE_MAX) / 8});
    if (ample > least) {
        try {
            return reserve_range(config, ample);
        } catch (const std::system_error&) {
            return reserve_range(config, least);
        }
    }
    return reserve_range(config, least);
}

} // namespace

RegionMap::RegionMap(const Config& config)
    : shift_{static_cast<unsigned>(std::countr_zero(config.region_bytes))},
      mapping_{reserve_heap(config)}, span_{mapping_.span()}, regions_(span_.size() >> shift_),
      kinds_(regions_.size()) {
    for (std::size_t index = 0; index < count(); ++index) {
        regions_[index].span = span_of(index, index + 1);
    }
}

} // namespace tenure::detail
