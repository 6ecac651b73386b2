// The exported twins of the inline paths. It is compiled on its own, so that this comes first.
#define TENURE_C_INLINE inline __attribute__((used))

#include <tenure/c/objects.h>
#include <tenure/detail/allocation.hpp>

using tenure::detail::ThreadBlock;

static_assert(offsetof(tenure_block, top) == offsetof(ThreadBlock, top) &&
              offsetof(tenure_block, limit) == offsetof(ThreadBlock, limit) &&
              offsetof(tenure_block, load_bad) == offsetof(ThreadBlock, load_bad) &&
              offsetof(tenure_block, store_bad) == offsetof(ThreadBlock, store_bad) &&
              offsetof(tenure_block, good) == offsetof(ThreadBlock, good) &&
              offsetof(tenure_block, busy) == offsetof(ThreadBlock, busy));
static_assert(TENURE_PRESENT_BIT == tenure::detail::present_bit &&
              TENURE_HEADER_BYTES == tenure::detail::header_bytes &&
              TENURE_COLOUR_BITS == tenure::detail::colour_bits &&
              TENURE_MAX_INLINE_BYTES == tenure::detail::max_inline_bytes);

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
                                .integer_mask = tenure::detail::immediate_bit,
                                .present_mask = TENURE_PRESENT_BIT,
                                .colour_bits = TENURE_COLOUR_BITS};
    return &abi;
}
