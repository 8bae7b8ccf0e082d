"""`bindlens diff`."""

import os
from argparse import Namespace

from bindlens.cli import parallel, selection
from bindlens.cli.comparing import formats, not_compared
from bindlens.cli.comparing.comparer import Comparer
from bindlens.cli.comparing.revision import Revision
from bindlens.cli.terminal import Failure, relative, show, show_json, some


def run(options: Namespace) -> int:
    folder, name = selection.absolute(os.curdir), options.revision
    comparer = Comparer(selection.setup(options), Revision(name, folder))
    shaders, passed_over = comparer.search(folder)
    results = parallel.run_on_files("Comparing", comparer, shaders, comparer.workspace)
    entries = formats.by_declaration({path: one.changes for path, one in results.items()})
    gaps = sorted({*passed_over, *(gap for one in results.values() for gap in one.not_compared)})
    unsure = list(dict.fromkeys(relative(gap.path) for gap in gaps if gap.may_hide_move))
    if options.format == "json":
        show_json(formats.record(entries, name) | {"notCompared": not_compared.records(gaps)})
    elif options.format == "text":
        show(not_compared.text(gaps, name))
        show(formats.text(entries, name, len(unsure)))
    else:
        show(formats.markdown(entries, name, len(unsure)))
        show(not_compared.markdown(gaps, name))
    if any(entry.kind.breaks_the_host for entry in entries):
        return 1
    if unsure:
        raise Failure(f"something may have moved in what could not be compared: {some(unsure)}")
    return 0
