#include "events/activity.hpp"

namespace tenure::detail {

std::string_view text_of(Activity activity) {
    switch (activity) {
    case Activity::none:
    case Activity::region_taken:
    case Activity::region_freed:
        break;
    case Activity::pause_young:
        return "Pause Young";
    case Activity::pause_young_normal:
        return "Pause Young (Normal)";
    case Activity::pause_young_mixed:
        return "Pause Young (Mixed)";
    case Activity::pause_young_concurrent_start:
        return "Pause Young (Concurrent Start)";
    case Activity::pause_full:
        return "Pause Full";
    case Activity::pause_initial_mark:
        return "Pause Initial Mark";
    case Activity::pause_remark:
        return "Pause Remark";
    case Activity::pause_cleanup:
        return "Pause Cleanup";
    case Activity::pause_mark_start:
        return "Pause Mark Start";
    case Activity::pause_mark_start_major:
        return "Pause Mark Start (Major)";
    case Activity::pause_mark_end:
        return "Pause Mark End";
    case Activity::pause_relocate_start:
        return "Pause Relocate Start";
    case Activity::sweeping_cycle:
        return "Concurrent Cycle";
    case Activity::marking_cycle:
        return "Concurrent Mark Cycle";
    case Activity::minor_collection:
        return "Minor Collection";
    case Activity::major_collection:
        return "Major Collection";
    case Activity::young_generation:
        return "Young Generation";
    case Activity::old_generation:
        return "Old Generation";
    case Activity::scan_root_regions:
        return "Concurrent Scan Root Regions";
    case Activity::mark:
        return "Concurrent Mark";
    case Activity::mark_continue:
        return "Concurrent Mark Continue";
    case Activity::preclean:
        return "Concurrent Preclean";
    case Activity::abortable_preclean:
        return "Concurrent Abortable Preclean";
    case Activity::sweep:
        return "Concurrent Sweep";
    case Activity::reset:
        return "Concurrent Reset";
    case Activity::scrub_regions:
        return "Concurrent Scrub Regions";
    case Activity::rebuild_remembered_sets:
        return "Concurrent Rebuild Remembered Sets";
    case Activity::process_non_strong:
        return "Concurrent Process Non-Strong";
    case Activity::select_relocation_set:
        return "Concurrent Select Relocation Set";
    case Activity::relocate:
        return "Concurrent Relocate";
    case Activity::allocation_assist:
        return "Allocation Assist";
    case Activity::allocation_pacing:
        return "Allocation Pacing";
    case Activity::finalizer_wait:
        return "Finalizer Wait";
    case Activity::external_memory_wait:
        return "External Memory Wait";
    case Activity::reference_wait:
        return "Reference Wait";
    case Activity::scopes:
        return "Scopes";
    case Activity::longest_checkpoint:
        return "Longest Checkpoint";
    case Activity::allocation_stall:
        return "Allocation Stall";
    case Activity::unloading:
        return "Unloading";
    }
    return {};
}

} // namespace tenure::detail
