#pragma once

#include "config/config.hpp"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace tenure::detail {

inline constexpr std::size_t kb = 1024;
inline constexpr std::size_t mb = 1024 * kb;
inline constexpr std::size_t gb = 1024 * mb;
inline constexpr std::size_t tb = 1024 * gb;

/// The value of a flag of any kind. Every range ends below 2^53, so whole numbers are exact.
using FlagValue = double;

enum class FlagKind { toggle, size, count, decimal, text };

/// The values that a flag takes, and the member of Config that holds them.
struct FlagField {
    FlagKind kind = FlagKind::toggle;
    FlagValue min = 0;
    FlagValue max = 1;
    void (*write)(Config&, FlagValue) = nullptr;
    std::optional<FlagValue> (*read)(const Config&) = nullptr;

    // For text. Each setting of such a flag is written, in order.
    /// Throws std::invalid_argument with words that complete "'-Xflag' ...".
    void (*write_text)(Config&, std::string_view) = nullptr;
    std::string (*read_text)(const Config&) = nullptr;
    std::string_view placeholder{};
};

struct Flag {
    /// What follows -XX:, or a whole spelling that starts with a dash, such as -Xmx.
    std::string_view name;
    /// For a shorthand, which has no field of its own: the flags that get its value.
    std::vector<std::string_view> stands_for{};
    FlagField field{};
    /// The collector that it chooses when switched on.
    std::optional<Collector> selects{};
    /// Set on one flag for each collector: the name that logs print.
    std::string_view collector_name{};
    /// Empty for all. Other collectors accept the flag and ignore it; one that never collects
    /// warns.
    std::vector<Collector> used_by{};
    /// Needed where Config's initial value does not tell.
    std::string_view default_text{};
    /// A value outside the range that asks for the default, as in HotSpot: 0 or -1.
    std::optional<FlagValue> as_default{};
    std::string_view meaning;

    [[nodiscard]] bool has_xx_prefix() const { return !name.starts_with('-'); }
    [[nodiscard]] bool sizes_whole_heap() const {
        return name == "MinHeapSize" || name == "InitialHeapSize" || name == "MaxHeapSize";
    }
};

/// One flag's value may not pass another's. The flag from the weaker source gives way, except that
/// only InitialHeapSize and MinHeapSize can raise MaxHeapSize.
struct FlagOrder {
    std::string_view lower;
    std::string_view upper;
    /// Above 1, `lower` must be strictly less, and a value that gives way leaves this ratio.
    unsigned ratio = 1;
    /// HotSpot starts with the two out of order, so even within one source `lower` is only cut.
    bool is_lenient = false;
};

/// Every flag, in the order of the reference page.
std::span<const Flag> flag_table();

/// Closed under transitivity, so that values that obey it pairwise leave room for the others.
std::span<const FlagOrder> flag_orders();

/// Null if there is none.
const Flag* find_flag(std::string_view name);

/// The flag that names `collector`. Throws OptionError for a value outside the enumeration.
const Flag& flag_of(Collector collector);

/// The flag itself, or the first that it stands for.
const Flag& target_of(const Flag& flag);

/// That flag's field.
const FlagField& field_of(const Flag& flag);

} // namespace tenure::detail
