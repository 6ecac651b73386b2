"""The page that w3m renders: a reference manual in one file, with prose, lists and tables."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

SECTIONS = 5500

_SYLLABLES = "al be con de ex fi gra hu in jo ka lo mem nu or pre qui ro sta tu".split()


def _words(random: Random, count: int) -> str:
    return " ".join("".join(random.choices(_SYLLABLES, k=random.randint(1, 4)))
                    for _ in range(count))


def _link(random: Random) -> str:
    return f'<a href="#section{random.randrange(SECTIONS)}">{_words(random, 2)}</a>'


def _section(random: Random, number: int) -> Iterator[str]:
    yield f'<h2 id="section{number}">{number}. {_words(random, 3)}</h2>'
    for _ in range(2):
        yield (f"<p>{_words(random, 25)} <b>{_words(random, 2)}</b> &amp; {_link(random)} "
               f"<code>{_words(random, 1)}()</code> {_words(random, 20)}.</p>")
    yield "<ul>"
    for _ in range(3):
        yield f"<li>{_link(random)}: {_words(random, 8)}</li>"
    yield '</ul><table border="1"><tr><th>Name</th><th>Default</th><th>Meaning</th></tr>'
    for _ in range(random.randint(2, 6)):
        yield (f"<tr><td>{_link(random)}</td><td>{random.randrange(4096)}</td>"
               f"<td>{_words(random, 12)}</td></tr>")
    yield "</table>"


def write_manual(path: Path) -> None:
    random = Random(1)
    with path.open("w") as page:
        page.write("<html><head><title>Manual</title></head><body>\n")
        for number in range(SECTIONS):
            page.writelines(line + "\n" for line in _section(random, number))
        page.write("</body></html>\n")
