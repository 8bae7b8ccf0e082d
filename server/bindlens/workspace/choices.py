"""What the choice of a target does to a file that is open in an editor."""

from dataclasses import replace

from bindlens.invocation import Target
from bindlens.workspace.model import Choice
from bindlens.workspace.planner import Plan


def with_chosen_target(
    plan: Plan, choice: Choice, workspace_target: Target | None
) -> tuple[Plan, Choice]:
    """The chosen target comes first and is checked, whether or not anything builds it.

    The workspace's target passes over a file that has no command for it, so choosing Metal does
    not send GLSL through slangc.
    """
    target = choice.target or workspace_target
    if not any(command.invocation.target is target for command in plan.commands):
        return plan, choice
    commands = tuple(
        replace(command, checked=True) if command.invocation.target is target else command
        for command in plan.commands
    )
    return plan._replace(commands=commands), replace(choice, target=target)
