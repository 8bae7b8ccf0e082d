"""Findings for programs: JSON, SARIF and GitHub's workflow commands."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bindlens import __version__, checks
from bindlens.cli.findings_text import sentence
from bindlens.cli.places import Places, Region
from bindlens.cli.terminal import Line
from bindlens.findings import Finding, Fix, Severity

Record = dict[str, Any]

_SARIF_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_SARIF_ROOT = "SRCROOT"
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


def sarif(findings: Sequence[Finding], places: Places) -> Record:
    rules = sorted({finding.rule for finding in findings})
    driver = {"name": "bindlens", "version": __version__, "rules": list(map(_sarif_rule, rules))}
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_SARIF_ROOT: {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, places) for finding in findings],
    }
    return {"version": "2.1.0", "runs": [run]}


def github(findings: Iterable[Finding], places: Places) -> Iterator[Line]:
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
        yield [f"::{_SARIF_LEVELS.get(finding.severity, 'notice')} {listed}::{message}"]


def _region_record(region: Region) -> Record:
    return {
        "file": region.file.replace(os.sep, "/"),
        "line": region.line,
        "column": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    }


def _sarif_rule(name: str) -> Record:
    rule = checks.RULES[name]
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.page, "markdown": rule.page},
    }


def _sarif_result(finding: Finding, places: Places) -> Record:
    return {
        "ruleId": finding.rule,
        "level": _SARIF_LEVELS.get(finding.severity, "note"),
        "message": _sarif_message(sentence(finding)),
        "locations": [_sarif_location(places.region(finding.location))],
        "relatedLocations": [
            {"id": at, "message": _sarif_message(note), **_sarif_location(places.region(location))}
            for at, (location, note) in enumerate(finding.related)
        ],
        "fixes": [_sarif_fix(fix, places) for fix in finding.fixes if fix.safe],
    }


def _sarif_fix(fix: Fix, places: Places) -> Record:
    replacements: dict[str, list[Record]] = {}
    for location, text in fix.edits:
        region = places.region(location)
        replacement = {"deletedRegion": _sarif_region(region), "insertedContent": {"text": text}}
        replacements.setdefault(region.file, []).append(replacement)
    return {
        "description": _sarif_message(fix.title),
        "artifactChanges": [
            {"artifactLocation": _sarif_artifact(file), "replacements": own}
            for file, own in replacements.items()
        ],
    }


def _sarif_message(text: str) -> Record:
    """Viewers read `[a](b)` as a link, and `{0}` as a placeholder."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}


def _sarif_location(region: Region) -> Record:
    artifact = _sarif_artifact(region.file)
    return {"physicalLocation": {"artifactLocation": artifact, "region": _sarif_region(region)}}


def _sarif_artifact(file: str) -> Record:
    if os.path.isabs(file):
        return {"uri": Path(file).as_uri()}
    return {"uri": quote(os.fsencode(file.replace(os.sep, "/"))), "uriBaseId": _SARIF_ROOT}


def _sarif_region(region: Region) -> Record:
    names = ("startLine", "startColumn", "endLine", "endColumn")
    return dict(zip(names, region[1:], strict=True))
