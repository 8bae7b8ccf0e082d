"""Holds a project's host structs against its shaders' buffers.

`links` searches text for the host files that meet a shader. `pairing` parses the few that may hold
a copy of a buffer. The rule `host-mismatch` words how the two differ, and `reports` adds that to
complete reports. `check` runs them all.
"""

from bindlens.workspace.hosts.check import HostCheck
from bindlens.workspace.hosts.reports import in_both_files, is_about_hosts, with_shaders

__all__ = ["HostCheck", "in_both_files", "is_about_hosts", "with_shaders"]
