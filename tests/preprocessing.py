"""A preprocessor over unsaved files, for tests."""

import os

from bindlens.source.expansion import Settings
from bindlens.source.files import Files
from bindlens.source.preprocessor import Preprocessor
from bindlens.source.tokens import tokenize

ROOT = os.path.abspath("/bindlens-tests")


def path(name):
    return os.path.normpath(os.path.join(ROOT, name))


class Project:
    """`Project(text, lights="...")` has the files `main` and `lights`."""

    def __init__(self, main="", **headers):
        self.files = Files()
        self.preprocessor = Preprocessor(self.files)
        self.write(main=main, **headers)

    def write(self, **contents):
        for name, content in contents.items():
            self.files.overlay(path(name), content)

    def expand(self, name="main", macro=None, **settings):
        return self.preprocessor.expand(path(name), Settings(**settings), macro)

    def written(self, location):
        return location and self.files.read(location.path).content[location.start : location.end]


def words(expansion):
    """The tokens, with one space between."""
    return " ".join(token.text for piece in expansion.pieces for token in tokenize(piece.text))


def troubles(expansion):
    return [(trouble.kind.name, trouble.cause) for trouble in expansion.troubles]
