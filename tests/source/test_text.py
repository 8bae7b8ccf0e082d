import pytest

from bindlens.source.text import Text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_line_end_ends_a_line(end):
    text = Text("/a", f"one{end}{end}three")
    assert [text.line(number) for number in range(text.line_count)] == ["one", "", "three"]
    offset = text.content.index("ree")
    assert text.position(offset) == (2, 2)
    assert text.offset(2, 2) == offset


def test_form_feeds_and_unicode_separators_do_not():
    assert Text("/a", "a\fb\u2028c\x85d").line_count == 1


def test_positions_outside_the_text_are_clamped():
    text = Text("/a", "ab\r\ncd")
    assert text.offset(0, 99) == 2
    assert text.offset(7, 0) == 6
    assert text.offset(-1, 1) == 0
    assert text.position(99) == (1, 2)
    assert text.line(7) == ""
