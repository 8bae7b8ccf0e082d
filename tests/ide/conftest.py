import json

import pytest

import fixture
from bindlens.syntax.cursor import Cursor
from bindlens.workspace import Workspace


class Opened:
    """A marked-up fixture in an editor. The file with the cursor is open, else the first."""

    def __init__(self, markup, root):
        parsed = fixture.parse(markup)
        parsed.write(root)
        database = [
            {"directory": str(root), "file": name, "arguments": words}
            for words in parsed.commands
            for name in parsed.files
            if name in words
        ]
        (root / "compile_commands.json").write_text(json.dumps(database))
        name = parsed.cursor.file if parsed.cursor else next(iter(parsed.files))
        self.path = str(root / name)
        self.workspace = Workspace([str(root)])
        self.workspace.overlay(self.path, parsed.files[name])
        self.text = self.workspace.files.read(self.path)
        self.cursor = Cursor(self.text, parsed.cursor.offset if parsed.cursor else 0)
        self.report = self.workspace.report(self.path)
        self.views = self.workspace.views(self.path)
        self.analysis = self.views[0].analysis
        self.layout = self.analysis.layout

    def at(self, location):
        return self.text.content[location.start : location.end]


@pytest.fixture
def opened(tmp_path):
    return lambda markup: Opened(markup, tmp_path)
