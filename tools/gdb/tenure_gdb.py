"""Teaches gdb to show and follow Tenure's references. Load it with `source`.

It only reads memory: a barrier that ran in a stopped program could wait for another thread.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gdb  # type: ignore
import gdb.xmethod  # type: ignore

COLOUR_BITS = 16
ARMED_MASK = (1 << 64) - 1
COMPRESSED_SPAN = 16 << 30
HANDLES = ("Ref", "AtomicRef", "InteriorRef", "Root")

# Offsets in tenure::detail::ThreadBlock, a type that Clang leaves out of the debug information.
LOAD_BAD_OFFSET = 16
BASE_OFFSET = 48


def class_of(type_: Any) -> str:
    """The name within namespace tenure, without template arguments. Empty for any other type."""
    found = re.fullmatch(r"tenure::(\w+)(<.*>)?", type_.strip_typedefs().tag or "")
    return found[1] if found else ""


def thread_field(offset: int) -> int | None:
    """From the selected thread's block. None if gdb cannot read thread-local storage."""
    try:
        address = f"(unsigned long) &tenure_thread_block + {offset}"
        return int(gdb.parse_and_eval(f"*(unsigned long *) ({address})"))
    except gdb.error:
        return None


def doubt_about(word: int) -> str:
    """The load barrier's test, with which a word may name a place that its object has left."""
    mask = thread_field(LOAD_BAD_OFFSET)
    if mask is None or mask == ARMED_MASK:
        return " <unchecked>"
    return " <may be stale>" if word & mask else ""


class Target(NamedTuple):
    pointer: Any
    doubt: str = ""


def decode(slot: Any, pointer_type: Any) -> Target:
    word = int(slot)
    if slot.type.sizeof == 8:
        address = word >> COLOUR_BITS
        doubt = doubt_about(word) if address else ""
    elif word <= 1:
        address, doubt = 0, ""
    else:
        base = thread_field(BASE_OFFSET)
        doubt = "" if base else " <unchecked>"
        address = (base or int(slot.address or 0) & -COMPRESSED_SPAN) + (word & ~1) * 4
    return Target(gdb.Value(address).cast(pointer_type), doubt)


def pointer_type_of(handle_type: Any) -> Any:
    return handle_type.strip_typedefs().template_argument(0).pointer()


def part_of(whole: Target, offset: Any) -> Target:
    if not whole.pointer:
        return whole
    return Target(gdb.Value(int(whole.pointer) + int(offset)).cast(whole.pointer.type), whole.doubt)


def target_of(handle: Any) -> Target:
    pointer_type = pointer_type_of(handle.type)
    if class_of(handle.type) == "InteriorRef":
        return part_of(decode(handle["object_"]["word_"], pointer_type), handle["offset_"])
    if class_of(handle.type) != "Root":
        return decode(handle["word_"], pointer_type)
    if not handle["slot_"]:
        return Target(gdb.Value(0).cast(pointer_type))
    # The word comes first in a RootSlot, a type that the debug information may lack.
    words = handle["slot_"].cast(gdb.lookup_type("unsigned long").pointer())
    return part_of(decode(words.dereference(), pointer_type), handle["offset_"])


def first_element(array: Any) -> Any:
    return (array + 1).cast(pointer_type_of(array.type.target()))


def elements(first: Any, count: int) -> Iterator[tuple[str, Any]]:
    return ((f"[{index}]", first[index]) for index in range(count))


class HandlePrinter:
    # Objects form cycles, so one is shown only if no other is being shown.
    inside_target = False

    def __init__(self, handle: Any) -> None:
        self.handle = handle

    def to_string(self) -> str:
        pointer, doubt = target_of(self.handle)
        if not pointer:
            return "null"
        text = f"({pointer.type}) {int(pointer):#x}{doubt}"
        type_ = pointer.type.target().strip_typedefs()
        nested = HandlePrinter.inside_target
        if type_.code == gdb.TYPE_CODE_VOID or (nested and class_of(type_) != "String"):
            return text
        HandlePrinter.inside_target = True
        try:
            target = pointer.dereference()
            return f"{text} -> {target.cast(target.dynamic_type)}"
        except gdb.error:
            return f"{text} <unreadable>"
        finally:
            HandlePrinter.inside_target = nested


class ValuePrinter:
    def __init__(self, value: Any) -> None:
        self.slot = value["word_"]

    def to_string(self) -> str:
        word = int(self.slot)
        if word & 1:
            return f"integer {(word >> 1) - (word & 1 << 63)}"
        pointer, doubt = decode(self.slot, gdb.lookup_type("void").pointer())
        return f"(void *) {int(pointer):#x}{doubt}" if pointer else "null"


class ArrayPrinter:
    def __init__(self, array: Any) -> None:
        self.address = array.address
        self.size = int(array["size_"])

    def display_hint(self) -> str:
        return "array"

    def to_string(self) -> str:
        return f"Array of {self.size}"

    def children(self) -> Iterator[tuple[str, Any]]:
        if self.address is not None:
            yield from elements(first_element(self.address), self.size)


class VectorPrinter:
    def __init__(self, vector: Any) -> None:
        self.storage = target_of(vector["storage_"])
        self.size = int(vector["size_"])

    def display_hint(self) -> str:
        return "array"

    def to_string(self) -> str:
        return f"Vector of {self.size}{self.storage.doubt}"

    def children(self) -> Iterator[tuple[str, Any]]:
        return elements(first_element(self.storage.pointer), self.size)


class StringPrinter:
    def __init__(self, string: Any) -> None:
        self.bytes = target_of(string["bytes_"])

    def to_string(self) -> str:
        array, doubt = self.bytes
        if not array:
            return "<not constructed>"
        size = max(int(array["size_"]) - 1, 0)
        # The size of a String that is stale, or not yet constructed, can be anything.
        shown = min(size, gdb.parameter("print elements") or 1 << 20)
        data = bytes(gdb.selected_inferior().read_memory(first_element(array), shown)
                     if shown else b"")
        # gdb hides the last NUL of an array.
        text = gdb.Value(data + b"\0", gdb.lookup_type("char").array(shown))
        return f"{text}{'...' if shown < size else ''}{doubt}"


PRINTERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(HANDLES, HandlePrinter),
    "Value": ValuePrinter,
    "Array": ArrayPrinter,
    "Vector": VectorPrinter,
    "String": StringPrinter,
}


def printer_for(value: Any) -> object:
    printer = PRINTERS.get(class_of(value.type))
    return printer(value) if printer else None


class Follower:
    """Stands in for a handle's get(), -> or *, which are inlined and so cannot be called."""

    def __init__(self, pointer_type: Any, dereferences: bool) -> None:
        self.result_type = pointer_type.target() if dereferences else pointer_type
        self.dereferences = dereferences

    def get_arg_types(self) -> None:
        return None

    def get_result_type(self, _this: Any) -> Any:
        return self.result_type

    def __call__(self, this: Any) -> Any:
        pointer, doubt = target_of(this.dereference())
        if doubt:
            gdb.write(f"warning: following {int(pointer):#x}{doubt}\n", gdb.STDERR)
        return pointer.dereference() if self.dereferences else pointer


class FollowerMatcher:
    name = "tenure"
    enabled = True
    methods = None

    def match(self, class_type: Any, method: str) -> Follower | None:
        if class_of(class_type) in HANDLES and method in ("get", "operator->", "operator*"):
            return Follower(pointer_type_of(class_type), method == "operator*")
        return None


gdb.pretty_printers.insert(0, printer_for)
gdb.xmethod.register_xmethod_matcher(None, FollowerMatcher(), replace=True)
