"""A file of known findings, which `check` then hides."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Literal

import msgspec

from bindlens.cli.fingerprints import portable_name
from bindlens.cli.places import Places
from bindlens.cli.replacing import replace_file
from bindlens.cli.terminal import Failure, counted, relative
from bindlens.findings import Finding, Severity
from bindlens.workspace.tree import is_within

# These say that the check itself is incomplete, which must never be hidden.
_NEVER_KNOWN = ("invalid-configuration", "internal-error")


class _Known(msgspec.Struct, frozen=True, order=True):
    file: str
    rule: str
    fingerprint: str
    severity: Severity
    message: str = ""  # for whoever reviews the file


class _Content(msgspec.Struct, kw_only=True):
    version: Literal[1]
    root: str | None = None  # the folder that names count from, relative to the baseline's
    findings: list[_Known]


class Baseline:
    def __init__(self, path: str, top: str, *, may_be_new: bool) -> None:
        """File names count from `top`, unless the baseline says where they count from."""
        self._name, self._path = relative(os.path.abspath(path)), os.path.realpath(path)
        content = self._read(may_be_new)
        folder = os.path.dirname(self._path)
        self.root = os.path.normpath(os.path.join(folder, content.root)) if content.root else top
        self._known = {known.fingerprint: known for known in content.findings}

    def hides(self, finding: Finding, fingerprint: str) -> bool:
        """A finding that has become more severe counts as new."""
        known = self._known.get(fingerprint)
        return known is not None and finding.severity.rank >= known.severity.rank

    def outdated(self, found: Mapping[Finding, str], covers: Callable[[str], bool]) -> set[str]:
        """The fingerprints that are no longer found, in files that were checked or are gone."""
        missing = self._known.keys() - found.values()
        paths = {one: os.path.join(self.root, self._known[one].file) for one in missing}
        return {
            fingerprint
            for fingerprint, path in paths.items()
            if covers(os.path.normpath(path)) or not os.path.lexists(path)
        }

    def update(
        self, found: Mapping[Finding, str], covers: Callable[[str], bool], places: Places
    ) -> str:
        """Record these findings, and keep those of files that this check did not cover."""
        for fingerprint in self.outdated(found, covers):
            del self._known[fingerprint]
        for finding, fingerprint in found.items():
            if finding.rule not in _NEVER_KNOWN:
                file = portable_name(finding.location.path, places)
                known = _Known(file, finding.rule, fingerprint, finding.severity, finding.message)
                self._known[fingerprint] = known
        try:
            replace_file(self._path, self._text().encode("ascii"))
        except OSError as error:
            raise Failure(f"`{self._name}` cannot be written: {error.strerror}") from None
        return f"wrote {counted(len(self._known), 'finding')} to `{self._name}`"

    def _read(self, may_be_new: bool) -> _Content:
        try:
            with open(self._path, "rb") as file:
                data = file.read()
            if data or not may_be_new:
                return msgspec.convert(json.loads(data), _Content)
        except FileNotFoundError:
            if not may_be_new:
                hint = "--update-baseline writes it"
                raise Failure(f"`{self._name}` was not found; {hint}") from None
        except OSError as error:
            raise Failure(f"`{self._name}` cannot be read: {error.strerror}") from None
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            hint = "mend it, or delete it and use --update-baseline"
            raise Failure(f"`{self._name}` is not a baseline ({error}); {hint}") from None
        return _Content(version=1, findings=[])

    def _text(self) -> str:
        """One finding to a line, in an order that moving code does not change."""
        folder, head = os.path.dirname(self._path), '"version": 1'
        if is_within(folder, self.root):  # Else the two may not move together.
            root = os.path.relpath(self.root, folder).replace(os.sep, "/")
            head += f', "root": "{root}"'
        rows = (json.dumps(msgspec.structs.asdict(known)) for known in sorted(self._known.values()))
        lines = ",".join(f"\n  {row}" for row in rows)
        return f'{{{head}, "findings": [{lines}\n]}}\n'
