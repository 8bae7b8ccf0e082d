"""Which old files `diff` compares with: branches, links and submodules."""

import os
import shutil
from pathlib import Path

import pytest

from systems import needs_links

AT = "Texture2D a : register(t{});\n".format
MAIN = '[shader("compute")] void main() {}\n'


def shader(header):
    return f'//- a.slang\n#include "{header}"\n{MAIN}'


def values(run):
    return [(v["before"], v["after"]) for one in run.json["changes"] for v in one["values"]]


def test_three_dots_compare_from_where_the_branch_left(commit, write, git, bindlens):
    commit(f"//- a.slang\n{AT(0)}")
    git("branch", "feature")
    commit(f"//- a.slang\n{AT(1)}")
    git("checkout", "-q", "feature")
    assert values(bindlens("diff main --format json")) == [("t1", "t0")]
    assert bindlens("diff main...") == (0, "Since main...: nothing moved.\n", "")
    commit(f"//- a.slang\n{AT(2)}")
    write(f"//- a.slang\n{AT(3)}")
    assert values(bindlens("diff main... --format json")) == [("t0", "t3")]
    assert values(bindlens("diff main...HEAD --format json")) == [("t0", "t3")]
    assert "write `feature...`" in bindlens("diff feature...main").err
    assert "`nowhere` is not a revision" in bindlens("diff nowhere...").err


def test_branches_without_a_common_commit(commit, git, bindlens):
    commit(f"//- a.slang\n{AT(0)}")
    git("checkout", "-q", "--orphan", "other")
    commit(f"//- a.slang\n{AT(1)}")
    run = bindlens("diff main...")
    assert run.status == 2 and "no commit in common" in run.err


def test_before_the_first_commit_everything_is_added(write, git, bindlens):
    write(f"//- bindlens.toml\nversion = 1\n//- staged.slang\n{AT(0)}")
    git("add", ".")
    write(f"//- src/untracked.slang\n{AT(1)}")
    run = bindlens("diff --format json")
    assert (run.status, values(run)) == (0, [(None, "t1"), (None, "t0")])
    assert bindlens("diff main").status == 2


def remake(path, kind):
    """Make `inc` or `inc/h.slangh` a link to a version, or else a plain copy of it."""
    target = Path(kind.removeprefix("copy "), *Path(path).parts[1:]).absolute()
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    Path(path).unlink(missing_ok=True)
    Path(path).parent.mkdir(exist_ok=True)
    if kind.startswith("copy"):
        (shutil.copytree if target.is_dir() else shutil.copy)(target, path)
    else:
        os.symlink(os.path.relpath(target, Path(path).parent), path)


@needs_links
@pytest.mark.parametrize("path", ["inc", "inc/h.slangh"])
@pytest.mark.parametrize(("old", "new"), [("v1", "v2"), ("copy v1", "v2"), ("v1", "copy v2")])
def test_a_link_leads_where_it_led_then(commit, write, bindlens, path, old, new):
    write(f"//- v1/h.slangh\n{AT(1)}//- v2/h.slangh\n{AT(2)}{shader('inc/h.slangh')}")
    remake(path, old)
    commit()
    remake(path, new)
    run = bindlens("diff --format json")
    assert (run.status, values(run), run.json["notCompared"]) == (1, [("t1", "t2")], [])
    commit()
    assert values(bindlens("diff HEAD~ --format json")) == [("t1", "t2")]


@needs_links
def test_a_chain_of_links_to_a_file_that_is_gone(commit, write, git, bindlens):
    write(f"//- old/h.slangh\n{AT(1)}//- new/h.slangh\n// Rewritten.\n{AT(2)}{shader('h.slangh')}")
    os.symlink("current/h.slangh", "h.slangh")
    remake("current", "old")
    commit()
    remake("current", "new")
    git("rm", "-qr", "old")
    assert values(bindlens("diff --format json")) == [("t1", "t2")]


@needs_links
def test_a_link_that_led_in_a_circle(commit, write, bindlens):
    os.symlink("h.slangh", "h.slangh")
    commit(shader("h.slangh"))
    os.remove("h.slangh")
    write(f"//- h.slangh\n{AT(1)}")
    run = bindlens("diff --format json")
    assert (run.status, run.json["notCompared"][0]["side"]) == (2, "before")


@pytest.fixture
def submodule(commit, write, git):
    """Gives a function that commits a version of the submodule's header."""

    def version(slot, *options):
        write(f"//- sdk/h.slangh\n{AT(slot)}")
        git("-C", "sdk", "add", ".")
        git("-C", "sdk", "commit", "-qm", "Header", *options)

    git("init", "-q", "sdk")
    version(1)
    commit(shader("sdk/h.slangh"))
    return version


def test_a_submodule_is_as_it_was_then(submodule, write, bindlens, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", os.path.abspath(".git/index"))  # as in a hook
    write(f"//- sdk/h.slangh\n{AT(2)}")
    assert values(bindlens("diff --format json")) == [("t1", "t2")]
    monkeypatch.delenv("GIT_INDEX_FILE")
    submodule(3)
    assert values(bindlens("diff --format json")) == [("t1", "t3")]


def test_a_submodule_whose_old_commit_is_not_here(submodule, git, bindlens):
    submodule(2, "--amend")
    git("-C", "sdk", "reflog", "expire", "--expire=now", "--all")
    git("-C", "sdk", "gc", "-q", "--prune=now")
    run = bindlens("diff")
    assert run.status == 2 and "submodule whose old commit has not been fetched" in run.out
