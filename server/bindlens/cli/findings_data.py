"""Findings for programs: JSON and GitHub's workflow commands."""

import os
from collections.abc import Iterable, Iterator

from bindlens.cli.findings_text import sentence
from bindlens.cli.places import Places, Region
from bindlens.cli.terminal import Record, harmless
from bindlens.findings import Finding, Severity

_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_GITHUB_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY_ESCAPES = _GITHUB_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def finding_record(finding: Finding, places: Places) -> Record:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        **_region_record(places.region(finding.location)),
        "holdsFor": finding.holds_for,
        "related": [
            {"message": message, **_region_record(places.region(location))}
            for location, message in finding.related
        ],
        "fixes": [
            {
                "title": fix.title,
                "safe": fix.safe,
                "edits": [
                    {"text": text, **_region_record(places.region(location))}
                    for location, text in fix.edits
                ],
            }
            for fix in finding.fixes
        ],
    }


def github(findings: Iterable[Finding], places: Places) -> Iterator[str]:
    """One line for each finding. Only these lines may be workflow commands."""
    for finding in findings:
        region = places.region(finding.location)
        properties = _region_record(region) | {"title": f"bindlens: {finding.rule}"}
        properties["col"] = properties.pop("column")
        if region.line != region.end_line:  # GitHub takes columns only within one line
            del properties["col"], properties["endColumn"]
        listed = ",".join(
            f"{name}={str(value).translate(_GITHUB_PROPERTY_ESCAPES)}"
            for name, value in properties.items()
        )
        related = (f"{places.region(location)}: {note}" for location, note in finding.related)
        message = "\n".join((sentence(finding), *related)).translate(_GITHUB_ESCAPES)
        level = _GITHUB_LEVELS.get(finding.severity, "notice")
        yield f"::{level} {harmless(listed)}::{harmless(message)}\n"


def _region_record(region: Region) -> Record:
    return {
        "file": region.file.replace(os.sep, "/"),
        "line": region.line,
        "column": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    }
