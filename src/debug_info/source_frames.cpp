#include "debug_info/source_frames.hpp"

#include "debug_info/line_table.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace tenure::detail {
namespace {

/// Calls `visit(element)` for each element of an ordered container whose key is in `range`.
template <class Ordered, class Visit>
void for_each_key_in(Ordered& ordered, Span range, Visit visit) {
    if (range.start < range.end) {
        std::for_each(ordered.lower_bound(range.start), ordered.lower_bound(range.end), visit);
    }
}

/// Looks addresses up in one file's DWARF.
class DwarfSearch {
public:
    DwarfSearch(const os::ElfFile& file, SourceFrames& wanted) : sections_{file}, wanted_{wanted} {}

    void run() {
        // What cannot be read costs only its own lines, and those of later units if it is a header.
        ignoring_damage([&] {
            for (std::uint64_t at = 0; at < sections_.info.size();
                 at = units_.back().end_offset()) {
                units_.emplace_back(sections_, at);
            }
        });
        for (dwarf::Unit& unit : units_) {
            ignoring_damage([&] { search(unit); });
        }
    }

private:
    template <class Work>
    static void ignoring_damage(Work work) {
        try {
            work();
        } catch (const dwarf::Unreadable&) {
            return;
        }
    }

    void search(dwarf::Unit& unit) {
        // Several units may describe one copy of an inline function. The first is used.
        SourceFrames found;
        for (const Span range : unit.ranges_of(unit.root())) {
            for_each_key_in(wanted_, range, [&](const auto& place) {
                if (place.second.empty()) {
                    found[place.first].resize(1);
                }
            });
        }
        // Lines without the inlined calls would put a header's line in the function that uses it.
        if (found.empty() || !unit.root().line_table || unit.root().split_file) {
            return;
        }
        const dwarf::LineTable lines{unit};
        unit.for_each_entry([&](const dwarf::Entry& entry) {
            if (entry.tag == dwarf::Tag::inlined_subroutine) {
                add_inlined_call(unit, entry, lines, found);
            }
        });
        lines.for_each_row([&](const dwarf::LineTable::Row& row) {
            for_each_key_in(found, row.code, [&](auto& place) {
                place.second.back().file = lines.file_name(row.file);
                place.second.back().line = row.line;
            });
        });
        for (auto& [address, frames] : found) {
            wanted_[address] = std::move(frames);
        }
    }

    void add_inlined_call(const dwarf::Unit& unit, const dwarf::Entry& call,
                          const dwarf::LineTable& lines, SourceFrames& found) {
        std::set<Address> seen; // an entry's ranges may overlap
        for (const Span range : unit.ranges_of(call)) {
            for_each_key_in(found, range, [&](auto& place) {
                if (seen.insert(place.first).second) {
                    SourceFrame& caller = place.second.back();
                    caller.file = lines.file_name(call.call_file.number);
                    caller.line = call.call_line.number;
                    place.second.push_back({.function = std::string{name_at(call.origin)}});
                }
            });
        }
    }

    /// The mangled name of the function that `reference` leads to, or else its plain one.
    std::string_view name_at(dwarf::Value reference) {
        constexpr int most_steps = 8;
        std::string_view plain;
        for (int step = 0; step < most_steps && reference.kind == dwarf::Value::Kind::reference;
             ++step) {
            const auto unit =
                std::partition_point(units_.begin(), units_.end(), [&](const dwarf::Unit& other) {
                    return other.end_offset() <= reference.number;
                });
            if (unit == units_.end()) {
                break;
            }
            const dwarf::Entry entry = unit->entry_at(reference.number);
            if (entry.linkage_name) {
                return unit->encoding().text_of(entry.linkage_name);
            }
            plain = plain.empty() ? unit->encoding().text_of(entry.name) : plain;
            reference = entry.origin;
        }
        return plain;
    }

    const dwarf::Sections sections_;
    SourceFrames& wanted_;
    std::deque<dwarf::Unit> units_;
};

} // namespace

void find_source_frames(const os::ElfFile& file, SourceFrames& wanted) {
    DwarfSearch{file, wanted}.run();
    // The symbol tables name the function itself: they also have the full names of local ones.
    file.for_each_symbol(STT_FUNC, [&](Span extent, const char* name) {
        for_each_key_in(wanted, extent, [&](auto& place) {
            place.second.resize(std::max<std::size_t>(place.second.size(), 1));
            if (std::string& function = place.second.front().function; function.empty()) {
                function = name;
            }
        });
        return true;
    });
}

} // namespace tenure::detail
