#pragma once

#include "object/fields.hpp"
#include "os/mapped_vector.hpp"

#include <initializer_list>

namespace tenure::detail::hprof {

using Id = std::uint64_t;
inline constexpr std::size_t id_bytes = sizeof(Id);

/// The one stack trace, which is empty.
inline constexpr std::uint32_t trace_serial = 1;

enum class Record : std::uint8_t {
    string = 0x01,
    load_class = 0x02,
    stack_trace = 0x05,
    segment = 0x1C,
    end = 0x2C,
};

/// What a segment is made of.
enum class Item : std::uint8_t {
    global_root = 0x01,
    class_root = 0x05,
    class_dump = 0x20,
    instance = 0x21,
    reference_array = 0x22,
    number_array = 0x23,
};

std::uint8_t type_code(FieldKind kind);

/// Streams big-endian records through one buffer. After a failure it drops what it is given.
class Writer {
public:
    /// Writes the file's header.
    explicit Writer(int descriptor);

    /// The caller then puts exactly `bytes`.
    void begin(Record record, std::size_t bytes);
    void begin(Item item, std::size_t bytes);

    // These begin an item, up to its values. Readers take lengths as signed 32-bit numbers, so an
    // array is cut off below 2 GB: the length that is returned counts.
    void begin_instance(Id id, Id class_id, std::size_t bytes);
    std::size_t begin_references(Id id, Id class_id, std::size_t length);

    void put_numbers(Id id, FieldKind kind, Address first, std::size_t length);
    void put_string(Id id, std::initializer_list<std::string_view> parts);
    void put_root(Id id);

    void put(std::uint64_t value, std::size_t bytes);
    void put_id(Id id) { put(id, id_bytes); }
    void put_number_at(Address address, FieldKind kind);

    /// Returns 0, or the errno of the first failure.
    [[nodiscard]] int finish();
    [[nodiscard]] bool has_failed() const { return error_ != 0; }

private:
    static constexpr std::size_t buffer_bytes = 256 * kib;
    static constexpr std::size_t record_header_bytes = 9;
    static constexpr std::size_t max_array_bytes = (std::size_t{1} << 31) - kib;

    void put_text(std::string_view text);
    void end_segment();
    void flush();

    const int descriptor_;
    int error_ = 0;
    MappedVector<char> buffer_;
    /// The buffer starts with a segment that is still growing, and holds all of it.
    bool segment_open_ = false;
};

} // namespace tenure::detail::hprof
