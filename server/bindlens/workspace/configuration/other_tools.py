"""The settings files of Slang's language server and of HLSL Tools."""

import os
import re
from typing import Any, NamedTuple, TypeVar

from bindlens.compilers.options import absolute
from bindlens.invocation import PROFILE_STAGES, Entry
from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.templates import PartialCommand
from bindlens.workspace.model import Settings

_T = TypeVar("_T")
_KINDS = {list: "a list", dict: "an object", str: "a string", bool: "true or false"}


class ShaderTools(NamedTuple):
    partial: PartialCommand
    is_root: bool  # files further up do not apply


def read_slangd(text: Text, mistakes: list[Mistake]) -> Settings:
    document = _Document(text, mistakes)
    return Settings(
        defines=document.strings("slang.predefinedMacros"),
        include_paths=tuple(map(document.path, document.strings("slang.additionalSearchPaths"))),
    )


def read_shader_tools(text: Text, mistakes: list[Mistake]) -> ShaderTools:
    document = _Document(text, mistakes)
    defines = document.get("hlsl.preprocessorDefinitions", dict).items()
    aliases = document.get("hlsl.virtualDirectoryMappings", dict).items()
    settings = Settings(
        tuple(f"{name}={int(v) if isinstance(v, bool) else v}" for name, v in defines),
        tuple(map(document.path, document.strings("hlsl.additionalIncludeDirectories"))),
        tuple((virtual, document.path(str(real))) for virtual, real in aliases),
    )
    prefix, _, model = document.get("hlsl.targetProfile", str).partition("_")
    name = document.get("hlsl.entryPoint", str)
    partial = PartialCommand(
        settings,
        entry=Entry(name, PROFILE_STAGES.get(prefix)) if name else None,
        model=model if re.fullmatch(r"6_\d+", model) else None,
        arguments=tuple(("dxc", word) for word in document.strings("hlsl.additionalArguments")),
    )
    return ShaderTools(partial, document.get("root", bool))


class _Document:
    """A JSON object with comments. A value of the wrong type is noted, and read as empty."""

    def __init__(self, text: Text, mistakes: list[Mistake]) -> None:
        import json5

        self._text, self._mistakes = text, mistakes
        try:
            values = json5.loads(text.content)
        except (ValueError, RecursionError) as error:
            where = re.match(r"<string>:(\d+) (.*)", str(error))
            line, message = (int(where[1]) - 1, where[2]) if where else (0, error)
            raise Mistake(f"this is not JSON: {message}", line) from None
        if not isinstance(values, dict):
            raise Mistake("this is not a JSON object")
        self._values: dict[str, Any] = values

    def get(self, key: str, kind: type[_T]) -> _T:
        if isinstance(value := self._values.get(key, kind()), kind):
            return value
        line = self._text.position(self._text.content.find(key))[0]
        self._mistakes.append(Mistake(f"`{key}` must be {_KINDS[kind]}", line))
        return kind()

    def strings(self, key: str) -> tuple[str, ...]:
        return tuple(map(str, self.get(key, list)))

    def path(self, written: str) -> str:
        folder = os.path.dirname(self._text.path)
        return absolute(written.replace("${workspaceFolder}", "."), folder)
