"""Spaces and symbols from outside ASCII. What each compiler accepts was tried with the compiler."""

import pytest

from preprocessing import Project, troubles, words

SPACED = "#define N 1\n  #if defined(N)\nuniform Tint c[N];\n#endif"


@pytest.mark.parametrize("space", "\xa0\u2003\u202f\u3000")
def test_unicode_spaces_are_spaces_for_dxc(space):
    expansion = Project(SPACED.replace(" ", space)).expand(unicode_spaces=True)
    assert expansion.pieces[0].text.strip() == "uniform Tint c[1];"
    assert troubles(expansion) == []


@pytest.mark.parametrize(
    ("character", "named", "settings"),
    [
        ("\xa0", "the character U+00A0 (no-break space)", {}),
        ("\xa0", "the character U+00A0 (no-break space)", {"symbols_in_names": True}),
        ("\u200b", "the character U+200B (zero width space)", {"unicode_spaces": True}),
        ("\ufeff", "the character U+FEFF (zero width no-break space)", {"symbols_in_names": True}),
        ("\udca0", "the byte 0xA0", {"unicode_spaces": True}),
    ],
)
def test_a_character_that_is_refused_is_named_and_read_as_a_space(character, named, settings):
    project = Project(f"uniform{character}Tint c;")
    expansion = project.expand(**settings)
    assert words(expansion) == "uniform Tint c ;"
    assert troubles(expansion) == [("MALFORMED", f"{named}, which the compiler does not accept")]
    assert project.written(expansion.troubles[0].location) == character


@pytest.mark.parametrize("source", ["#define\xa0N 1", "#if 0\n#elif\xa01\n#endif", "a \u2013 b"])
def test_directives_and_visible_symbols_are_checked_too(source):
    assert len(Project(source).expand().troubles) == 1


def test_slang_takes_any_symbol_for_a_letter():
    assert troubles(Project("float \u2206t;").expand(symbols_in_names=True)) == []


@pytest.mark.parametrize(
    "source",
    [
        "// a\xa0b\n/* \u200b */",
        'f("a\xa0\u2013");',
        "#if 0\na\xa0b\n#endif",
        "#pragma region Licht \u2013 Sonne",
        "float gr\xf6\xdfe, e\u0301;",
    ],
)
def test_letters_and_text_that_is_not_code_are_no_trouble(source):
    assert troubles(Project(source).expand()) == []
