"""The settings files of Slang's language server, and of HLSL Tools and HLSL-LSP."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from bindlens.compilers.options import absolute
from bindlens.invocation import PROFILE_STAGES, Entry, FlagOrigin
from bindlens.source.text import Text
from bindlens.workspace.builds.matching import matches
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.templates import PartialCommand
from bindlens.workspace.model import Settings

_T = TypeVar("_T")
_KINDS = {list: "a list", dict: "an object", str: "a string", bool: "true or false"}
_PROFILE, _ENTRY, _VERSION = "hlsl.targetProfile", "hlsl.entryPoint", "hlsl.languageVersion"
_ARGUMENTS, _GROUPS = "hlsl.additionalArguments", "hlsl.fileGroups"
_VERSIONS = ("2016", "2017", "2018", "2021", "202x")


class _Setting(NamedTuple):
    words: tuple[str, ...]
    origin: FlagOrigin


class _Layer(NamedTuple):
    """The settings of a `shadertoolsconfig.json`, or of one of its file groups."""

    added: Settings  # these add to those of the layers below
    replacing: dict[str, _Setting]  # and each of these replaces what they have under its key
    patterns: tuple[str, ...] = ()


class ShaderTools(NamedTuple):
    top: _Layer
    groups: tuple[_Layer, ...]
    is_root: bool  # files further up do not apply


def read_slangd(text: Text, mistakes: list[Mistake]) -> Settings:
    document = _Object(_decoded(text), text, mistakes)
    defines = document.strings("slang.predefinedMacros")
    return document.settings(defines, document.strings("slang.additionalSearchPaths"))


def read_shader_tools(text: Text, mistakes: list[Mistake]) -> ShaderTools:
    document = _Object(_decoded(text), text, mistakes, [*_objects_in_list(text.content, _GROUPS)])
    groups = (
        _layer(group)._replace(patterns=tuple(map(group.pattern, group.strings("files"))))
        for group in document.file_groups()
    )
    return ShaderTools(_layer(document), tuple(groups), document.get("root", bool))


def shader_tools_command(files: Sequence[ShaderTools], shader: str) -> tuple[PartialCommand, bool]:
    """What these files, outermost first, say of a shader; and whether they give its arguments.

    Any group that matches outranks the plain settings of every file.
    """
    groups = (group for file in files for group in file.groups)
    matching = (one for one in groups if any(matches(glob, shader) for glob in one.patterns))
    settings, chosen = Settings(), dict[str, _Setting]()
    for layer in (*(file.top for file in files), *matching):
        settings |= layer.added
        chosen |= layer.replacing
    words = {key: setting.words for key, setting in chosen.items()}
    kind, _, model = "".join(words.get(_PROFILE, ())).partition("_")
    name, version = "".join(words.get(_ENTRY, ())), "".join(words.get(_VERSION, ()))
    arguments = (*(("-HV", version) if version in _VERSIONS else ()), *words.get(_ARGUMENTS, ()))
    partial = PartialCommand(
        settings | Settings(origins=tuple(one.origin for one in chosen.values() if one.words)),
        entry=Entry(name, PROFILE_STAGES.get(kind)) if name else None,
        model=model if re.fullmatch(r"6_\d+", model) else None,
        is_library=kind == "lib",
        arguments=tuple(("dxc", word) for word in arguments),
    )
    return partial, bool(words.get(_ARGUMENTS))


def _layer(given: "_Object") -> _Layer:
    defines = given.get("hlsl.preprocessorDefinitions", dict).items()
    aliases = given.get("hlsl.virtualDirectoryMappings", dict).items()
    settings = given.settings(
        tuple(f"{name}={int(v) if isinstance(v, bool) else v}" for name, v in defines),
        given.strings("hlsl.additionalIncludeDirectories"),
    ) | Settings(include_aliases=tuple((one, given.path(str(real))) for one, real in aliases))
    replacing = {}
    for key, flag in ((_PROFILE, "-T "), (_ENTRY, "-E "), (_VERSION, "-HV "), (_ARGUMENTS, "")):
        if key in given.values:
            words = given.strings(key) if key == _ARGUMENTS else (given.get(key, str),)
            replacing[key] = _Setting(words, given.origin(flag + " ".join(words), key))
    return _Layer(settings, replacing)


def _decoded(text: Text) -> dict[str, Any]:
    import json5

    try:
        values, problem, position = json5.parse(text.content)
    except RecursionError:
        raise Mistake("this is not JSON: it is nested too deeply") from None
    if problem or not text.content:
        raise Mistake("this is not JSON, with or without comments", text.position(position)[0])
    if not isinstance(values, dict):
        raise Mistake("this is not a JSON object")
    return values


class _Object(NamedTuple):
    """An object of a JSON file. A value of the wrong type is noted, and read as empty."""

    values: dict[str, Any]
    text: Text
    mistakes: list[Mistake]
    # The decoder keeps no positions, so keys are searched for: in a group's own span of the text,
    # or for the top object, outside those of all groups.
    groups: Sequence[tuple[int, int]] = ()
    number: int | None = None  # of the group that it is

    def get(self, key: str, kind: type[_T]) -> _T:
        if isinstance(value := self.values.get(key, kind()), kind):
            return value
        self.mistakes.append(Mistake(f"`{key}` must be {_KINDS[kind]}", self._line(key)))
        return kind()

    def strings(self, key: str) -> tuple[str, ...]:
        return tuple(map(str, self.get(key, list)))

    def file_groups(self) -> Iterator["_Object"]:
        found = (one for one in self.get(_GROUPS, list) if isinstance(one, dict))
        return (self._replace(values=one, number=at) for at, one in enumerate(found))

    def settings(self, defines: tuple[str, ...], folders: tuple[str, ...]) -> Settings:
        origins = [self.origin(f"-D{one}", one.partition("=")[0]) for one in defines]
        origins += [self.origin(f"-I{one}", one) for one in folders]
        return Settings(defines, tuple(map(self.path, folders)), origins=tuple(origins))

    def path(self, written: str) -> str:
        folder = os.path.dirname(self.text.path)
        return absolute(written.replace("${workspaceFolder}", "."), folder)

    def pattern(self, written: str) -> str:
        """A pattern without a folder matches at any depth."""
        return self.path(written if "/" in written or "\\" in written else f"**/{written}")

    def origin(self, flag: str, written: str) -> FlagOrigin:
        return FlagOrigin(flag, self.text.path, self._line(written))

    def _line(self, written: str) -> int:
        content = self.text.content
        if self.number is None:
            edges = [0, *(edge for span in self.groups for edge in span), len(content)]
            spans: Iterable[tuple[int, int]] = zip(edges[::2], edges[1::2], strict=True)
        else:
            spans = self.groups[self.number : self.number + 1]
        places = (content.find(f'"{written}', start, end) for start, end in spans)
        return self.text.position(next((at for at in places if at >= 0), 0))[0]


def _objects_in_list(content: str, key: str) -> Iterator[tuple[int, int]]:
    """The span of each object in the list under a key."""
    tokens = re.compile(r'"(?:\\.|[^"\\])*+"|//[^\n]*|/\*.*?\*/|[][{}]', re.DOTALL)
    depth = start = 0
    for token in tokens.finditer(content, at) if (at := content.find(f'"{key}"')) >= 0 else ():
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "{" and depth == 2:
            start = token.start()
        elif token[0] == "}" and depth == 1:
            yield start, token.end()
        elif token[0] == "]" and depth <= 0:
            return
