import json
import os
import shutil
import subprocess
from typing import NamedTuple

import pytest

import schemas
from bindlens.cli import main
from fixture import parse


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return schemas.validate(json.loads(self.out))


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a fixture's files into the current folder, which starts empty."""
    monkeypatch.chdir(tmp_path)
    return lambda text: parse(text).write(tmp_path)


@pytest.fixture
def bindlens(write, capsysbinary, monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "120")

    def run(line="", *more):
        try:
            status = main([*line.split(), *more])
        except SystemExit as exit_:
            status = exit_.code
        out, err = (data.decode("utf-8", "surrogateescape") for data in capsysbinary.readouterr())
        return Run(status, out, err)

    return run


@pytest.fixture
def lock(monkeypatch):
    """Makes a folder refuse to be listed. A mode would not, for root or on Windows."""

    def lock(folder):
        locked, scandir = os.path.abspath(folder), os.scandir

        def refuse(path="."):
            if path == locked:
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        monkeypatch.setattr(os, "scandir", refuse)

    return lock


@pytest.fixture
def git(write, monkeypatch):
    """Makes the current folder a repository without commits, and runs git."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        return subprocess.check_output(["git", *identity, *arguments], text=True)

    git("init", "-q", "-b", "main")
    return git


@pytest.fixture
def commit(write, git):
    def commit(text=None):
        if text:
            write(text)
        git("add", ".")
        git("commit", "-qm", "Shaders")

    return commit
