#include "scopes/stretches.hpp"

namespace tenure::detail {

bool Stretches::try_extend(Stretch& stretch, Span span, Depth depth) {
    // The first escape from a stretch labels all of it.
    constexpr std::size_t longest_bytes = 128 * kib;
    if (stretch.span.end != span.start || stretch.span.size() + span.size() > longest_bytes) {
        return false;
    }
    if (stretch.first_label == Stretch::uniform) {
        if (stretch.depth != depth) {
            return false;
        }
    } else if (label_of(stretch, span.start) == labels_.end()) {
        labels_.append(span.size() / word_bytes, depth);
    } else {
        return false;
    }
    stretch.span.end = span.end;
    return true;
}

void Stretches::add(Span span, Depth depth) {
    if (span.empty()) {
        return;
    }
    bytes_ += depth == unused_depth ? 0 : span.size();
    const auto index = static_cast<std::size_t>(first_after(span.start) - stretches_.begin());
    if (index == 0 || !try_extend(stretches_[index - 1], span, depth)) {
        stretches_.push_back({});
        std::copy_backward(stretches_.begin() + index, stretches_.end() - 1, stretches_.end());
        stretches_[index] = {.span = span, .depth = depth};
    }
}

void Stretches::relabel(Stretch& stretch, Span part, Depth depth) {
    if (stretch.first_label == Stretch::uniform) {
        if (part.size() == stretch.span.size()) {
            stretch.depth = depth;
            return;
        }
        stretch.first_label = labels_.size();
        labels_.append(stretch.span.size() / word_bytes, stretch.depth);
    }
    std::fill_n(label_of(stretch, part.start), part.size() / word_bytes, depth);
}

Address Stretches::end_of_run(const Stretch& stretch, Address start) const {
    if (stretch.first_label == Stretch::uniform) {
        return stretch.span.end;
    }
    const Depth* const first = label_of(stretch, start);
    const Depth* const end = label_of(stretch, stretch.span.end);
    const Depth* label = first;
    // Eight at a time, since most runs are long.
    const std::uint64_t same = *first * (~std::uint64_t{0} / 255);
    while (end - label >= 8 && std::memcmp(label, &same, sizeof same) == 0) {
        label += 8;
    }
    label = std::find_if(label, end, [&](Depth depth) { return depth != *first; });
    return start + static_cast<std::size_t>(label - first) * word_bytes;
}

void Stretches::clear() {
    stretches_.clear();
    labels_.clear();
    bytes_ = 0;
}

} // namespace tenure::detail
