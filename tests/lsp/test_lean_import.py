import subprocess
import sys

SCRIPT = """
from bindlens.lsp import lean_import
converter = lean_import.load_converter()
from lsprotocol import types
assert len(lean_import._unfinished) > 500
where = {"line": 1, "character": 2}
sent = {"text": "", "range": {"start": where, "end": where}}
change = converter.structure(sent, types.TextDocumentContentChangePartial)
assert change.range.start == types.Position(1, 2) < types.Position(2, 0)
assert converter.unstructure(types.InlayHint(change.range.end, "t0", padding_left=True)) == {
    "position": where, "label": "t0", "paddingLeft": True
}
assert len(lean_import._unfinished) > 500
"""


def test_classes_wait_until_they_are_used_and_then_work():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
