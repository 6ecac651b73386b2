// The exported twins of the inline paths. It is compiled on its own, so that this comes first.
#define TENURE_C_INLINE inline __attribute__((used))

#include "object/header.hpp"

#include <tenure/c/objects.h>
#include <tenure/detail/allocation.hpp>

using tenure::detail::ThreadBlock;

// C cannot include the C++ headers, so these keep the two sets of inline paths from drifting apart.
#define TENURE_ASSERT_SAME_FIELD(name)                                                             \
    static_assert(offsetof(tenure_block, name) == offsetof(ThreadBlock, name) &&                   \
                  std::is_same_v<decltype(tenure_block::name), decltype(ThreadBlock::name)>)
TENURE_ASSERT_SAME_FIELD(top);
TENURE_ASSERT_SAME_FIELD(limit);
TENURE_ASSERT_SAME_FIELD(load_bad);
TENURE_ASSERT_SAME_FIELD(store_bad);
TENURE_ASSERT_SAME_FIELD(good);
TENURE_ASSERT_SAME_FIELD(busy);

static_assert(TENURE_PRESENT_BIT == tenure::detail::present_bit);
static_assert(TENURE_INTEGER_BIT == tenure::detail::immediate_bit);
static_assert(TENURE_COLOUR_BITS == tenure::detail::colour_bits);
static_assert(TENURE_HEADER_BYTES == tenure::detail::header_bytes);
static_assert(TENURE_MAX_INLINE_BYTES == tenure::detail::max_inline_bytes);
static_assert(TENURE_PREFETCH_BYTES == tenure::detail::eden_prefetch_bytes);
static_assert(TENURE_TYPE_MASK == (std::uint64_t{1} << tenure::detail::Header::hash_shift) -
                                      (std::uint64_t{1} << tenure::detail::Header::type_shift));
static_assert(sizeof(tenure_slot) == sizeof(tenure::Value));
static_assert(std::alignment_of_v<tenure_slot> == alignof(tenure::Value));

// tools/gdb/tenure_gdb.py reads these without debug information.
static_assert(offsetof(ThreadBlock, load_bad) == 16 && offsetof(ThreadBlock, base) == 48);

const tenure_abi* tenure_get_abi() {
    static const tenure_abi abi{.block_offset =
                                    reinterpret_cast<char*>(&tenure::detail::thread_block) -
                                    static_cast<char*>(__builtin_thread_pointer()),
                                .top_offset = offsetof(ThreadBlock, top),
                                .limit_offset = offsetof(ThreadBlock, limit),
                                .load_bad_offset = offsetof(ThreadBlock, load_bad),
                                .store_bad_offset = offsetof(ThreadBlock, store_bad),
                                .good_offset = offsetof(ThreadBlock, good),
                                .busy_offset = offsetof(ThreadBlock, busy),
                                .header_bytes = TENURE_HEADER_BYTES,
                                .max_inline_bytes = TENURE_MAX_INLINE_BYTES,
                                .type_mask = TENURE_TYPE_MASK,
                                .integer_mask = TENURE_INTEGER_BIT,
                                .present_mask = TENURE_PRESENT_BIT,
                                .colour_bits = TENURE_COLOUR_BITS};
    return &abi;
}
