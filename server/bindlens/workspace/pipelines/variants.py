"""Which of a stage's commands is built together with a given command of another stage."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from bindlens.workspace.model import Command


def companions(
    commands: Iterable[Command], like: Command, beside: Sequence[Command]
) -> list[Command]:
    """For each entry point and stage among the commands, the one that goes best with `like`.

    `beside` are the commands of `like`'s own file. A define that varies within both stages must be
    the same in both. One that does not, such as `VERTEX`, only selects the stage.
    """
    varying = _varying([one for one in for_same_target(beside, like) if role(one) == role(like)])
    wanted = dict(like.invocation.defines)
    by_role = defaultdict(list)
    for command in for_same_target(commands, like):
        by_role[role(command)].append(command)

    def differences(command: Command) -> set[str]:
        return {name for name, _ in dict(command.invocation.defines).items() ^ wanted.items()}

    found = []
    for variants in by_role.values():
        shared = varying & _varying(variants)
        if fitting := [one for one in variants if shared.isdisjoint(differences(one))]:
            found.append(
                min(fitting, key=lambda one: (len(differences(one)), one.variant != like.variant))
            )
    return found


def for_same_target(commands: Iterable[Command], like: Command) -> list[Command]:
    """Those that are checked, and have its compiler and target."""
    wanted = like.invocation.compiler, like.invocation.target
    return [
        one
        for one in commands
        if one.checked and (one.invocation.compiler, one.invocation.target) == wanted
    ]


def role(command: Command) -> Hashable:
    """The same for all variants of one stage."""
    return tuple((entry.name, entry.stage) for entry in command.invocation.entries)


def _varying(variants: Sequence[Command]) -> set[str]:
    """The macros that these commands do not all define alike."""
    defines = [set(dict(one.invocation.defines).items()) for one in variants] or [set()]
    return {name for name, _ in set.union(*defines) - set.intersection(*defines)}
