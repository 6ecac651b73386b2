#pragma once

#include "object/layout.hpp"
#include "references/type_unloader.hpp"

#include <tenure/c/types.h>

namespace tenure::detail {

/// A type from tenure_define_type(). The program sees its tenure_type.
class DefinedType final : public tenure_type, public LoadedType {
public:
    /// Lays the fields out, and writes their offsets unless `offsets` is null. Throws
    /// std::invalid_argument with what is wrong with `spec`.
    DefinedType(const tenure_type_spec& spec, std::size_t* offsets);

    [[nodiscard]] Layout layout() const;
    [[nodiscard]] bool derives_from(const tenure_type* type) const;

private:
    void check(const tenure_type_spec& spec) const;
    std::size_t place(std::size_t size);

    TypeInfo info_;
    std::shared_ptr<const DefinedType> parent_;
    std::size_t ancestors_ = 0;
    std::size_t field_count_ = 0;
    std::size_t end_ = 0;    ///< of the last field
    std::vector<Span> gaps_; ///< between the fields
};

} // namespace tenure::detail
