"""The ways in which a file can be seen, for a status bar and its list."""

import shlex
from dataclasses import dataclass

from bindlens.invocation import Compiler, Target
from bindlens.workspace import Command, Report


@dataclass(frozen=True, slots=True)
class Source:
    """A line of a build or configuration file, and the flags that it gives."""

    flags: str
    path: str
    line: int  # counted from 0
    certain: bool  # False if they are not literal, or not always passed


@dataclass(frozen=True, slots=True)
class Build:
    compiler: Compiler
    target: Target
    variant: str
    entry: str
    label: str
    command: str
    guessed: bool
    active: bool
    sources: tuple[Source, ...]


def builds(report: Report) -> dict[Command, Build]:
    if not report.views:
        return {}
    active = report.views[0].command
    by_entry = len({command.entry for command in report.commands}) > 1
    return {
        command: _build(command, by_entry=by_entry, active=command == active)
        for command in report.commands
    }


def _build(command: Command, *, by_entry: bool, active: bool) -> Build:
    invocation, label = command.invocation, command.invocation.target.label
    if by_entry and command.entry:
        label += f" · {command.entry}"
    uncertain = (flag.origin for flag in invocation.uncertain_flags)
    return Build(
        invocation.compiler,
        invocation.target,
        command.variant,
        command.entry,
        label,
        shlex.join(invocation.arguments),
        invocation.guessed,
        active,
        (
            *(Source(one.flag, one.path, one.line, certain=True) for one in command.sources()),
            *(Source(one.flag, one.path, one.line, certain=False) for one in uncertain),
        ),
    )
