"""What `check` prints, in each format."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bindlens.cli import findings_data, findings_text
from bindlens.cli.coverage import Coverage, details
from bindlens.cli.places import Places
from bindlens.cli.terminal import (
    Record,
    complain,
    counted,
    json_path,
    plain,
    show,
    show_json,
    write,
)
from bindlens.findings import SERIOUS, Finding, Severity


class Result(NamedTuple):
    findings: Sequence[Finding]  # without those that the baseline hides
    fingerprints: Mapping[Finding, str]  # only if a baseline or the format needs them
    coverage: Coverage
    known: int = 0  # findings that the baseline hides
    outdated: int = 0  # entries of the baseline that are no longer found


def print_result(result: Result, options: Namespace, here: Places, from_top: Places) -> None:
    """Code hosts get names `from_top` of the repository. The others get them from `here`."""
    if options.format == "json":
        show_json(_record(result, here))
        return
    levels = shown_levels(options)
    shown = [finding for finding in result.findings if finding.severity in levels]
    closing = [
        *details(result.coverage, everything=options.all or options.fail_on == "unsure"),
        [" ".join(_summary(result, shown, may_fix=not options.fix))],
    ]
    if options.format in ("text", "concise"):
        style = findings_text.excerpts if options.format == "text" else findings_text.concise
        show([*style(shown, here), *closing])
        return
    if options.format == "github":
        write("".join(findings_data.github(shown, from_top)))
    else:
        from bindlens.cli import sarif

        show_json(sarif.log(shown, result.fingerprints, from_top))
    for line in closing:
        complain(plain(line))


def shown_levels(options: Namespace) -> Sequence[Severity]:
    """Infos say why a number is in doubt. They help with one shader, but a folder has too many."""
    if options.all or options.format == "json":
        return list(Severity)
    one_file = len(options.paths) == 1 and not os.path.isdir(options.paths[0])
    return (*SERIOUS, Severity.INFO) if one_file or options.command_line else SERIOUS


def _summary(result: Result, shown: Sequence[Finding], *, may_fix: bool) -> Iterator[str]:
    """The sentences of the last line."""
    checked, unsure, skipped, pairs, unread_hosts = result.coverage
    if not (checked or skipped or shown):
        yield "Nothing to check: no shader was found."
        return
    extent = counted(checked, "file")
    if unsure:
        extent += f" ({len(unsure)} unsure)"
    if skipped:
        extent += f", skipped {len(skipped)}"
    counts = Counter(finding.severity for finding in shown)
    told = ", ".join(counted(counts[level], level) for level in Severity if counts[level])
    yield f"Checked {extent}: {told or 'no errors or warnings'}."
    if pairs:
        yield f"Compared {counted(pairs, 'pair')} of a host struct and a buffer."
    if unread_hosts:
        yield f"{counted(len(unread_hosts), 'host file')} could not be read whole."
    if result.known:
        yield f"The baseline hides {counted(result.known, 'finding')}."
    if result.outdated:
        yield f"--update-baseline would drop {result.outdated} no longer found."
    if may_fix and (fixable := sum(any(fix.safe for fix in one.fixes) for one in shown)):
        yield f"--fix can fix {fixable}."
    if notes := len(result.findings) - len(shown):
        yield f"--all shows {counted(notes, 'further note')}."


def _record(result: Result, places: Places) -> Record:
    checked, unsure, skipped, pairs, unread_hosts = result.coverage
    return {
        "version": 1,
        "findings": [
            findings_data.finding_record(one, places) | {"fingerprint": result.fingerprints[one]}
            for one in result.findings
        ],
        "summary": {"checked": checked, "unsure": len(unsure), "skipped": len(skipped)},
        "unsure": [{"file": json_path(path), "doubts": doubts} for path, doubts in unsure.items()],
        "skipped": [
            {"file": json_path(path), "reason": reason} for path, reason in skipped.items()
        ],
        "hosts": {
            "pairs": pairs,
            "unread": [
                {"file": json_path(path), "reason": why} for path, why in unread_hosts.items()
            ],
        },
        "known": result.known,
    }
