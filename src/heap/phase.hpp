#pragma once

namespace tenure::detail {

/// Places in a concurrent cycle at which a test can hold it, while the program goes on.
enum class Phase {
    // ZGC and C4. The held thread has the young lock, so that no young cycle can start, at every
    // young point and at old_marking_ended, old_relocation_selected and old_relocation_flipped.
    young_marking_announced, ///< no thread has flipped yet
    young_marking_started,   ///< the stacks are known, and nothing has been traced
    young_marking_drained,
    young_marking_ended, ///< no cell has been cleared yet
    young_relocation_selected,
    young_relocation_flipped, ///< no copying yet: a load settles its target in place
    young_relocation_started, ///< mutators may copy, and the collector has not begun
    old_marking_started,
    old_marking_drained,
    old_marking_ended,
    old_relocation_selected,
    old_relocation_flipped,
    old_relocation_started,

    // G1 and CMS. Each is reached just before the work that it names, with no lock held.
    root_region_scan, ///< G1
    concurrent_mark,
    preclean,           ///< CMS
    abortable_preclean, ///< CMS
    remark,
    sweep,
    cleanup, ///< G1
    rebuild, ///< G1
    reset,   ///< CMS
};

} // namespace tenure::detail
