"""The part of a header that can change the slots which other files write down.

An engine has headers that hundreds of shaders include. Whoever adds resources to one should not
wait for all of those to be laid out again after each line.
"""

from collections.abc import Iterator

from bindlens.analysis import Analysis
from bindlens.syntax.cursor import without_comments


def frame(analysis: Analysis, path: str) -> list[str]:
    """A file's words without its functions, and without the resources that it spells out.

    Macros, constants and types remain, and so does all that the analysis did not see.
    """
    content = without_comments(analysis.texts[path].content)
    kept, at = list[str](), 0
    for start, end in sorted(_struck_out(analysis, path, content)):
        if start >= at:
            lines = content[start:end].splitlines()
            kept += content[at:start], *(line for line in lines if line.lstrip().startswith("#"))
            at = end
    lines = "\n".join((*kept, content[at:])).replace(";", "\n").splitlines()
    return [" ".join(words) for line in lines if (words := line.split())]


def _struck_out(analysis: Analysis, path: str, content: str) -> Iterator[tuple[int, int]]:
    for root in {binding.root for binding in analysis.layout.bindings if not binding.entry}:
        origin = root and analysis.origin(root.extent)
        if root and origin and origin.editable and origin.location.path == path:
            _, start, end = origin.location
            has_members = root.transparent and content[end:].lstrip().startswith("{")
            yield start, content.find("}", end) + 1 or end if has_members else end
    for function in analysis.program.names.all_functions():
        name = analysis.locate(function.span)
        if name.path == path and function.body_span:
            body = analysis.locate(function.body_span)
            head = max(content.rfind(mark, 0, name.start) for mark in "\n;{}") + 1
            if body.path == path and "\\" not in content[head : body.end]:
                yield head, body.end
