#include "debug_info/line_table.hpp"

#include "debug_info/range_lists.hpp"

#include <filesystem>

namespace tenure::detail::dwarf {
namespace {

enum class LineOpcode : std::uint8_t {
    extended,
    copy,
    advance_pc,
    advance_line,
    set_file,
    const_add_pc = 8,
    fixed_advance_pc,
};

enum class ExtendedLineOpcode : std::uint8_t { end_sequence = 1, set_address };

enum class PathField : std::uint64_t { path = 1, directory_index };

} // namespace

LineTable::LineTable(const Unit& unit) : encoding_{unit.encoding()} {
    program_ = Cursor{encoding_.sections->line, unit.root().line_table.number}.record(
        encoding_.offset_bytes);
    encoding_.version = program_.fixed(2);
    program_.take(encoding_.version >= 5 ? 2 : 0); // the sizes of an address and of a segment
    Cursor header{program_.take(program_.fixed(encoding_.offset_bytes))};
    instruction_bytes_ = header.byte();
    header.take(encoding_.version >= 4 ? 2 : 1); // operations in an instruction; default_is_stmt
    line_base_ = static_cast<std::int8_t>(header.byte());
    line_range_ = header.byte();
    first_special_ = header.byte();
    if (line_range_ == 0 || first_special_ == 0) {
        throw Unreadable{};
    }
    operand_counts_ = header.take(first_special_ - 1U);
    if (encoding_.version >= 5) {
        directories_ = read_described_paths(header);
        files_ = read_described_paths(header);
    } else {
        read_plain_paths(header, unit.encoding().text_of(unit.root().directory));
    }
}

std::vector<LineTable::Path> LineTable::read_described_paths(Cursor& header) const {
    std::vector<std::pair<PathField, std::uint64_t>> fields(header.byte());
    for (auto& [field, form] : fields) {
        field = PathField{header.unsigned_number()};
        form = header.unsigned_number();
    }
    std::vector<Path> paths;
    for (std::uint64_t count = header.unsigned_number(); count != 0; --count) {
        const char* const start = header.position();
        Path& path = paths.emplace_back();
        for (const auto& [field, form] : fields) {
            const Value value = encoding_.read(header, form);
            if (field == PathField::path) {
                path.name = encoding_.text_of(value);
            } else if (field == PathField::directory_index) {
                path.directory = value.number;
            }
        }
        if (header.position() == start) {
            throw Unreadable{}; // nothing else would bound a damaged count
        }
    }
    return paths;
}

// Before version 5, both lists are numbered from 1.
void LineTable::read_plain_paths(Cursor& header, std::string_view unit_directory) {
    directories_.push_back({unit_directory});
    for (std::string_view name = header.text(); !name.empty(); name = header.text()) {
        directories_.push_back({name});
    }
    files_.emplace_back();
    for (std::string_view name = header.text(); !name.empty(); name = header.text()) {
        files_.push_back({name, header.unsigned_number()});
        header.unsigned_number(); // its time
        header.unsigned_number(); // its size
    }
}

std::string LineTable::file_name(std::uint64_t file) const {
    if (file >= files_.size() || files_[file].name.empty() ||
        files_[file].directory >= directories_.size()) {
        return {};
    }
    const auto [name, directory] = files_[file];
    // An absolute part replaces those before it.
    std::filesystem::path path = directories_[0].name;
    if (directory != 0) {
        path /= directories_[directory].name;
    }
    return (path / name).lexically_normal();
}

std::uint64_t LineTable::bytes_advanced_by(std::uint8_t special_opcode) const {
    return std::uint64_t{instruction_bytes_} *
           static_cast<unsigned>((special_opcode - first_special_) / line_range_);
}

bool LineTable::run_standard(std::uint8_t opcode, Cursor& program, Row& row) const {
    switch (LineOpcode{opcode}) {
    case LineOpcode::copy:
        return true;
    case LineOpcode::advance_pc:
        row.code.start += instruction_bytes_ * program.unsigned_number();
        break;
    case LineOpcode::advance_line:
        row.line += static_cast<std::uint64_t>(program.signed_number());
        break;
    case LineOpcode::set_file:
        row.file = program.unsigned_number();
        break;
    case LineOpcode::const_add_pc:
        row.code.start += bytes_advanced_by(UINT8_MAX);
        break;
    case LineOpcode::fixed_advance_pc:
        row.code.start += program.fixed(2);
        break;
    default:
        for (auto left = static_cast<std::uint8_t>(operand_counts_[opcode - 1U]); left != 0;
             --left) {
            program.unsigned_number();
        }
    }
    return false;
}

// The program gives each row's start. Its end is the start of the next in the same sequence.
void LineTable::for_each_row(Callback<void(const Row&)> visit) const {
    Row row;
    Row previous;
    bool is_linked = false;
    const auto end_row = [&] {
        if (is_linked && previous.code.start != 0 && previous.code.start < row.code.start) {
            previous.code.end = row.code.start;
            visit(previous);
        }
        previous = row;
    };
    for (Cursor program = program_; !program.at_end();) {
        const std::uint8_t opcode = program.byte();
        if (opcode >= first_special_) {
            row.code.start += bytes_advanced_by(opcode);
            row.line +=
                static_cast<std::uint64_t>(line_base_ + (opcode - first_special_) % line_range_);
            end_row();
        } else if (LineOpcode{opcode} != LineOpcode::extended) {
            if (run_standard(opcode, program, row)) {
                end_row();
            }
        } else {
            Cursor operands{program.take(program.unsigned_number())};
            const ExtendedLineOpcode extended{operands.byte()};
            if (extended == ExtendedLineOpcode::end_sequence) {
                end_row();
                row = previous = {};
            } else if (extended == ExtendedLineOpcode::set_address) {
                row.code.start = operands.fixed(word_bytes);
                is_linked = !is_dropped(row.code.start);
            }
        }
    }
}

} // namespace tenure::detail::dwarf
