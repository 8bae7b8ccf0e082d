"""A name for each finding that stays the same when its lines move or its message is reworded."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable

from bindlens.cli.places import Places
from bindlens.findings import Finding

_DIGITS = 16


def fingerprints(findings: Iterable[Finding], places: Places) -> dict[Finding, str]:
    """It is made of the rule, the file, the names involved and the marked code.

    Findings that agree in all of those are numbered in order.
    """
    seen: Counter[str] = Counter()
    named = {}
    for finding in findings:
        path, start, end = finding.location
        marked = "".join(places.text(path).content[start:end].split())
        names = sorted({*finding.about})  # Two declarations that clash may change places.
        identity = [finding.rule, portable_name(path, places), names, marked]
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:_DIGITS]
        seen[digest] += 1
        named[finding] = f"{digest}:{seen[digest]}"
    return named


def portable_name(path: str, places: Places) -> str:
    """A file's name as it is on any machine: from the base folder, with `/` and perhaps `..`."""
    name = places.name(path)
    if os.path.isabs(name) and os.path.splitdrive(name)[0] == os.path.splitdrive(places.base)[0]:
        name = os.path.relpath(name, places.base)
    return name.replace(os.sep, "/")
