import pytest
from lsprotocol import types

from bindlens.lsp.positions import Columns
from bindlens.source.text import Text

LINE = "/* é 漢 😀 */ Texture2D a;"
ENCODINGS = [("utf-8", 28), ("utf-16", 23), ("utf-32", 22)]  # with the column of `a`


@pytest.mark.parametrize(("encoding", "column"), ENCODINGS)
def test_the_server_counts_as_the_client_does(start, tmp_path, encoding, column):
    uri = (tmp_path / "a.slang").as_uri()
    wire = start().initialize(capabilities={"general": {"positionEncodings": [encoding]}})
    wire.open(uri, f"\ufeff// \f\u2028\r\n{LINE}")
    wire.change(uri, 1, "b", line=1, start=column, end=column + 1)
    answer = wire.reply(wire.request_hover(uri, 1, column))["result"]
    assert answer["contents"]["value"].startswith("Texture2D b")
    assert answer["range"]["start"] == {"line": 1, "character": column}


@pytest.mark.parametrize("encoding", [encoding for encoding, _ in ENCODINGS])
def test_every_offset_survives_a_round_trip(encoding):
    columns, text = Columns(encoding), Text("a", f"{LINE}\r\ud800 lone\n{LINE}")
    offsets = range(len(text.content) + 1)
    assert [columns.offset(text, columns.position(text, at)) for at in offsets] == list(offsets)


def test_a_column_past_the_line_is_its_end():
    assert Columns().offset(Text("a", "é\r\nb"), types.Position(0, 9)) == 1
