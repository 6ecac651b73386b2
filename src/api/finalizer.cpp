#include "barriers/cells.hpp"
#include "os/output.hpp"
#include "runtime/heap_services.hpp"
#include "spaces/sanitizer.hpp"

#include <tenure/detail/stack_pin.hpp>
#include <tenure/finalizer.hpp>

namespace tenure::detail {
namespace {

class RegisteredFinalizer final : public FinalizerAction {
public:
    explicit RegisteredFinalizer(std::unique_ptr<Finalizer> finalizer)
        : finalizer_{std::move(finalizer)} {}

    void run(Cell& cell) noexcept override {
        try {
            (*finalizer_)(read_cell(cell.key));
        } catch (const std::exception& error) {
            warn(error.what());
        } catch (...) {
            warn("not a std::exception");
        }
    }

private:
    static void warn(const char* what) { os::warn(std::string{"a finalizer threw: "} + what); }

    std::unique_ptr<Finalizer> finalizer_;
};

} // namespace

void add_finalizer(const void* object, std::unique_ptr<Finalizer> finalizer) {
    const StackPin pin{object};
    require_managed(object, "an object with a finalizer");
    HeapServices::admit_finalizable(running_thread("registered a finalizer"), sizeof(Cell));
    std::unique_ptr<FinalizerAction> action =
        std::make_unique<RegisteredFinalizer>(std::move(finalizer));
    sanitizer::expect_unreachable(action.get());
    make_cell({.kind = Cell::Kind::finalizer, .extra = address_of(action.get()), .key = object});
    static_cast<void>(action.release()); // the cell owns it
}

} // namespace tenure::detail
