"""What is remembered gives the same results as a fresh start, and the same objects as before."""

import gc
import weakref

from hypothesis import given, settings
from hypothesis import strategies as st

from preprocessing import Project, path, words


def test_an_unchanged_unit_is_the_same_object():
    project = Project('#include "h"', h="h", other="")
    before = project.expand()
    project.write(other="edited")
    assert project.expand() is before


def test_an_edit_keeps_the_pieces_that_it_does_not_touch():
    main = 'top\n#define ON\n#include "h"\nbottom N\n'
    project = Project(main, h="#ifdef ON\n#define N 1\nh N\n#endif")
    _, header, bottom = project.expand().pieces
    project.write(main="edited " + main)
    pieces = project.expand().pieces
    assert pieces[1] is header
    assert pieces[2].text is bottom.text
    assert project.written(pieces[2].origin(0, 6).location) == "bottom"


def test_units_share_a_header_that_their_differences_do_not_reach():
    project = Project('#define A 1\n#include "h"', other='#define B 2\n#include "h"', h="h")
    assert project.expand().pieces == project.expand("other").pieces


def test_a_word_that_becomes_a_macro():
    project = Project('#include "a"', a='#include "b"', b="N")
    assert words(project.expand()) == "N"
    project.write(main='#define N 1\n#include "a"')
    assert words(project.expand()) == "1"


def test_a_header_that_appears():
    project = Project('#include "a"', a='#if __has_include("b")\n#include "b"\n#endif')
    assert words(project.expand()) == ""
    project.write(b="b")
    assert words(project.expand()) == "b"


FILES = ["main", "other", "a", "b", "c"]
_MACRO = st.sampled_from("ABF")
_WORD = st.sampled_from([*"ABFx1(),", "F(A)", "F(x)", "__LINE__", "__COUNTER__", "##", "/*", '"'])
_TEXT = st.lists(_WORD, max_size=3).map(" ".join)
_INCLUDE = st.sampled_from([f'#include "{name}"' for name in ("a", "b", "c", "main")])
_LINE = st.one_of(
    _TEXT,
    _INCLUDE,
    st.builds("#define {} {}".format, st.sampled_from(["A", "B", "F(x)"]), _TEXT),
    st.builds("#{} {}".format, st.sampled_from(["undef", "ifdef", "ifndef", "if", "elif"]), _MACRO),
    st.builds("#ifdef {}\n{}\n#endif".format, _MACRO, _INCLUDE | _TEXT),
    st.builds('#pragma {}_macro("{}")'.format, st.sampled_from(["push", "pop"]), _MACRO),
    st.sampled_from(["#else", "#endif", "#pragma once", "#pragma kept", "#error", "A B \\"]),
)
_EDIT = st.tuples(st.sampled_from(FILES), st.integers(0, 6), st.none() | _LINE)


def _everything(expansion):
    pieces = [
        (piece.path, piece.text, [piece.origin(at, at + 1) for at in range(len(piece.text))])
        for piece in expansion.pieces
    ]
    texts = {path: text.content for path, text in expansion.texts.items()}
    conditions = [(it.location, it.holds, sorted(it.macros)) for it in expansion.conditions]
    rest = expansion.directives, expansion.troubles, expansion.includes, conditions
    return pieces, texts, rest


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.tuples(*[st.lists(_LINE, max_size=6)] * len(FILES)), st.lists(_EDIT, max_size=6))
def test_any_edits_give_the_result_of_a_fresh_start(contents, edits):
    lines = dict(zip(FILES, contents, strict=True))
    project = Project()
    for name, at, line in [("main", 0, ""), *edits]:
        lines[name][at : at + (line is None)] = [] if line is None else [line]
        texts = {name: "\n".join(content) for name, content in lines.items()}
        project.write(**texts)
        for main in ("main", "other"):
            expansion = project.expand(main)
            assert _everything(expansion) == _everything(Project(**texts).expand(main))
            _assert_maps_back(project, expansion)


def _assert_maps_back(project, expansion):
    for piece in expansion.pieces:
        for at, character in enumerate(piece.text):
            location, _, editable = piece.origin(at, at + 1)
            assert 0 <= location.start <= location.end <= len(expansion.texts[piece.path].content)
            if editable and not character.isspace():
                assert project.written(location) == character


def test_an_old_version_is_freed_without_a_collection():
    gc.disable()
    try:
        project = Project('#include "lights"\nN 0', lights="#define N 1")
        project.expand()
        first = weakref.ref(project.files.read(path("main")))
        for version in range(1, 6):
            project.write(main=f'#include "lights"\nN {version}')
            project.expand()
        assert first() is None
    finally:
        gc.enable()
