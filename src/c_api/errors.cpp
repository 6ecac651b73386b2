#include "c_api/errors.hpp"

#include <tenure/errors.hpp>

#include <string>

namespace tenure::detail {
namespace {

struct Failure {
    tenure_status status = TENURE_OK;
    std::string message;
    const char* text = "";
};

thread_local Failure latest_failure;

tenure_status note(tenure_status status, const char* message) noexcept {
    latest_failure.status = status;
    try {
        latest_failure.text = latest_failure.message.assign(message).c_str();
    } catch (const std::bad_alloc&) {
        latest_failure.text = "tenure: out of memory";
    }
    return status;
}

} // namespace

tenure_status note_failure() noexcept {
    try {
        throw;
    } catch (const std::bad_alloc& error) {
        return note(TENURE_OUT_OF_MEMORY, error.what());
    } catch (const std::logic_error& error) {
        return note(TENURE_BAD_ARGUMENT, error.what());
    } catch (const HeapCorrupt& error) {
        return note(TENURE_HEAP_CORRUPT, error.what());
    } catch (const std::exception& error) {
        return note(TENURE_SYSTEM_ERROR, error.what());
    }
}

void require_given(const void* pointer, const char* role) {
    if (pointer == nullptr) {
        throw std::invalid_argument{std::string{"tenure: "} + role + " is NULL"};
    }
}

} // namespace tenure::detail

tenure_status tenure_error_status() { return tenure::detail::latest_failure.status; }

const char* tenure_error() { return tenure::detail::latest_failure.text; }
