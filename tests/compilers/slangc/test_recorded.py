"""Shaders in `recorded/`, each followed by what the real slangc answers for some targets.

`//= reflected -target metal` or `//= emitted -target spirv` starts an answer. To record them all
again, run this file with `tests` on PYTHONPATH.
"""

import re
from pathlib import Path

import pytest

from generated.harness import both, differences
from generated.oracles import slang, spirv
from generated.oracles.answer import Answer, Slot
from generated.slangc_answers import as_reflected, module_differences, named_only, path

FOLDER = Path(__file__).with_name("recorded")
TABLES = ("slots", "offsets", "strides", "locations")


def read(file):
    source, *answers = re.split(r"^//= ", file.read_text(), flags=re.MULTILINE)
    return source, [answer.partition("\n")[::2] for answer in answers]


CASES = [
    pytest.param(source, heading, rows, id=f"{file.stem} {heading}")
    for file in sorted(FOLDER.glob("*.slang"))
    for source, answers in [read(file)]
    for heading, rows in answers
]


def run(source, heading, ask):
    return both(f"slangc a.slang {heading.partition(' ')[2]}", {"a.slang": source}, ask)


def record(source, heading):
    def ask(arguments, folder):
        if heading.startswith("reflected"):
            return slang.ask(arguments[1:], folder)
        answer = Answer(True)
        spirv.fill(answer, *slang.emit([*arguments[1:], "-preserve-params"], folder))
        return answer

    _, answer = run(source, heading, ask)
    assert answer.accepted, answer.messages
    rows = ((table, *row) for table in TABLES for row in getattr(answer, table))
    return "".join(f"// {' '.join(map(str, row))}\n" for row in rows)


def parse(rows):
    answer = Answer(True)
    for line in rows.splitlines():
        _, table, *words = line.split()
        row = [None if word == "None" else int(word) if word.isdigit() else word for word in words]
        getattr(answer, table).append(Slot(*row) if table == "slots" else tuple(row))
    return answer


@pytest.mark.parametrize(("source", "heading", "rows"), CASES)
def test_layout_is_as_recorded(source, heading, rows):
    analysis, answer = run(source, heading, lambda *_: parse(rows))
    layout = analysis.layout
    assert rows
    assert layout.certain
    if heading.startswith("reflected"):
        assert not differences(as_reflected(layout), named_only(answer), name=path, complete=True)
    else:
        assert not list(module_differences(layout, answer))


@pytest.mark.compiler
@pytest.mark.parametrize(("source", "heading", "rows"), CASES)
def test_recording_is_slangcs(source, heading, rows):
    assert rows == record(source, heading)


if __name__ == "__main__":
    for file in FOLDER.glob("*.slang"):
        source, answers = read(file)
        recorded = (f"//= {heading}\n{record(source, heading)}" for heading, _ in answers)
        file.write_text(source + "".join(recorded))
