"""Writing allocation profiles in pprof's format."""

from collections.abc import Sequence

MEASURES = ("alloc_objects", "alloc_space", "inuse_objects", "inuse_space")
LOAD_ADDRESS = 0x7F0000000000

# An address in a library without symbols, or "function file:line", with " < " before each function
# that it is inlined in.
Location = int | str


def varint(number: int) -> bytes:
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(*values: int | bytes) -> bytes:
    """Its fields are numbered from 1."""
    return b"".join(field(number, value) for number, value in enumerate(values, 1))


class Profile:
    def __init__(self, measures: Sequence[str] = MEASURES, load_address: int = LOAD_ADDRESS):
        self.strings = {"": 0}
        self.ids: dict[Location, int] = {}
        self.function_count = 0
        self.load_address = load_address
        self.fields = [field(1, message(self.text(name), self.text("count"))) for name in measures]
        self.fields += [field(12, 512 << 10), field(3, message(
            1, load_address, load_address + 2**20, 0x1000, self.text("/usr/lib/libbare.so")))]

    def text(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def line(self, words: str) -> bytes:
        name, place = words.rsplit(" ", 1)
        file, line = place.split(":")
        self.function_count += 1
        self.fields.append(field(5, message(self.function_count, self.text(name), 0,
                                            self.text(f"/src/{file}"))))
        return field(4, message(self.function_count, int(line)))

    def id_of(self, location: Location) -> int:
        if location not in self.ids:
            self.ids[location] = len(self.ids) + 1
            if isinstance(location, int):
                rest = field(2, 1) + field(3, self.load_address + location)
            else:
                rest = b"".join(map(self.line, location.split(" < ")))
            self.fields.append(field(4, field(1, self.ids[location]) + rest))
        return self.ids[location]

    def add(self, type_name: str, stack: Sequence[Location], *values: int) -> "Profile":
        """The innermost location is first. Their ids are packed, and the values are not."""
        ids = b"".join(varint(self.id_of(location)) for location in stack)
        self.fields.append(field(2, field(1, ids) + b"".join(field(2, value) for value in values)
                                 + field(3, message(self.text("type"), self.text(type_name)))))
        return self

    def __bytes__(self) -> bytes:
        strings = (field(6, text.encode(errors="surrogateescape")) for text in self.strings)
        return b"".join([*self.fields, *strings])
