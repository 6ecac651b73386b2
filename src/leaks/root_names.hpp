#pragma once

#include "os/mapped_vector.hpp"
#include "threads/patient_mutex.hpp"

#include <tenure/root_name.hpp>

namespace tenure::detail {

/// The names that slots have at one moment, from the process's RootNames.
class RootNames {
public:
    /// Guards the list. A stopped thread may hold it, so it is taken before a pause.
    static constinit inline PatientMutex lock;

    /// The caller holds `lock`, for as long as it uses the names.
    RootNames();

    /// Empty if it has none.
    [[nodiscard]] std::string_view of(const RootSlot* slot) const;

private:
    friend class tenure::RootName;

    struct Named {
        Address slot;
        std::string_view name;
    };

    static constinit inline RootName* first = nullptr;

    MappedVector<Named> named_;
};

} // namespace tenure::detail
