"""From files and configuration to command lines, layouts and merged findings."""

from bindlens.workspace.model import Cancelled, Choice, Command, Monitor, Report, Settings, View
from bindlens.workspace.workspace import Workspace

__all__ = ["Cancelled", "Choice", "Command", "Monitor", "Report", "Settings", "View", "Workspace"]
