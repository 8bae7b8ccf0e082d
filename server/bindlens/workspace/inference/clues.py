"""What a file's name and text together suggest before it is preprocessed."""

from functools import cached_property

from bindlens.caches import cached_on_owner
from bindlens.invocation import Language
from bindlens.source.text import Text
from bindlens.syntax.clues import TextClues
from bindlens.workspace.inference.names import FileKind, extension, kind_of, usual_language


class Clues(TextClues):
    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self._path = text.path

    @cached_property
    def language(self) -> Language | None:
        """None if nothing suggests that this is a shader."""
        if kind_of(self._path) is FileKind.CPP:
            return None
        usual, versioned = usual_language(self._path), self.version is not None
        if usual is Language.SLANG and (not versioned or self.marks_entries or self.kernels):
            return usual
        hlsl = self.count_words_of(Language.HLSL)
        if self.looks_like_slang and (usual or hlsl):
            return Language.SLANG
        glsl = self.count_words_of(Language.GLSL)
        if versioned or glsl > hlsl:
            # glslang takes a file of this name for HLSL whatever is in it; slangc reads GLSL too.
            return Language.SLANG if extension(self._path) == "hlsl" else Language.GLSL
        return Language.HLSL if hlsl > glsl else usual


@cached_on_owner
def clues(text: Text) -> Clues:
    return Clues(text)
