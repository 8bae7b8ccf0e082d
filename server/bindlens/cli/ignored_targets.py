"""Tells when `--target` names only APIs that a shader's compiler does not have."""

from collections.abc import Iterable, Iterator, Sequence

from bindlens.cli.terminal import relative
from bindlens.hosts.nearby import readable
from bindlens.invocation import Language, Target
from bindlens.workspace import Workspace
from bindlens.workspace.inference.clues import clues
from bindlens.workspace.inference.dialects import COMPILERS, targets_of


def notes(asked: Sequence[Target], shaders: Iterable[str], workspace: Workspace) -> Iterator[str]:
    """One for each language. A build may choose another compiler, so an example is looked at."""
    pending = {one for one in Language if set(asked).isdisjoint(targets_of(COMPILERS[one]))}
    for text in readable(workspace.files, shaders):
        if (language := clues(text).language) not in pending or workspace.looks_included(text.path):
            continue
        runs = [one.invocation for one in workspace.report(text.path).commands if one.checked]
        if runs and set(asked).isdisjoint(targets_of(compiler := runs[0].compiler)):
            pending.remove(language)
            yield (
                f"--target {', '.join(asked)} was ignored for {compiler}, which has no such "
                f"target: `{relative(text.path)}`, for one, was checked for {runs[0].target.label}"
            )
