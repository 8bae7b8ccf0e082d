"""The shaders that one file is generated from."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bindlens.cli import selection
from bindlens.cli.checker import findings_of
from bindlens.cli.terminal import Failure, relative, some
from bindlens.doubts import DoubtKind
from bindlens.generate.shader import Shader
from bindlens.invocation import CommandError, Invocation, Target
from bindlens.workspace import Choice, Command, View, Workspace, labels
from bindlens.workspace.generating import shader_of
from bindlens.workspace.inference.names import FileKind, kind_of

_DEFAULT = "default"  # the variant that has every switch off


class Source(NamedTuple):
    shader: Shader
    command: Command


def selected(options: Namespace, workspace: Workspace) -> list[Source]:
    """In an order that does not depend on that of the arguments."""
    rows = selection.runs(options)
    found = list(_of_files(options, workspace) if rows is None else _of_runs(rows, workspace))
    if not found:
        raise Failure("no shader was found")
    variants = (source.shader.variant for source in found)
    if options.variant not in (None, _DEFAULT, *variants):
        hint = "" if "=" in options.variant else f'; a switch is set as in "{options.variant}=1"'
        raise Failure(f'no shader has the variant "{options.variant}"{hint}')
    return sorted(found, key=lambda source: source.shader.path.replace("\\", "/"))


def _of_runs(rows: Sequence[selection.Row], workspace: Workspace) -> Iterator[Source]:
    by_file: dict[str, list[Command]] = {}
    for row in rows:
        if isinstance(row.result, Invocation):
            by_file.setdefault(row.result.files[0], []).append(Command(row.result))
        elif row.for_shader:
            raise Failure(f"the command on line {row.result.line + 1} cannot be read: {row.result}")
    for path, commands in by_file.items():
        yield from (_source(path, workspace.view(one)) for one in labels.named_variants(commands))


def _of_files(options: Namespace, workspace: Workspace) -> Iterator[Source]:
    named = set(map(selection.absolute, options.paths))
    paths = selection.files(options, workspace)
    for folder in selection.unlisted_folders(workspace):
        raise Failure(f"{relative(folder)}: {selection.UNLISTED}")
    targets: list[Target | None] = [one for one in Target if one in options.targets]
    includer = options.includer and selection.absolute(options.includer)
    for path in paths:
        if path not in named and kind_of(path) is FileKind.HEADER:
            continue
        sources = [
            _source(path, view)
            for target in targets or [None]
            for view in _views(
                path, Choice(None, target, options.variant, None, includer), workspace
            )
        ]
        if includer and any(includer not in one.command.invocation.files for one in sources):
            raise Failure(f"`{options.includer}` does not include `{relative(path)}`")
        yield from (one for one in sources if path in named or not one.shader.is_header)


def _views(path: str, choice: Choice, workspace: Workspace) -> list[View]:
    try:
        every = workspace.layouts(path, choice.target, choice)
    except CommandError as error:
        raise Failure(f"{relative(path)}: its command line cannot be read: {error}") from None
    if not every:
        reasons = [finding.message for finding in findings_of(workspace.report(path))]
        lacking = choice.target and workspace.layouts(path) and choice.target.label
        reason = f"it cannot be compiled for {lacking}" if lacking else selection.NO_SHADER
        raise Failure(f"{relative(path)}: {reasons[0] if reasons and not lacking else reason}")
    if choice.variant is None:
        return every
    views = [view for view in every if view.command.variant in ("", choice.variant)]
    if not views:
        known = some([f'"{name}"' for name in dict.fromkeys(v.command.variant for v in every)])
        raise Failure(f"`{relative(path)}` has no such variant; it has {known}")
    return [view if _is_unsure_of_model(view) else workspace.view(view.command) for view in views]


def _is_unsure_of_model(view: View) -> bool:
    """Choosing a variant settles every switch, but not a shader model that is guessed."""
    return any(doubt.kind is DoubtKind.SHADER_MODEL for doubt in view.layout.doubts)


def _source(path: str, view: View) -> Source:
    return Source(shader_of(path, view), view.command)
