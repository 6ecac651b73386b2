#include "roots/native_roots.hpp"

#include "object/raw_word.hpp"
#include "os/valgrind.hpp"
#include "roots/back_pointers.hpp"

#include <string_view>

namespace tenure::detail {

namespace {

// It reads padding, and memory that unattached threads are writing.
template <class Visit>
__attribute__((no_sanitize("address", "thread"))) void read_native_words(Span memory, Span heap,
                                                                         const Visit& visit) {
    const valgrind::Muted muted;
    // Whole words, though a compressed Ref at either end may fill only half of one.
    for (Address at = align_down(memory.start, word_bytes); at < memory.end; at += word_bytes) {
        for_each_reading(*reinterpret_cast<const volatile Address*>(at), heap, [&](Address target) {
            visit(NativeRoots::Found{at, target});
        });
    }
}

/// Its tables take tens of megabytes, and remember addresses that the program has forgotten.
bool is_sanitizer_runtime(std::string_view file) {
    const std::string_view name = file.substr(file.rfind('/') + 1);
    return name.starts_with("libasan.so") || name.starts_with("libtsan.so") ||
           name.starts_with("libubsan.so");
}

bool is_free_block(const NativeBlocks& blocks, Address address) {
    return blocks.addresses().contains(address) && !blocks.is_in_use(address);
}

} // namespace

void NativeRoots::stop(Threads& threads) {
    ScannedMemory* const memory = ScannedMemory::get();
    if (memory == nullptr || !memory->scans_whole_program()) {
        threads.stop_all();
    } else if (threads.uses_signal()) {
        // The signal could otherwise stop a thread that has the loader's lock.
        os::with_loader_lock([&] {
            threads.stop_all();
            read_small_parts(*memory);
        });
    } else {
        // A thread that waited for that lock would never poll.
        threads.stop_all();
        os::with_loader_lock([&] { read_small_parts(*memory); });
    }
    memory_ = ScannedMemory::get();
    has_added_old_ = false;
}

void NativeRoots::read_small_parts(ScannedMemory& memory) {
    in_small_parts_.clear();
    segments_.clear();
    const auto read = [this](Span part) {
        read_native_words(part, heap_, [this](Found found) { in_small_parts_.push_back(found); });
    };
    const Span tracked = memory.global_writes.memory();
    os::for_each_writable_segment([&](os::Segment segment) {
        if (is_sanitizer_runtime(segment.file)) {
            return;
        }
        segments_.push_back(segment);
        if (segment.memory.contains(tracked.start)) {
            read({segment.memory.start, tracked.start});
            read({tracked.end, segment.memory.end});
        } else {
            read(segment.memory);
        }
    });
    memory.exceptions.for_each(read);
    memory.thread_locals.for_each(read);
}

bool NativeRoots::is_back_pointer(Found found) const {
    if (!regions_.span().contains(found.target)) {
        return false;
    }
    const RegionKind kind = regions_.kind_at(found.target);
    return kind != RegionKind::free && !is_movable(kind) &&
           BackPointers{memory_->blocks, regions_.span()}.is_one(found.at, found.target);
}

// An object that native memory points to stays in its region. So a page that points only to old
// objects stays so until it is written, or until note_compaction().
NativePages::Content NativeRoots::read_page(Span page, bool adds_old) {
    using enum NativePages::Content;
    if (is_free_block(memory_->blocks, page.start)) {
        return nothing;
    }
    const auto content_at = [this](Address address) {
        const RegionKind kind =
            regions_.span().contains(address) ? regions_.kind_at(address) : RegionKind::free;
        // A young collection may free a humongous object.
        return kind == RegionKind::free            ? nothing
               : is_old(kind) && is_walkable(kind) ? old_only
                                                   : young;
    };
    NativePages::Content most = nothing;
    std::array<Address, 128> targets;
    std::size_t count = 0;
    const auto flush = [&] {
        valgrind::make_defined({address_of(targets.data()), address_of(targets.data() + count)});
        found_.with_any([&](MappedVector<Address>& words) {
            words.append({targets.data(), std::exchange(count, 0)});
        });
    };
    read_native_words(page, heap_, [&](Found found) {
        if (is_back_pointer(found)) {
            return;
        }
        const auto content = std::max(content_at(found.target - 1), content_at(found.target));
        most = std::max(most, content);
        if (content == young || (content == old_only && adds_old)) {
            targets[count++] = found.target;
            if (count == targets.size()) {
                flush();
            }
        }
    });
    if (count != 0) {
        flush();
    }
    return most;
}

bool NativeRoots::move_found_to(StackWords& stacks) {
    bool any = false;
    found_.for_each([&](MappedVector<Address>& words) {
        any = any || !words.empty();
        stacks.add(words);
        words.reset();
    });
    return any;
}

void NativeRoots::add_young(StackWords& stacks, WorkerPool& workers) {
    if (memory_ == nullptr) {
        return;
    }
    for (const Found& found : in_small_parts_) {
        stacks.add({&found.target, 1});
    }
    const NativePages::Read read = [this](Span page) { return read_page(page, false); };
    memory_->blocks.find_stretches_in_use(stretches_);
    if (!stretches_.empty()) {
        block_pages_.read_due(memory_->block_writes, stretches_, workers, read);
    }
    if (const Span globals = memory_->global_writes.memory(); !globals.empty()) {
        global_pages_.read_due(memory_->global_writes, {&globals, 1}, workers, read);
    }
    move_found_to(stacks);
}

bool NativeRoots::add_old(StackWords& stacks, WorkerPool& workers) {
    if (memory_ == nullptr || std::exchange(has_added_old_, true)) {
        return false;
    }
    const NativePages::Read read = [this](Span page) { return read_page(page, true); };
    block_pages_.read_holding(workers, read);
    global_pages_.read_holding(workers, read);
    return move_found_to(stacks);
}

void NativeRoots::for_each_word(const Callback<void(Found)>& visit) const {
    if (memory_ == nullptr) {
        return;
    }
    std::ranges::for_each(in_small_parts_, visit);
    read_native_words(memory_->global_writes.memory(), heap_, visit);
    for (Span left = memory_->blocks.touched(); !left.empty();) {
        const Address block = left.bump(blocks::block_bytes);
        if (!is_free_block(memory_->blocks, block)) {
            read_native_words({block, left.start}, heap_, [&](Found found) {
                if (!is_back_pointer(found)) {
                    visit(found);
                }
            });
        }
    }
}

} // namespace tenure::detail
