import pytest

from bindlens.source.expansion import PragmaOnce
from preprocessing import Project, path, troubles, words


def test_pieces_break_only_at_includes_and_kept_directives():
    main = '  a\n#define N 1\n#if N\n\tb N\n#endif\n#include "h"\nc\n#pragma pack(1) // x\nd\n'
    expansion = Project(main, h="#version 450\nh").expand()
    assert [piece.text for piece in expansion.pieces] == ["  a\n\tb 1\n", "h", "c\n", "d\n"]
    assert [(one.name, one.text, one.before) for one in expansion.directives] == [
        ("version", "450", 1),
        ("pragma", "pack(1)", 3),
    ]


def test_pragma_operator():
    expansion = Project('#define P(x) _Pragma(#x)\na P(note("b")) c').expand()
    assert words(expansion) == "a c"
    assert [(one.text, one.before) for one in expansion.directives] == [('note("b")', 1)]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_other_line_ends_come_out_as_line_feeds(end):
    (piece,) = Project("#define N \\\n1\na // c\nb N\n".replace("\n", end)).expand().pieces
    assert [line.rstrip(" ") for line in piece.text.split("\n")] == ["a", "b 1", ""]


@pytest.mark.parametrize("header", ["#pragma once\nh", "#ifndef H\n#define H\nh\n#endif"])
def test_a_guarded_header_is_read_once_even_by_itself(header):
    project = Project(
        '#include "h"\n#include "./h"', h=header.replace("h\n#", 'h\n#include "h"\n#')
    )
    assert (words(project.expand()), project.expand().troubles) == ("h", ())


def test_a_header_may_include_itself_to_count():
    step = '#define {0}\n{1}\n#include "h"\n'.format
    header = f"#ifndef A\n{step('A', 'a')}#elif !defined B\n{step('B', 'b')}#endif"
    expansion = Project('#include "h"', h=header).expand()
    assert (words(expansion), expansion.troubles) == ("a b", ())


def test_computed_includes():
    main = "#define S(x) #x\n#define H <h>\n#include S(h)\n#include H"
    assert words(Project(main, h="x").expand()) == "x x"


def test_search_order():
    files = {"h": "near", "far/h": "far", "far/inner": '#include "up"', "up": "up", "real/v": "v"}
    project = Project('#include "h"\n#include <h>\n#include "inner"\n#include "/Game/v"', **files)
    settings = {"include_paths": (path("far"),), "include_aliases": (("/Game", path("real")),)}
    assert words(project.expand(**settings)) == "near far v"
    assert words(project.expand(**settings, search_includers=True)) == "near far up v"


def test_a_built_in_header_need_not_be_found():
    project = Project("#include <vk/spirv.h>\nend")
    expansion = project.expand(builtin_headers=frozenset({"vk/spirv.h"}))
    assert (words(expansion), expansion.troubles) == ("end", ())


def test_a_trouble_in_a_header_names_the_way_there():
    project = Project('#include "a"\nend', a='#include "b"', b='#include "gone"\n#error no N')
    expansion = project.expand()
    assert troubles(expansion) == [
        ("MISSING_INCLUDE", "`gone`, which was not found"),
        ("ERROR_DIRECTIVE", "`#error no N`, which stops the compiler"),
    ]
    assert project.written(expansion.troubles[0].location) == '"gone"'
    assert project.written(expansion.troubles[0].via) == '"a"'
    assert expansion.includes[path("b")] == expansion.troubles[0].via
    assert words(expansion) == "end"


def test_live_code():
    main = "a /* b */ // c\n#if 0\nd\n#else\ne\n#endif\n"
    expansion = Project(main).expand()
    live = [name for name in "abcd" if expansion.is_live(path("main"), main.index(name))]
    assert live == ["a"]
    assert expansion.is_live(path("main"), main.index("\ne") + 1)
    assert not expansion.is_live(path("other"), 0)


TWICE = '#include "h"\n{}\n#include "h"'


def test_an_ignored_pragma_once_lets_a_header_be_read_again():
    project = Project(TWICE.format(""), h="#pragma once\nh")
    assert words(project.expand(pragma_once=PragmaOnce.IGNORED)) == "h h"


@pytest.mark.parametrize(
    ("header", "between", "matters"),
    [
        ("#define N 1\nh N", "#define OTHER", False),
        ("#ifndef H\n#define H\n#if !defined(N)\n#define N 1\n#endif\nh N\n#endif", "", False),
        ('#include "config"\n#if FOG\nh\n#endif', "", False),
        ("#ifdef FOG\nfog\n#endif\nh", "#define FOG", True),
        ("h NAME", "#define NAME second", True),
        ("#ifdef SEEN\nsecond\n#endif\n#define SEEN\nh", "", True),
    ],
)
def test_pragma_once_is_doubted_only_where_a_second_reading_could_differ(header, between, matters):
    project = Project(TWICE.format(between), h=f"#pragma once\n{header}", config="#define FOG 1")
    expansion = project.expand(pragma_once=PragmaOnce.EITHER)
    assert words(expansion) == words(project.expand())
    assert len(expansion.troubles) == matters
