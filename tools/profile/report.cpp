#include "profile/report.hpp"

#include "profile/flame_graph.hpp"
#include "profile/page_template.hpp"
#include "profile/summary.hpp"

namespace tenure::profile {

void report_on(const std::string& path, const std::string& base, const std::string& page_path) {
    if (!page_path.empty()) {
        report::check_page_path(page_path, {path, base});
    }
    Allocations sums;
    add_profile(path, Side::current, sums);
    if (!base.empty()) {
        add_profile(base, Side::base, sums);
    }
    report::Page page = summary_of(sums);
    page.subtitle = report::printable(base.empty() ? path : "from " + base + " to " + path);
    // First, because a reader that closes the pipe early ends this process.
    if (!page_path.empty()) {
        const std::string end = std::string{page_before_graph} +
                                report::embeddable(flame_graph_json(sums)) +
                                std::string{page_after_graph};
        report::write_page(page, page_path, page_before_summary, end);
    }
    report::print_page(page);
}

} // namespace tenure::profile
