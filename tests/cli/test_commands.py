"""`explain`, `--help` and `--version`."""

from pathlib import Path

import pytest

from bindlens import __version__, checks


def test_explain(bindlens):
    assert [line.split()[0] for line in bindlens("explain").out.splitlines()] == sorted(
        checks.RULES
    )
    assert checks.RULES["binding-overlap"].page.strip() in bindlens("explain binding-overlap").out
    assert "did you mean `binding-overlap`?" in bindlens("explain binding-overlaps").err


def test_version(bindlens):
    assert bindlens("--version") == (0, f"bindlens {__version__}\n", "")


@pytest.mark.parametrize("command", ["layout", "check", "diff", "explain", "init", "serve"])
def test_the_manual_has_every_option(bindlens, command):
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    options = {word.strip("[],.") for word in bindlens(f"{command} --help").out.split()}
    assert f"bindlens {command}" in manual
    assert [one for one in options if one.startswith("--") and one not in manual] == []


def test_an_internal_error_is_not_mistaken_for_a_finding(bindlens, monkeypatch, caplog):
    monkeypatch.delattr(checks, "RULES")
    assert bindlens("explain").status == 2
    assert "internal error" in caplog.text
