"""The configuration's mistakes, for the commands that do not list them as findings."""

from bindlens.cli.checker import findings_of
from bindlens.cli.places import Places
from bindlens.cli.terminal import Failure, complain
from bindlens.findings import Finding, Severity
from bindlens.workspace import Workspace


def tell(workspace: Workspace) -> bool:
    """Print each on standard error, and say whether any is an error."""
    mistakes = findings_of(workspace.configuration_report())
    for mistake in mistakes:
        complain(_line(mistake, workspace))
    return any(mistake.severity is Severity.ERROR for mistake in mistakes)


def refuse_unread(workspace: Workspace) -> None:
    """With a part of the configuration unread, the flags would be guessed by mistake."""
    report = workspace.configuration_report()
    for mistake in findings_of(report):
        if mistake.severity is Severity.ERROR or not report.complete:
            raise Failure(_line(mistake, workspace))


def _line(mistake: Finding, workspace: Workspace) -> str:
    return f"{Places(workspace.files).region(mistake.location)}: {mistake.message}"
