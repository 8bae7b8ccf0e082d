"""Findings as SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from bindlens import __version__, checks
from bindlens.cli.findings_text import sentence
from bindlens.cli.places import Places, Region
from bindlens.cli.terminal import Record
from bindlens.findings import Finding, Fix, Severity

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_ROOT = "SRCROOT"
_DESCRIPTION_CHARACTERS = 1000  # Code scanning takes no more.


def log(findings: Sequence[Finding], fingerprints: Mapping[Finding, str], places: Places) -> Record:
    rules = sorted({finding.rule for finding in findings})
    driver = {"name": "bindlens", "version": __version__, "rules": list(map(_rule, rules))}
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_ROOT: {"uri": Path(places.base).as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, fingerprints[finding], places) for finding in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(name: str) -> Record:
    """The full description is the start of the rule's page, up to its example."""
    rule = checks.RULES[name]
    description = textwrap.shorten(rule.page.partition("```")[0], _DESCRIPTION_CHARACTERS)
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": description},
        "help": {"text": rule.page, "markdown": rule.page},
    }


def _result(finding: Finding, fingerprint: str, places: Places) -> Record:
    return {
        "ruleId": finding.rule,
        "level": _LEVELS.get(finding.severity, "note"),
        "message": _message(sentence(finding)),
        "partialFingerprints": {"bindlens/v1": fingerprint},
        "locations": [_location(places.region(finding.location))],
        "relatedLocations": [
            {"id": at, "message": _message(note), **_location(places.region(location))}
            for at, (location, note) in enumerate(finding.related)
        ],
        "fixes": [_fix(fix, places) for fix in finding.fixes if fix.safe],
    }


def _fix(fix: Fix, places: Places) -> Record:
    replacements: dict[str, list[Record]] = {}
    for location, text in fix.edits:
        region = places.region(location)
        replacement = {"deletedRegion": _region(region), "insertedContent": {"text": text}}
        replacements.setdefault(region.file, []).append(replacement)
    return {
        "description": _message(fix.title),
        "artifactChanges": [
            {"artifactLocation": _artifact(file), "replacements": own}
            for file, own in replacements.items()
        ],
    }


def _message(text: str) -> Record:
    """Escaped, since viewers read `[a](b)` as a link and `{0}` as a placeholder."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}


def _location(region: Region) -> Record:
    artifact = _artifact(region.file)
    return {"physicalLocation": {"artifactLocation": artifact, "region": _region(region)}}


def _artifact(file: str) -> Record:
    if os.path.isabs(file):
        return {"uri": Path(file).as_uri()}
    return {"uri": quote(os.fsencode(file.replace(os.sep, "/"))), "uriBaseId": _ROOT}


def _region(region: Region) -> Record:
    names = ("startLine", "startColumn", "endLine", "endColumn")
    return dict(zip(names, region[1:], strict=True))
