"""Asks git how the checkout differs from a revision. The checkout is only read."""

import os
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.cli.terminal import Failure

ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"  # modes
# A hook has these set for its own repository. They would mislead git in a submodule.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class Refused(Failure):
    """Git failed. The message is its own."""


class Difference(NamedTuple):
    """What a path held at the revision."""

    path: str
    mode: str
    object_id: str
    renamed_to: str | None = None


class Repository(NamedTuple):
    top: str  # a real path
    is_submodule: bool = False

    @classmethod
    def around(cls, folder: str) -> "Repository":
        try:
            top = cls(folder)._git("rev-parse", "--show-toplevel")
        except Refused as error:
            raise Failure(f"`diff` needs a git repository; git says: {error}") from None
        return cls(os.path.realpath(os.fsdecode(top.rstrip(b"\r\n"))))

    def tree(self, revision: str) -> str:
        """The id to compare with. `main...` is the commit at which this branch left `main`."""
        name, dots, end = revision.partition("...")
        if dots and end not in ("", "HEAD"):
            raise Failure(f"`diff` compares with the files as they are now; write `{name}...`")
        name = (name or "HEAD") if dots else revision
        if name == "HEAD" and not self._find(name):  # There is no commit yet.
            return self._git("hash-object", "-t", "tree", "--stdin").decode().strip()
        # A suffix would become part of the pattern in a revision such as `:/subject`.
        if not (commit := self._find(f"{self._find(name) or name}^{{commit}}")):
            raise Failure(f"`{name}` is not a revision of this repository")
        try:
            return self._git("merge-base", commit, "HEAD").decode().strip() if dots else commit
        except Refused:
            raise Failure(
                f"`{name}` and HEAD have no commit in common; if this clone is shallow, fetch more"
            ) from None

    def untracked(self) -> list[str]:
        listing = self._git("ls-files", "-z", "--others", "--exclude-standard")
        return list(map(self._path, listing.split(b"\0")[:-1]))

    def differences(self, tree: str) -> Iterator[Difference]:
        """The tracked paths that may have changed. A file that was only touched is among them."""
        options = "-z", "--raw", "--no-abbrev", "-M", "--ignore-submodules=none"
        fields = iter(self._git("diff-index", *options, tree, "--").split(b"\0")[:-1])
        for header in fields:
            mode, _, object_id, _, status = header.decode().lstrip(":").split()
            path = self._path(next(fields))
            renamed_to = self._path(next(fields)) if status.startswith("R") else None
            yield Difference(path, mode, object_id, renamed_to)

    def blob(self, object_id: str) -> bytes:
        return self._git("cat-file", "blob", object_id)

    def _find(self, name: str) -> str | None:
        try:
            return self._git("rev-parse", "--verify", "--end-of-options", name).decode().strip()
        except Refused:
            return None

    def _path(self, listed: bytes) -> str:
        return os.path.normpath(os.path.join(self.top, os.fsdecode(listed)))

    def _git(self, *arguments: str) -> bytes:
        unset = _HOOK_VARIABLES if self.is_submodule else ()
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self.top, env=environment, input=b"", capture_output=True
            )
        except OSError as error:
            raise Failure(f"`diff` needs git, which cannot be run: {error.strerror}") from None
        if done.returncode:
            raise Refused(done.stderr.decode(errors="replace").partition("\n")[0])
        return done.stdout
