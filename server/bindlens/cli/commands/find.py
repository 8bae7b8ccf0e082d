"""`bindlens find`."""

import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Mapping

from bindlens.cli import find_output, mistakes, parallel, selection, unmodelled
from bindlens.cli.places import Places
from bindlens.cli.selection import Setup
from bindlens.cli.terminal import Failure
from bindlens.workspace import Workspace
from bindlens.workspace.index.free import free_runs
from bindlens.workspace.index.holdings import Holding, Holdings, holdings_of
from bindlens.workspace.index.query import Query, in_order
from bindlens.workspace.inference.names import is_shader_by_name


class _Surveyor:
    """The job of `find`."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.workspace = setup.workspace()

    def __reduce__(self) -> tuple[type["_Surveyor"], tuple[Setup]]:
        return _Surveyor, (self._setup,)

    def __call__(self, path: str) -> Holdings:
        wanted = self._setup.settings.targets or (None,)
        return Holdings.union([holdings_of(path, self.workspace, target) for target in wanted])


def run(options: Namespace) -> int:
    query = _query(options)
    surveyor = _Surveyor(selection.setup(options))
    workspace, places = surveyor.workspace, Places(surveyor.workspace.files)
    paths = selection.files(options, workspace)
    unread = dict.fromkeys(selection.unlisted_folders(workspace), selection.UNLISTED)
    if not paths:
        raise Failure("no shader was found")
    for path in paths:  # Workers would keep the configuration's mistakes to themselves.
        workspace.is_excluded(path)
    results = parallel.run_on_files("Searching", surveyor, paths, workspace)
    unread |= {
        path: _why_unread(path, workspace)
        for path, result in results.items()
        if not (result.targets or result.unsettled)
    }
    holders = _holders(results)
    if options.free:
        free = free_runs(holders, Holdings.union(results.values()).targets, query)
        answer = find_output.Answer({}, free, results, unread)
    else:
        found = {one: holders[one] for one in in_order(holders) if query.matches(one)}
        answer = find_output.Answer(found, None, results, unread)
    find_output.print_answer(answer, options.format, places)
    if mistakes.tell(workspace):
        return 2
    return 0 if answer.found or answer.free else 1


def _why_unread(path: str, workspace: Workspace) -> str:
    if workspace.analysis(path):
        return "there is no command for that target"
    return unmodelled.by_name(path) or selection.NO_SHADER


def _query(options: Namespace) -> Query:
    """The last words are paths if they exist, or are spelled as only a path could be."""
    words, options.paths = list(options.words), []
    while words and _is_path(words[-1], may_be_name=len(words) == 1 and not options.free):
        options.paths.insert(0, words.pop())
    query = Query.parse(" ".join(words))
    if query.is_ambiguous:
        raise Failure("give one slot, or one run such as `t3-t7`, in one space or set")
    if not options.free:
        if not query.text:
            raise Failure("say what to find: a name, or a slot such as `t7 space2`")
        return query
    if (query := query.of_kinds()).words:
        raise Failure(f"--free takes slots, such as `t space2` or `set 1`, not `{query.words[0]}`")
    return query


def _is_path(word: str, *, may_be_name: bool) -> bool:
    """A folder may be called `albedo`, and a member `material.frag`."""
    is_shader, exists = is_shader_by_name(word), os.path.exists(word)
    if "/" in word or os.sep in word:
        return True
    return is_shader and exists if may_be_name else is_shader or exists


def _holders(results: Mapping[str, Holdings]) -> dict[Holding, dict[str, tuple[str, ...]]]:
    holders: dict[Holding, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for shader, result in sorted(results.items()):
        for holding, variants in result.held.items():
            holders[holding][shader] = variants
    return holders
