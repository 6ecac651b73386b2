#pragma once

#include "profile/amounts.hpp"

#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tenure::profile {

/// Decodes an allocation profile in pprof's profile.proto, of which nothing is trusted. Failures
/// throw std::runtime_error with words that complete "FILE ...".
class Pprof {
public:
    struct Line {
        std::string_view function;
        std::string_view file;
        std::uint64_t number = 0;
    };

    struct Location {
        std::vector<Line> lines;   ///< the innermost first; none if there were no symbols
        std::string_view module;   ///< the file of the program or library; may be empty
        std::uint64_t address = 0; ///< in that file, so the same in every run
    };

    struct Sample {
        std::vector<std::uint64_t> location_ids; ///< the innermost first
        std::string_view type;                   ///< may be empty
        Amounts amounts{};
    };

    /// All views are into `bytes`, which must outlive them.
    explicit Pprof(std::string_view bytes);

    void for_each_sample(const std::function<void(const Sample&)>& visit) const;
    [[nodiscard]] Location location(std::uint64_t id) const;

    /// The mean number of bytes between samples; 0 if the profile does not say.
    [[nodiscard]] std::uint64_t period() const { return period_; }

private:
    /// Messages refer to others that come later, so they are kept undecoded until all are known.
    using Messages = std::vector<std::string_view>;
    using MessagesById = std::unordered_map<std::uint64_t, std::string_view>;

    void find_measures(const Messages& sample_types);
    [[nodiscard]] std::string_view text(std::uint64_t index) const;
    [[nodiscard]] Line line(std::string_view message) const;
    [[nodiscard]] Sample sample(std::string_view message) const;

    Messages samples_;
    Messages strings_;
    MessagesById mappings_;
    MessagesById locations_;
    MessagesById functions_;
    std::uint64_t period_ = 0;
    std::size_t column_count_ = 0;
    std::array<std::size_t, measure_count> columns_{}; ///< where a sample has each Measure
};

} // namespace tenure::profile
