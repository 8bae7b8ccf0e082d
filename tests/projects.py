import os

from bindlens.workspace import Workspace
from fixture import parse, slots


class Project:
    """A folder of files and a workspace on it, addressed by relative names."""

    def __init__(self, root, text, **options):
        self.root = root
        self.write(text)
        self.workspace = Workspace([str(root)], **options)

    def write(self, text):
        parse(text).write(self.root)

    def path(self, name):
        return str(self.root / name)

    def name(self, path):
        return path and os.path.relpath(path, self.root).replace(os.sep, "/")

    def open(self, name, content=None):
        """The open files that this affects."""
        content = (self.root / name).read_text() if content is None else content
        return list(map(self.name, self.workspace.overlay(self.path(name), content)))

    def report(self, name, **options):
        return self.workspace.report(self.path(name), **options)

    def invocation(self, name):
        return self.report(name).views[0].command.invocation

    def slots(self, name):
        return slots(self.report(name).views[0].layout)

    def targets(self, name):
        """Those that are checked."""
        commands = self.report(name).commands
        return list(dict.fromkeys(one.invocation.target for one in commands if one.checked))

    def findings(self, name, rule=None):
        found = self.report(name, complete=True).findings.values()
        loud = ("error", "warning")
        return [
            f for own in found for f in own if f.rule == rule or (not rule and f.severity in loud)
        ]

    def mistakes(self):
        """The file, line and message of each mistake in the configuration."""
        report = self.workspace.configuration_report()
        return [
            (self.name(path), report.texts[path].position(one.location.start)[0] + 1, one.message)
            for path, findings in report.findings.items()
            for one in findings
        ]
