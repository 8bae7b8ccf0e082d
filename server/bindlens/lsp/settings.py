"""The client's settings: our own, and those that users keep for other shader extensions."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bindlens.ide.hints import HintKind
from bindlens.source.store import as_stored
from bindlens.workspace import Settings

SECTIONS = ("bindlens", "slang", "shader-validator")


@dataclass(frozen=True, slots=True)
class ClientSettings:
    hints: frozenset[HintKind] = frozenset(HintKind)
    project: Settings = field(default_factory=Settings)
    mistakes: tuple[str, ...] = ()  # messages about the settings whose values were not usable


def read_settings(given: Sequence[object], root: str | None) -> ClientSettings:
    """Take each setting from the first of the `given` objects that has it.

    Relative paths and `${workspaceFolder}` start from `root`.
    """
    mistakes = []

    def get(name: str, default: Any, valid: Callable[[Any], bool], wanted: str) -> Any:
        values = (_look_up(one, name) for one in given)
        value = next((value for value in values if value is not None), None)
        if value is None or value == []:  # Lua cannot tell an empty table from an empty list
            return default
        if valid(value):
            return value
        mistakes.append(f"The setting {name} must be {wanted}, and is ignored.")
        return default

    def flag(name: str) -> bool:
        return bool(get(name, True, lambda value: isinstance(value, bool), "true or false"))

    def strings(name: str) -> list[str]:
        return list(get(name, [], _is_strings, "a list of strings"))

    def table(name: str) -> dict[str, str]:
        values = get(name, {}, lambda value: isinstance(value, dict), "an object")
        return {key: "" if value is None else str(value) for key, value in values.items()}

    def folder(written: str) -> str:
        expanded = os.path.expanduser(written.replace("${workspaceFolder}", root or "."))
        return as_stored(os.path.abspath(os.path.join(root or "", expanded)))

    defines = strings("slang.predefinedMacros") + [
        f"{name}={value}" if value else name
        for name, value in table("shader-validator.defines").items()
    ]
    paths = strings("slang.additionalSearchPaths") + strings("shader-validator.includes")
    aliases = table("shader-validator.pathRemapping")
    return ClientSettings(
        frozenset(kind for kind in HintKind if flag(f"bindlens.inlayHints.{kind}")),
        Settings(
            defines=tuple(defines),
            include_paths=tuple(map(folder, paths)),
            include_aliases=tuple((name, folder(real)) for name, real in aliases.items()),
        ),
        tuple(mistakes),
    )


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _look_up(given: object, name: str) -> object:
    """Clients nest settings, or join their names with dots."""
    if not isinstance(given, Mapping):
        return None
    if name in given:
        return given[name]
    section, _, rest = name.partition(".")
    return _look_up(given.get(section), rest)
