#include "support/any_flags.hpp"

#include <algorithm>
#include <vector>

namespace tenure::test {

std::string any_flags(std::size_t heap_bytes, const Chooser& choose) {
    const auto share = [&](std::size_t sixths) {
        constexpr std::size_t most_bytes = 6 << 20;
        return std::to_string(std::min(heap_bytes, most_bytes) / 1024 * sixths / 6) + "k";
    };
    const std::vector<std::vector<std::string>> groups{
        {"-Xms1m", "-Xms" + share(5)},
        {"-Xmn256k", "-Xmn" + share(3), "-XX:NewSize=" + share(1), "-XX:NewRatio=1",
         "-XX:NewRatio=12"},
        {"-XX:SurvivorRatio=1", "-XX:SurvivorRatio=100", "-XX:InitialSurvivorRatio=3"},
        {"-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=1", "-XX:MaxTenuringThreshold=16"},
        {"-XX:ParallelGCThreads=1", "-XX:ParallelGCThreads=5"},
        {"-XX:-UseParallelOldGC", "-XX:-UseAdaptiveSizePolicy", "-XX:MaxGCPauseMillis=1"},
        {"-XX:MinHeapFreeRatio=0 -XX:MaxHeapFreeRatio=0", "-XX:MaxHeapFreeRatio=100"},
        {"-XX:-UseTLAB", "-XX:TLABSize=2k", "-XX:TLABSize=128k"},
        {"-XX:+AlwaysPreTouch", "-XX:-UseTransparentHugePages"},
        {"-XX:+DisableExplicitGC", "-XX:+ScavengeBeforeFullGC", "-XX:-UseGCOverheadLimit"},
        {"-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC", "-Xcheck:refs"},
        {"-XX:GCStressInterval=1009"},
        {"-XX:+ExplicitGCInvokesConcurrent"},
        {"-XX:-ParallelRefProcEnabled", "-XX:SoftRefLRUPolicyMSPerMB=0",
         "-XX:+UseStringDeduplication"},
        {"-XX:InitiatingHeapOccupancyPercent=0 -XX:CMSInitiatingOccupancyFraction=0"},
        {"-XX:G1HeapWastePercent=0", "-XX:G1MixedGCCountTarget=1", "-XX:G1HeapRegionSize=256k"},
        {"-XX:ConcGCThreads=3", "-XX:-UseParNewGC", "-XX:+CMSScavengeBeforeRemark"},
        {"-XX:ZFragmentationLimit=0 -XX:CMSMaxAbortablePrecleanTime=0", "-XX:ZUncommitDelay=0",
         "-XX:ZAllocationSpikeTolerance=20"},
        {"-XX:GCTimeRatio=0", "-XX:GCTimeRatio=999", "-XX:SoftMaxHeapSize=" + share(4)},
        {"-XX:G1NewSizePercent=60", "-XX:G1MaxNewSizePercent=1", "-XX:MinHeapSize=1m"},
        {"-XX:TargetSurvivorRatio=0", "-XX:TargetSurvivorRatio=100", "-XX:-G1UseAdaptiveIHOP"},
        {"-XX:G1MixedGCLiveThresholdPercent=100", "-XX:G1PeriodicGCInterval=5"},
    };
    std::string flags = "-Xmx" + std::to_string(heap_bytes / 1024) + "k";
    for (const auto& group : groups) {
        if (const std::size_t choice = choose(2 * group.size()); choice >= group.size()) {
            flags += " " + group[choice - group.size()];
        }
    }
    return flags;
}

} // namespace tenure::test
