"""`check --fix` and `--diff`. A fix that calls itself safe is tried before it is believed."""

import codecs
import difflib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bindlens.cli.checker import Checked, Checker, Task, merged
from bindlens.cli.terminal import Failure, Styled, complain, counted, relative, show
from bindlens.findings import Edit, Fix
from bindlens.layout.facts import Verdict
from bindlens.layout.model import Layout
from bindlens.source.files import Files
from bindlens.workspace import Report, changes
from bindlens.workspace.workspace import edited

_PASSES = 5  # fixes that touch the same text take one pass each
_PATCH_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def fix(checker: Checker, results: dict[Task, Checked]) -> dict[str, str]:
    """Fix the workspace's texts and update `results`. Gives the changed files as they were."""
    workspace, originals = checker.workspace, dict[str, str]()
    for _ in range(_PASSES):
        offered = (next((f for f in one.fixes if f.safe), None) for one in merged(results))
        fixes = [_with_line_ends(fix, workspace.files) for fix in _apart(filter(None, offered))]
        edits = _proven(fixes, checker, results)
        if not edits:
            break
        contents = edited(edits, workspace.files)
        for path, content in contents.items():
            originals.setdefault(path, workspace.files.read(path).content)
            workspace.overlay(path, content)
        results |= {task: checker(task) for task in _readers(contents, results)}
    return originals


def save(originals: Mapping[str, str], files: Files) -> None:
    """A file that cannot be written does not keep the others from it."""
    paths, failures = _one_name_each(originals), []
    for path in paths:
        try:
            _write(os.path.realpath(path), originals[path], files.read(path).content)
        except OSError as error:
            failures.append(f"`{relative(path)}` cannot be written: {error.strerror}")
        except Failure as failure:
            failures.append(str(failure))
    if len(paths) > len(failures):
        complain(f"fixed {counted(len(paths) - len(failures), 'file')}")
    if failures:
        raise Failure("; ".join(failures))


def print_patch(originals: Mapping[str, str], files: Files) -> None:
    """In a pipe, the very bytes that `git apply` needs."""
    for path in _one_name_each(originals):
        with open(path, "rb") as file:
            mark = "\ufeff" * (file.read(3) == codecs.BOM_UTF8)
        lines = _patch(path, mark + originals[path], mark + files.read(path).content)
        if sys.stdout.isatty():
            shown = (line.rstrip("\r\n").expandtabs(4) for line in lines)
            show([Styled(line, _PATCH_STYLES.get(line[:1], ""))] for line in shown)
        else:
            sys.stdout.buffer.write(_encoded("".join(lines)))


def _one_name_each(paths: Iterable[str]) -> list[str]:
    """A file and a link to it are fixed once, under the file's own name."""
    links_first = sorted(paths, key=lambda path: path == os.path.realpath(path))
    return sorted({os.path.realpath(path): path for path in links_first}.values())


def _apart(fixes: Iterable[Fix]) -> Iterator[Fix]:
    """Without those that touch text that an earlier one changes."""
    taken: list[Edit] = []
    for fix in fixes:
        if not any(_touch(edit, other) for edit in fix.edits for other in taken):
            taken += fix.edits
            yield fix


def _touch(one: Edit, other: Edit) -> bool:
    a, b = one.location, other.location
    return a.path == b.path and a.start <= b.end and b.start <= a.end


def _with_line_ends(fix: Fix, files: Files) -> Sequence[Edit]:
    def in_style(edit: Edit) -> Edit:
        first = re.search(r"\r\n?|\n", files.read(edit.location.path).content)
        return edit._replace(text=re.sub(r"\r\n?|\n", first[0] if first else "\n", edit.text))

    return [in_style(edit) for edit in fix.edits]


def _proven(
    fixes: Sequence[Sequence[Edit]], checker: Checker, results: Mapping[Task, Checked]
) -> list[Edit]:
    """All of them if together they move nothing; else those that can be added one by one."""
    every = [edit for edits in fixes for edit in edits]
    if _moves_nothing(every, checker, results):
        return every
    proven: list[Edit] = []
    for edits in fixes:
        if _moves_nothing([*proven, *edits], checker, results):
            proven += edits
    return proven


def _moves_nothing(edits: list[Edit], checker: Checker, results: Mapping[Task, Checked]) -> bool:
    """Also in the includers that were not asked about."""
    workspace, paths = checker.workspace, {edit.location.path for edit in edits}
    includers = (shader for path in paths for shader in workspace.includers(path))
    tasks = list(dict.fromkeys((*_readers(paths, results), *includers)))
    before = [changes.snapshots(_compilable(checker.report(task))) for task in tasks]
    with workspace.trial(edits):
        return not any(
            change.kind is not changes.Kind.ADDED
            for task, old in zip(tasks, before, strict=True)
            for change in changes.compare(old, changes.snapshots(checker.report(task)))
        )


def _compilable(report: Report) -> Report:
    """Without the views that the compiler refuses: no host can rely on their numbers."""

    def is_refused(layout: Layout) -> bool:
        return any(getattr(fact, "verdict", None) is Verdict.REFUSES for fact in layout.facts)

    return replace(
        report, views=tuple(view for view in report.views if not is_refused(view.layout))
    )


def _readers(paths: Iterable[str], results: Mapping[Task, Checked]) -> list[Task]:
    return [task for task, result in results.items() if not result.read.isdisjoint(paths)]


def _write(path: str, original: str, content: str) -> None:
    """Write beside the file and then swap, so that it is never half written."""
    with open(path, "r+b") as file:  # which refuses a read-only file, as a swap would not
        saved = file.read()
    mark = codecs.BOM_UTF8 if saved.startswith(codecs.BOM_UTF8) else b""
    if saved != mark + _encoded(original):
        raise Failure(f"`{relative(path)}` changed while it was being checked, so it was not fixed")
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path), prefix=".bindlens") as folder:
        with open(draft := os.path.join(folder, "draft"), "wb") as new:
            new.write(mark + _encoded(content))
        shutil.copymode(path, draft)
        os.replace(draft, path)


def _patch(path: str, before: str, after: str) -> Iterator[str]:
    name = relative(path).replace(os.sep, "/")
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", content) for content in (before, after))
    for line in difflib.unified_diff(old, new, f"a/{name}", f"b/{name}"):
        if line.endswith("\n"):
            yield line
        else:
            yield from (f"{line}\n", "\\ No newline at end of file\n")


def _encoded(content: str) -> bytes:
    return content.encode("utf-8", "surrogateescape")
