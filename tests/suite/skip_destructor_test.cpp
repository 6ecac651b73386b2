#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <memory>

namespace tenure::test::skipping {

std::atomic<int> destroyed{0};

struct Expression {
    virtual ~Expression() { ++destroyed; }
    [[nodiscard]] virtual long value() const = 0;
    using Fields = tenure::Fields<Expression>;
};

struct Unary : Expression {
    Ref<Expression> operand;
    using Fields = Expression::Fields::extend<Unary, &Unary::operand>;
};

struct Successor final : Unary {
    [[nodiscard]] long value() const override { return operand ? operand->value() + 1 : 0; }
    using Fields = Unary::Fields::extend<Successor>;
};

struct Constant : Expression {
    [[nodiscard]] long value() const override { return 0; }
};

struct Call : Constant {
    Vector<Ref<Expression>> arguments;
    int line = 0;
    using Fields = tenure::Fields<Call, &Call::arguments>::with_bases<Constant>;
};

struct NamedCall : Call {
    std::string name;
    using Fields = Call::Fields::extend<NamedCall>;
};

struct Owner : Constant {
    std::unique_ptr<int> owned;
    using Fields = Constant::Fields::extend<Owner>;
};

struct Logged : Constant {
    using Fields = Constant::Fields::extend<Logged>;
};

struct LoggedToo : Logged {
    using Fields = Logged::Fields::extend<LoggedToo>;
};

struct Insistent : Constant {
    std::string name;
    using Fields = Constant::Fields::extend<Insistent>;
};

} // namespace tenure::test::skipping

template <>
inline constexpr bool tenure::skip_destructor<tenure::test::skipping::Expression> = true;
template <>
inline constexpr bool tenure::skip_destructor<tenure::test::skipping::Logged> = false;
template <>
inline constexpr bool tenure::skip_destructor<tenure::test::skipping::Insistent> = true;

namespace tenure::test::skipping {

using detail::moves, detail::owes_destructor;

static_assert(moves<Successor> && moves<Constant> && moves<Call>);
static_assert(!owes_destructor<Call> && !owes_destructor<Array<Call>>);
static_assert(owes_destructor<NamedCall> && !moves<NamedCall> && owes_destructor<Owner>);
static_assert(owes_destructor<Logged> && owes_destructor<LoggedToo>);
static_assert(!owes_destructor<Insistent> && !moves<Insistent>);

TENURE_SUITE(SkipDestructor);

TEST_P(SkipDestructor, RunsOnlyTheDestructorsThatCouldMatter) {
    destroyed = 0;
    {
        Heap heap{flags()};
        Root<Expression> chain;
        for (int i = 0; i <= 100; ++i) {
            auto* const next = make<Successor>();
            next->operand = chain;
            chain = next;
            make<Call>()->arguments.push_back(next);
        }
        make<NamedCall>()->name.assign(100, 'x');
        make<LoggedToo>();
        churn(heap, Stacks::ignore);
        EXPECT_EQ(chain->value(), 100);
    }
    EXPECT_EQ(destroyed, 2);
}

} // namespace tenure::test::skipping
