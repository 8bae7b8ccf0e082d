"""`check --baseline`, and the fingerprints that it shares with JSON and SARIF."""

import json
import os
import shutil
from pathlib import Path

import pytest

A, B, C = (f"Texture2D {name} : register(t0);\n" for name in "abc")
CHECK = "check --baseline known.json"
UPDATE = f"{CHECK} --update-baseline"


def known(name="known.json"):
    return json.loads(Path(name).read_text())["findings"]


def new(run):
    return [(one["file"], one["line"]) for one in run.json["findings"]]


@pytest.fixture
def adopted(write, bindlens):
    write(f"//- src/old.slang\n{A}{B}")
    run = bindlens(UPDATE)
    assert (run.status, run.err) == (0, "bindlens: wrote 1 finding to `known.json`\n")


@pytest.mark.parametrize(
    "text",
    [
        f"// A new first line.\nSamplerState s;\n{A}\n\n{B}",
        f"\ufeff\t{A}Texture2D b\n    : register( t0 ); // é\n".replace("\n", "\r\n"),
        B + A,
    ],
    ids=["moved", "reformatted", "swapped"],
)
def test_a_known_finding_stays_hidden(adopted, bindlens, text):
    Path("src/old.slang").write_bytes(text.encode())
    summary = "Checked 1 file: no errors or warnings. The baseline hides 1 finding.\n"
    assert bindlens(CHECK) == (0, summary, "")


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (f"//- lib/old.slang\n{A}{B}", ("lib/old.slang", 2)),
        (f"//- src/old.slang\n{A}{C}{B}", ("src/old.slang", 2)),
        (f"//- src/old.slang\n{A}{C}", ("src/old.slang", 2)),
    ],
    ids=["in another file", "above the old one", "in its place"],
)
def test_a_new_finding_is_shown(adopted, write, bindlens, files, found):
    write(files)
    run = bindlens(f"{CHECK} --format json")
    assert (run.status, new(run)) == (1, [found])


def test_it_hides_only_as_many_of_a_kind_as_it_lists(write, bindlens):
    lost = '#include "lost.slangh"\n'
    write(f"//- a.slang\n{lost}")
    bindlens(UPDATE)
    write(f"//- a.slang\n{lost}{lost}")
    run = bindlens(f"{CHECK} --format json")
    assert (new(run), run.json["known"]) == ([("a.slang", 2)], 1)


def test_a_finding_that_has_become_worse_is_new(adopted, write, bindlens):
    rules = '//- bindlens.toml\nversion = 1\n[rules]\nbinding-overlap = "{}"'
    write(rules.format("error"))
    assert bindlens(CHECK).status == 1
    write(rules.format("info"))
    assert new(bindlens(f"{CHECK} --format json")) == []


def test_it_holds_from_any_folder_and_in_any_checkout(adopted, bindlens, monkeypatch):
    shutil.copytree(".", "../copy of the project", dirs_exist_ok=True)
    monkeypatch.chdir("../copy of the project/src")
    assert bindlens("check --baseline ../known.json").status == 0
    assert bindlens("check --baseline ../known.json -- slangc old.slang -target hlsl").status == 0


def test_sarif_and_json_carry_the_same_fingerprints(adopted, write, bindlens):
    write(f"//- src/new.slang\n{A}{B}")

    def sarif(line):
        (run,) = bindlens(f"{line} --format sarif").json["runs"]
        return [one["partialFingerprints"]["bindlens/v1"] for one in run["results"]]

    fresh, old = sarif("check")
    assert fresh != old and [one["fingerprint"] for one in known()] == [old]
    assert [f["fingerprint"] for f in bindlens("check --format json").json["findings"]] == [
        fresh,
        old,
    ]
    assert sarif(CHECK) == [fresh]


def test_an_update_drops_what_is_fixed_and_keeps_what_was_not_checked(write, bindlens):
    write("".join(f"//- {name}.slang\n{A}{B}" for name in ("a/fixed", "b/gone", "b/other")))
    bindlens(UPDATE)
    write(f"//- a/fixed.slang\n{A}")
    os.remove("b/gone.slang")
    assert "--update-baseline would drop 2 no longer found" in bindlens(CHECK, "a").out
    assert len(known()) == 3
    bindlens(UPDATE, "a")
    assert [one["file"] for one in known()] == ["b/other.slang"]


def test_a_baseline_that_users_have_committed_keeps_working(write, bindlens):
    write(f"//- src/old.slang\n{A}{B}")
    entry = {"file": "src/old.slang", "rule": "binding-overlap", "severity": "warning"}
    entry["fingerprint"] = "dc162b7d5c4423e0:1"
    Path("known.json").write_text(json.dumps({"version": 1, "root": ".", "findings": [entry]}))
    assert bindlens(CHECK).status == 0


def test_moving_code_does_not_change_the_file(adopted, write, bindlens):
    before = Path("known.json").read_bytes()
    write(f"//- src/old.slang\n// Moved.\n{A}{B}")
    bindlens(UPDATE)
    assert Path("known.json").read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_as_windows_tools_save_it(adopted, bindlens, encoding):
    Path("known.json").write_text(Path("known.json").read_text(), encoding, newline="\r\n")
    assert bindlens(CHECK).status == 0


@pytest.mark.parametrize("line", [CHECK, UPDATE])
@pytest.mark.parametrize(
    "content",
    [b'{"name": "my-package"}', b"<<<<<<< HEAD", b"\xff", b'{"version": 2, "findings": []}'],
)
def test_another_kind_of_file_is_refused_and_kept(bindlens, line, content):
    Path("known.json").write_bytes(content)
    run = bindlens(line)
    assert run.status == 2 and "`known.json` is not a baseline" in run.err
    assert Path("known.json").read_bytes() == content


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (CHECK, "`known.json` was not found"),
        ("check --update-baseline", "needs --baseline"),
        ("check --baseline . --update-baseline", "cannot be read"),
        ("check --baseline nowhere/known.json --update-baseline", "cannot be written"),
    ],
)
def test_a_baseline_that_cannot_be_used(bindlens, line, message):
    run = bindlens(line)
    assert run.status == 2 and message in run.err


def test_a_failed_update_leaves_the_old_file(adopted, write, bindlens, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    before = Path("known.json").read_bytes()
    write(f"//- src/new.slang\n{A}{B}")
    monkeypatch.setattr(os, "fsync", full)
    assert bindlens(UPDATE).status == 2
    assert (Path("known.json").read_bytes(), sorted(os.listdir())) == (
        before,
        ["known.json", "src"],
    )


def test_a_check_that_could_not_run_is_not_recorded(adopted, write, bindlens):
    before = Path("known.json").read_bytes()
    write("//- bindlens.toml\nversion =")
    assert (bindlens(UPDATE).status, Path("known.json").read_bytes()) == (2, before)
    assert bindlens(CHECK).status == 2
