#include "leaks/hprof_writer.hpp"

#include "os/output.hpp"

#include <bit>
#include <chrono>

namespace tenure::detail::hprof {

std::uint8_t type_code(FieldKind kind) {
    constexpr std::array<std::uint8_t, 7> codes{2, 8, 9, 10, 11, 6, 7};
    return codes[static_cast<std::size_t>(kind)];
}

Writer::Writer(int descriptor) : descriptor_{descriptor} {
    buffer_.reserve(buffer_bytes);
    put_text("JAVA PROFILE 1.0.2");
    put(0, 1);
    put(id_bytes, 4);
    put(std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds{1}, 8);
}

void Writer::begin(Record record, std::size_t bytes) {
    end_segment();
    put(static_cast<std::uint8_t>(record), 1);
    put(0, 4);
    put(bytes, 4);
}

// Small items share a segment, whose length is filled in before it leaves the buffer. A large one
// is a segment by itself. So nothing that was written is ever revisited.
void Writer::begin(Item item, std::size_t bytes) {
    const std::size_t size = 1 + bytes;
    if (!segment_open_ || buffer_.size() + size > buffer_bytes) {
        end_segment();
        flush();
        begin(Record::segment, size);
        segment_open_ = record_header_bytes + size <= buffer_bytes;
    }
    put(static_cast<std::uint8_t>(item), 1);
}

void Writer::begin_instance(Id id, Id class_id, std::size_t bytes) {
    begin(Item::instance, 2 * id_bytes + 8 + bytes);
    put_id(id);
    put(trace_serial, 4);
    put_id(class_id);
    put(bytes, 4);
}

std::size_t Writer::begin_references(Id id, Id class_id, std::size_t length) {
    length = std::min(length, max_array_bytes / id_bytes);
    begin(Item::reference_array, 2 * id_bytes + 8 + length * id_bytes);
    put_id(id);
    put(trace_serial, 4);
    put(length, 4);
    put_id(class_id);
    return length;
}

void Writer::put_numbers(Id id, FieldKind kind, Address first, std::size_t length) {
    const std::size_t each = bytes_of(kind);
    length = std::min(length, max_array_bytes / each);
    begin(Item::number_array, id_bytes + 9 + length * each);
    put_id(id);
    put(trace_serial, 4);
    put(length, 4);
    put(type_code(kind), 1);
    for (std::size_t i = 0; i < length && !has_failed(); ++i) {
        put_number_at(first + i * each, kind);
    }
}

void Writer::put_string(Id id, std::initializer_list<std::string_view> parts) {
    std::size_t bytes = id_bytes;
    for (const std::string_view part : parts) {
        bytes += part.size();
    }
    begin(Record::string, bytes);
    put_id(id);
    for (const std::string_view part : parts) {
        put_text(part);
    }
}

void Writer::put_root(Id id) {
    begin(Item::global_root, 2 * id_bytes);
    put_id(id);
    put_id(0);
}

void Writer::put(std::uint64_t value, std::size_t bytes) {
    if (buffer_.size() + bytes > buffer_bytes) {
        flush();
    }
    while (bytes-- > 0) {
        buffer_.push_back(static_cast<char>(value >> 8 * bytes));
    }
}

// A thread inside Blocking may have been writing plain data.
__attribute__((no_sanitize("thread"))) void Writer::put_number_at(Address address, FieldKind kind) {
    static_assert(std::endian::native == std::endian::little);
    for (std::size_t i = bytes_of(kind); i-- > 0;) {
        put(*reinterpret_cast<const volatile std::uint8_t*>(address + i), 1);
    }
}

void Writer::put_text(std::string_view text) {
    for (const char letter : text) {
        put(static_cast<std::uint8_t>(letter), 1);
    }
}

int Writer::finish() {
    begin(Record::end, 0);
    flush();
    return error_;
}

void Writer::end_segment() {
    if (std::exchange(segment_open_, false)) {
        const std::size_t bytes = buffer_.size() - record_header_bytes;
        for (std::size_t i = 0; i < 4; ++i) {
            buffer_[record_header_bytes - 1 - i] = static_cast<char>(bytes >> 8 * i);
        }
    }
}

void Writer::flush() {
    if (error_ == 0) {
        error_ = os::write_all(descriptor_, {buffer_.begin(), buffer_.size()});
    }
    buffer_.clear();
}

} // namespace tenure::detail::hprof
