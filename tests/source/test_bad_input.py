import os

import pytest

from bindlens import limits
from bindlens.source.expansion import Settings
from bindlens.source.files import Files
from bindlens.source.preprocessor import Preprocessor
from preprocessing import Project, troubles, words

HALF_TYPED = {
    "#": None,
    "#inc": "is not a directive",
    "#include": "names no file",
    '#include "li': "names no file",
    "#define": "names no macro",
    "#define F(a,": "parameters that cannot be read",
    "#undef": "names no macro",
    "#ifdef NO": "has no `#endif`",
    "#if": "has no `#endif`",
    "#else": "belongs to no `#if`",
    "#endif": "belongs to no `#if`",
    "/* open": "not closed",
    "#if 1 +\n#endif": "is incomplete",
    "#if 1/0\n#endif": "divides by zero",
    "#if 1 << 9999999999\n#endif": "shifts by 9999999999 bits",
    "#if NO(1)\n#endif": "no such macro",
    "#if 1.5\n#endif": "unexpected `1.5`",
    f"#if {'9' * 5000}\n#endif": "unexpected",
    f"#if {'(' * 100_000}\n#endif": "nested more than 64 deep",
}


@pytest.mark.parametrize("line", HALF_TYPED, ids=lambda line: line[:20])
def test_a_broken_directive_loses_nothing_around_it(line):
    expansion = Project(f"#define N 1\na\n{line}\nb N // c\n").expand()
    assert words(expansion) == "a b 1"
    causes = [cause for _, cause in troubles(expansion)]
    assert [HALF_TYPED[line] in cause for cause in causes] == [True] * bool(HALF_TYPED[line])


def test_a_half_typed_conditional_does_not_take_the_guards_endif():
    header = "#ifndef H\n#define H\na\n#ifdef N\nb\n#endif\n"
    project = Project('#include "h"\n#include "h"', h=header)
    assert words(project.expand()) == "a b"
    assert [project.written(trouble.location) for trouble in project.expand().troubles] == [
        "#ifdef N"
    ]


@pytest.mark.parametrize(
    ("line", "cause"), [("F(x", "has no closing `)`"), ("F(x, y)", "2 arguments instead of 1")]
)
def test_a_broken_call_stays_as_written(line, cause):
    expansion = Project(f"#define F(a) <a>\n{line};\nF(z)").expand()
    assert words(expansion).replace(" ", "") == line.replace(" ", "") + ";<z>"
    assert cause in expansion.troubles[0].cause


def test_an_open_string_ends_with_its_line():
    assert words(Project('#define N 1\n"a N /*\nN').expand()) == '"a N /* 1'


@pytest.mark.parametrize("main", ['#include "h"\n#include "h"', '#include "main"'])
def test_a_cycle_is_reported_and_declares_nothing_twice(main):
    header = '#undef X\n#define X\nh\n#include "h"\n#include "h"\n'
    expansion = Project(f"#pragma twice\n{main.splitlines()[0]}\nend", h=header).expand()
    assert {kind for kind, _ in troubles(expansion)} == {"INCLUDE_CYCLE"}
    assert words(expansion) == ("h end" if '"h"' in main else "end")


def _chain(line, count):
    return "".join(line.format(n, n + 1) + "\n" for n in range(count))


BOMBS = {
    "tokens": _chain("#define M{0} M{1} M{1}", 40) + "M0",
    "nothing": _chain("#define M{0} M{1} M{1}", 40) + "#define M40\nM0",
    "arguments": "#define D(x) x x\n" + "D(" * 40 + "1" + ")" * 40,
    "pasting": "#define P(x) x##x\n#define Q(x) P(x)\n" + "Q(" * 40 + "a" + ")" * 40,
    "stringizing": "#define S(x) #x #x\n#define T(x) S(x)\n" + "T(" * 40 + "a" + ")" * 40,
    "nesting": "#define F(x) x\n" + "F(" * 100 + ")" * 100,
    "open calls": "#define F(x) x\n" + "F(" * 100_000,
    "condition": _chain("#define M{0} M{1} + M{1}", 40) + "#if M0\n#endif",
}


@pytest.mark.parametrize("source", BOMBS.values(), ids=BOMBS)
def test_runaway_macros_end_the_unit_and_keep_what_came_before(source, monkeypatch):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 50_000)
    expansion = Project("before\n" + source).expand()
    assert expansion.troubles[0].kind.name == "TOO_LARGE"
    assert expansion.troubles[0].ends_unit
    assert words(expansion).startswith("before")


def test_the_end_of_a_unit_is_reported_after_any_number_of_troubles(monkeypatch):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 1000)
    found = Project("#error\n" * 200 + BOMBS["pasting"]).expand().troubles
    assert [trouble.ends_unit for trouble in found[-2:]] == [False, True]


@pytest.mark.parametrize(
    ("times", "files", "cause"), [(2, 40, "MB of included text"), (1, 300, "nested more than 200")]
)
def test_runaway_includes(times, files, cause):
    headers = {f"h{n}": "x\n" + f'#include "h{n + 1}"\n' * times for n in range(files)}
    expansion = Project('#include "h0"', **headers, **{f"h{files}": ""}).expand()
    assert cause in expansion.troubles[0].cause


@pytest.mark.parametrize("unit", ['""', "/**/", "\\\n"])
def test_millions_of_small_things_are_refused(unit):
    assert "too many" in Project(unit * 2_000_000).expand().troubles[0].cause


def test_a_flood_of_directives_is_refused():
    assert "too many" in Project("#define A 0\n#define A 1\n" * 100_000).expand().troubles[0].cause


def test_brackets_alone_are_only_text():
    expansion = Project("#define N 1\n" + "(" * 100_000 + "N").expand()
    assert (expansion.pieces[0].text[-2:], expansion.troubles) == ("(1", ())


def test_a_header_that_is_renamed_after_it_was_found_is_missing(tmp_path):
    (tmp_path / "main").write_text('#include "old.h"\n')
    (tmp_path / "old.h").touch()
    files = Files()
    assert files.find("old.h", [str(tmp_path)])
    (tmp_path / "old.h").rename(tmp_path / "new.h")
    expansion = Preprocessor(files).expand(str(tmp_path / "main"), Settings())
    assert [kind for kind, _ in troubles(expansion)] == ["MISSING_INCLUDE"]


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and symbolic links")
def test_includes_that_are_not_files(tmp_path):
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "wide").write_text("int a;", encoding="utf-16")
    names = ["folder", "pipe", "loop", "wide", os.devnull]
    (tmp_path / "main").write_text("".join(f'#include "{name}"\n' for name in names) + "end")
    expansion = Preprocessor(Files()).expand(str(tmp_path / "main"), Settings())
    assert [kind for kind, _ in troubles(expansion)] == ["UNREADABLE"] * len(names)
    assert words(expansion) == "end"


def test_an_unreadable_main_file_is_a_trouble_until_it_is_mended():
    project = Project("\0")
    assert "UTF-16 or binary" in project.expand().troubles[0].cause
    project.write(main="a")
    assert (words(project.expand()), project.expand().troubles) == ("a", ())
