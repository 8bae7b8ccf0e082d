"""The ways in which a file can be seen, for a status bar and its list."""

import shlex
from dataclasses import dataclass

from bindlens.invocation import Compiler, Target
from bindlens.workspace import Command, Report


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


def build(command: Command, label: str, *, active: bool) -> Build:
    invocation = command.invocation
    return Build(
        invocation.compiler,
        invocation.target,
        command.variant,
        command.entry,
        label,
        shlex.join(invocation.arguments),
        invocation.guessed,
        active,
    )


def builds(report: Report) -> list[Build]:
    if not report.views:
        return []
    active = report.views[0].command
    commands = report.commands if active in report.commands else (active, *report.commands)
    several = len({command.entry for command in commands} - {""}) > 1
    return [
        build(
            command,
            command.invocation.target.label
            + (f" · {command.entry}" if several and command.entry else ""),
            active=command == active,
        )
        for command in commands
    ]
