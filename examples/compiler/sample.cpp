#include "sample.hpp"

#include "../twins/inputs.hpp"

#include <vector>

namespace compiler {
namespace {

constexpr std::string_view helpers = R"(
fn twice(action, start) { action(action(start)) }
fn sum_below(limit, term) { if limit < 1 { 0 } else { term(limit - 1) + sum_below(limit - 1, term) } }
)";

class SampleWriter {
public:
    std::string program(int functions) {
        text_ = helpers;
        for (int index = 0; index < functions; ++index) {
            function(index);
        }
        // Each function is run once. They call each other as a binary tree, to keep the stack low.
        for (int index = functions; index <= 2 * functions; ++index) {
            write("fn compute_", std::to_string(index), "(width, height) { width }\n");
        }
        write("fn main() { \"checksum \" + compute_0(3, 4) }\n");
        return text_;
    }

private:
    void function(int index) {
        write("fn compute_", std::to_string(index), "(width, height) {\n");
        names_ = {"width", "height"};
        for (const char* name : {"margin", "scale", "offset_from_the_origin", "total"}) {
            write("    let ", name, " = (");
            expression(3);
            write(") % 97;\n");
            names_.emplace_back(name);
        }
        write("    (compute_", std::to_string(2 * index + 1), "(total, margin) * 31 + compute_",
              std::to_string(2 * index + 2),
              "(scale, offset_from_the_origin) + total) % 1000003\n}\n");
    }

    void expression(int depth) {
        if (depth == 0) {
            const auto choice =
                static_cast<std::size_t>(dice_.roll(2 * static_cast<int>(names_.size())));
            write(choice < names_.size() ? names_[choice] : std::to_string(dice_.roll(97)));
            return;
        }
        const auto part = [&](std::string_view before) {
            write(before);
            expression(dice_.roll(3) == 0 ? 0 : depth - 1);
        };
        switch (dice_.roll(10)) {
        case 0:
            part("if ");
            part(" < ");
            part(" { ");
            part(" } else { ");
            write(" }");
            break;
        case 1:
            part("twice(fn(step) { step + ");
            part(" }, ");
            write(")");
            break;
        case 2:
            part("sum_below(3, fn(item) { item * ");
            write(" }) % 97");
            break;
        case 3:
            part("if \"the label of the item \" + (");
            part(") == \"the label of the item 7\" { 0 } else { ");
            write(" }");
            break;
        case 4:
        case 5:
            part("(");
            part(" * ");
            write(" % 97)");
            break;
        default:
            part("(");
            part(dice_.roll(2) == 0 ? " + " : " - ");
            write(")");
        }
    }

    template <class... Texts>
    void write(const Texts&... texts) {
        (text_.append(texts), ...);
    }

    inputs::Dice dice_;
    std::vector<std::string> names_;
    std::string text_;
};

} // namespace

std::string sample_source(int functions) { return SampleWriter{}.program(functions); }

} // namespace compiler
