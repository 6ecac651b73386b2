"""Each limit is where clox has it, and each error has clox's words."""

import unittest
from collections.abc import Callable

from interpreter import COMPILE_ERROR, RUNTIME_ERROR, Outcome, run


def repeated(pattern: str, count: int, separator: str = " ") -> str:
    return separator.join(pattern.replace("#", str(index)) for index in range(count))


def code_of(size: int) -> str:
    """A block that compiles to this many bytes."""
    return "{" + "!nil;" * (size % 2) + "nil;" * (size // 2 - size % 2) + "}"


class Limits(unittest.TestCase):
    def check(self, source_for: Callable[[int], str], most: int, error: str) -> None:
        self.assertEqual(run(source_for(most) + " print nil;"), Outcome(0, ["nil"], []))
        self.assertEqual(run(source_for(most + 1)),
                         Outcome(COMPILE_ERROR, [], [f"[line 1] Error at {error}"]))

    def test_constants_are_not_reused(self) -> None:
        self.check(lambda count: "7;" * count, 256, "'7': Too many constants in one chunk.")

    def test_locals(self) -> None:
        self.check(lambda count: f"fun f() {{ {repeated('var v#;', count)} }} f();",
                   255, "'v255': Too many local variables in function.")

    def test_upvalues(self) -> None:
        def source(count: int) -> str:
            return (f"fun f() {{ {repeated('var a#;', 200)} fun g() {{ {repeated('var b#;', 99)}"
                    f" fun h() {{ {repeated('a#;', 200)} {repeated('b#;', count - 200)} }}"
                    " h(); } g(); } f();")
        self.check(source, 256, "'b56': Too many closure variables in function.")

    def test_parameters(self) -> None:
        self.check(lambda count: f"fun f({repeated('p#', count, ',')}) {{}}",
                   255, "'p255': Can't have more than 255 parameters.")

    def test_arguments(self) -> None:
        callee = f"fun f({repeated('p#', 255, ',')}) {{}}"
        self.check(lambda count: f"{callee} f({repeated('nil', count, ',')});",
                   255, "'nil': Can't have more than 255 arguments.")

    def test_loop_size(self) -> None:
        self.check(lambda size: f"while (false) {code_of(size)}",
                   65535 - 8, "'}': Loop body too large.")

    def test_jump_size(self) -> None:
        self.check(lambda size: f"if (false) {code_of(size)}",
                   65535 - 4, "'}': Too much code to jump over.")

    def test_call_depth(self) -> None:
        dive = "fun dive(n) { if (n > 1) dive(n - 1); }\n"
        self.assertEqual(run(dive + "dive(63);"), Outcome(0, [], []))
        trace = ["Stack overflow.", *["[line 1] in dive()"] * 63, "[line 2] in script"]
        self.assertEqual(run(dive + "dive(64);"), Outcome(RUNTIME_ERROR, [], trace))

    def test_deep_nesting_does_not_overflow_the_c_stack(self) -> None:
        for opener in ("(", "{", "-", "fun f() {", "if (nil) ", "nil.x("):
            with self.subTest(opener):
                outcome = run(opener * 100_000)
                self.assertEqual(outcome.status, COMPILE_ERROR)
                self.assertRegex(outcome.errors[0], "Too much nesting|Too many constants")

    def test_huge_frames_do_not_overflow_the_c_stack(self) -> None:
        calls = ("f(" + "nil," * 250) * 200 + "nil" + ")" * 200
        outcome = run(f"fun f() {{ f(); {calls}; }} f();")
        self.assertEqual((outcome.status, outcome.errors[0]), (RUNTIME_ERROR, "Stack overflow."))


class RuntimeErrors(unittest.TestCase):
    def test_messages(self) -> None:
        for source, message in {
            "-nil;": "Operand must be a number.",
            "1 < true;": "Operands must be numbers.",
            '"a" * 2;': "Operands must be numbers.",
            '"a" + 1;': "Operands must be two numbers or two strings.",
            "true + false;": "Operands must be two numbers or two strings.",
            "ghost;": "Undefined variable 'ghost'.",
            "ghost = 1;": "Undefined variable 'ghost'.",
            '"text"();': "Can only call functions and classes.",
            "fun f(a) {} f();": "Expected 1 arguments but got 0.",
            "class A {} A(1, 2);": "Expected 0 arguments but got 2.",
            "class A {} A.x;": "Only instances have properties.",
            "nil.x = 1;": "Only instances have fields.",
            "1.x();": "Only instances have methods.",
            "class A {} A().x;": "Undefined property 'x'.",
            "class A {} A().x();": "Undefined property 'x'.",
            "class A < clock {}": "Superclass must be a class.",
        }.items():
            with self.subTest(source):
                self.assertEqual(run(source),
                                 Outcome(RUNTIME_ERROR, [], [message, "[line 1] in script"]))
