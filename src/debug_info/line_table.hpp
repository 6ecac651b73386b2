#pragma once

#include "debug_info/unit.hpp"
#include "os/callback.hpp"

#include <string>

namespace tenure::detail::dwarf {

/// Says which line of which file each instruction of a unit came from. Its functions throw
/// Unreadable.
class LineTable {
public:
    struct Row {
        Span code;
        std::uint64_t file = 1;
        std::uint64_t line = 1;
    };

    explicit LineTable(const Unit& unit);

    /// Empty if there is no such file.
    [[nodiscard]] std::string file_name(std::uint64_t file) const;

    void for_each_row(Callback<void(const Row&)> visit) const;

private:
    struct Path {
        std::string_view name{};
        std::uint64_t directory = 0;
    };

    [[nodiscard]] std::vector<Path> read_described_paths(Cursor& header) const;
    void read_plain_paths(Cursor& header, std::string_view unit_directory);

    /// Runs an opcode from 1 to the first special one, and returns whether that ends a row.
    bool run_standard(std::uint8_t opcode, Cursor& program, Row& row) const;
    [[nodiscard]] std::uint64_t bytes_advanced_by(std::uint8_t special_opcode) const;

    Encoding encoding_;
    Cursor program_{{}};
    std::uint8_t instruction_bytes_ = 1;
    std::int8_t line_base_ = 0;
    std::uint8_t line_range_ = 1;
    std::uint8_t first_special_ = 1;
    std::string_view operand_counts_; ///< of the standard opcodes
    std::vector<Path> directories_;   ///< the first is where the compiler ran
    std::vector<Path> files_;
};

} // namespace tenure::detail::dwarf
