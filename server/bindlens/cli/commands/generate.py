"""`bindlens generate`."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bindlens.cli import mistakes, selection
from bindlens.cli.generating import pipelines, saving, sources
from bindlens.cli.terminal import Failure, complain, relative, write
from bindlens.generate import output
from bindlens.generate.options import Options, OutputLanguage, Style, language_of
from bindlens.generate.refusal import Refusal
from bindlens.workspace import Workspace
from bindlens.workspace.configuration import PROJECT_FILE
from bindlens.workspace.inference.names import FileKind, kind_of

# With none of these, the command writes the outputs that the project declares.
_OF_ONE_OUTPUT = (
    *("paths", "compile_commands", "command_line", "language", "output", "namespace"),
    *("pipeline_layouts", "targets", "variant", "includer"),
)


class _Generated(NamedTuple):
    path: str | None  # None for standard output
    text: str
    inputs: set[str]


def run(options: Namespace) -> int:
    is_bare = not any(getattr(options, name) for name in _OF_ONE_OUTPUT)
    if options.output == "-":
        options.output = None
    if not (is_bare or options.output) and (options.check or options.depfile):
        raise Failure("--check and --depfile need a file; name it with -o")
    # Nothing is written until every output has been made.
    made = [_generate(one) for one in (_declared(options) if is_bare else [options])]
    drafts = [saving.draft(one.path, one.text) for one in made if one.path]
    stale = [draft for draft in drafts if not draft.is_current]
    if options.check:
        for draft in stale:
            complain(f"`{relative(draft.path)}` is stale; generate it again")
        return 1 if stale else 0
    if options.depfile:
        inputs = {path for one in made for path in one.inputs}
        outputs = [draft.path for draft in drafts]
        rule = saving.dependencies(selection.absolute(options.depfile), outputs, inputs)
        if not rule.is_current:
            saving.save(rule)
    for draft in stale:
        saving.save(draft)
        complain(f"wrote `{relative(draft.path)}`")
    write("".join(one.text for one in made if not one.path))
    return 0


def _declared(options: Namespace) -> Iterator[Namespace]:
    """Each `[[generate]]` entry, as the arguments that would ask for it."""
    workspace = selection.setup(options).workspace()
    project = workspace.project(selection.absolute(PROJECT_FILE))
    mistakes.refuse_unread(workspace)
    if not project.outputs:
        raise Failure(f"give shaders and --language, or add `[[generate]]` to {PROJECT_FILE}")
    shaders = workspace.shaders_in(os.path.dirname(project.path))
    for one in project.outputs:
        paths = [path for path in shaders if one.files.matches(path)]
        if not paths:
            raise Failure(f"no shader fits the `files` of `{relative(one.path)}`")
        # As in a folder, headers count only if nothing else is meant.
        paths = [path for path in paths if kind_of(path) is not FileKind.HEADER] or paths
        own = {
            "paths": paths,
            "output": one.path,
            "language": one.language,
            "namespace": one.namespace,
            "targets": list(one.targets),
            "variant": one.variant,
            "pipeline_layouts": one.pipeline_layouts,
        }
        yield Namespace(**(vars(options) | own))


def _generate(options: Namespace) -> _Generated:
    path = options.output and selection.absolute(options.output)
    language = OutputLanguage(options.language) if options.language else language_of(path or "")
    if language is None:
        raise Failure("say which language to write, with --language")
    workspace = selection.setup(options).workspace()
    selected = sources.selected(options, workspace)
    shaders = [source.shader for source in selected]
    project = workspace.project(shaders[0].path)
    mistakes.refuse_unread(workspace)
    asked = Options(language, options.namespace or "", project.styles.get(language, Style()))
    described = pipelines.among(shaders, workspace) if options.pipeline_layouts else ()
    try:
        text = output.file(shaders, described, asked)
    except Refusal as refusal:
        raise Failure(
            f"{relative(refusal.path)}: {refusal}" if refusal.path else str(refusal)
        ) from None
    inputs = _inputs(selected, workspace) | {options.compile_commands}
    return _Generated(path, text, {selection.absolute(one) for one in inputs if one})


def _inputs(selected: Sequence[sources.Source], workspace: Workspace) -> set[str | None]:
    found: set[str | None] = set()
    for shader, command in selected:
        found |= {*shader.analysis.texts, *(origin.path for origin in command.origins)}
        found |= {command.source, workspace.project(shader.path).path}
    return {path for path in found if path and os.path.isfile(path)}
