import pytest

from preprocessing import Project

HEADER = (
    "#define SLOT t3\n#define TEXTURE(name, n) Texture2D \\\n  name : register(t##n)\n#define E\n"
)


def origin(project, text, **arguments):
    piece = project.expand(**arguments).pieces[-1]
    start = piece.text.index(text)
    location, definition, editable = piece.origin(start, start + len(text))
    return project.written(location), project.written(definition), editable


@pytest.mark.parametrize(
    ("line", "text", "expected"),
    [
        ("E /* é */ x : register(SLOT) y;", "x", ("x", None, True)),
        ("E x : register(SLOT) y;", "y", ("y", None, True)),
        ("x : register(SLOT);", "t3", ("SLOT", "t3", False)),
        ("x : register(SLOT);", "register(t3)", ("register(SLOT)", "t3", False)),
        ("TEXTURE( albedo , 4);", "albedo", ("albedo", None, False)),
        ("TEXTURE(albedo, 4);", "t4", ("TEXTURE(albedo, 4)", "t##n", False)),
        ("TEXTURE(albedo, 4);", "register(t4)", ("TEXTURE(albedo, 4)", "register(t##n)", False)),
        ("TEXTURE(albedo, 4) ;", ";", (";", None, True)),
        ("a E b", "a  b", ("a E b", None, False)),
        ("al\\\r\nbedo x", "albedo", ("al\\\r\nbedo", None, False)),
        ("al\\\r\nbedo x", "x", ("x", None, True)),
        ("a\n#if 0\nb\n#endif\nc", "c", ("c", None, True)),
    ],
)
def test_origin(line, text, expected):
    assert origin(Project(f'#include "h"\n{line}', h=HEADER), text) == expected


def test_a_macro_from_the_command_line_has_no_definition():
    assert origin(Project("a N"), "12", defines=(("N", "12"),)) == ("N", None, False)


def test_an_empty_range_is_a_place_to_insert():
    main = "#define T(x) Texture2D x\nT(a); b;"
    (piece,) = Project(main).expand().pieces
    after_b, inside = piece.text.index("b") + 1, piece.text.index(" a")
    location, _, editable = piece.origin(after_b, after_b)
    assert (location.start, location.end, editable) == (len(main) - 1, len(main) - 1, True)
    assert not piece.origin(inside, inside).editable


def test_a_requested_macro_points_inside_its_strings():
    main = '#define FLAGS "RootFlags(0), "\n#define ROOT FLAGS \\\n "CBV(b7)"\n'
    project = Project(main)
    piece = project.expand(macro="ROOT").macro
    assert piece.text.split() == ['"RootFlags(0),', '"', '"CBV(b7)"']
    slot, flags = piece.text.index("b7"), piece.text.index("RootFlags")
    assert project.written(piece.origin(slot, slot + 2).location) == "b7"
    assert project.written(piece.origin(flags, flags + 9).definition) == "RootFlags"
    assert project.expand(macro="OTHER").macro is None
    assert (
        project.expand(macro="D", defines=(("D", "FLAGS"),)).macro.text.strip()
        == '"RootFlags(0), "'
    )
