import os
import random

import pytest

from bindlens import limits
from bindlens.source.files import Files, Unreadable


def test_bytes_survive_the_round_trip_without_their_bom(tmp_path):
    data = b"// caf\xe9\r\nint a;"
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbf" + data)
    content = Files().read(str(tmp_path / "a")).content
    assert content.encode("utf-8", "surrogateescape") == data


def _utf16(path):
    path.write_text("int a;", encoding="utf-16")


def _huge(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs pipes and symbolic links")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (_utf16, "UTF-16 or binary"),
        (_huge, "larger than 16 MB"),
        (os.mkdir, "is a folder"),
        (lambda path: None, "was not found"),
        pytest.param(lambda path: os.mkfifo(path), "pipe or a device", marks=_POSIX),
        pytest.param(lambda path: path.symlink_to(path), "cannot be read", marks=_POSIX),
    ],
)
def test_what_is_not_text_is_refused_with_its_cause(tmp_path, make, reason):
    make(tmp_path / "a")
    with pytest.raises(Unreadable, match=reason):
        Files().read(str(tmp_path / "a"))


@pytest.mark.parametrize(
    ("content", "reason"),
    [("a\0", "binary"), ("a" * (limits.FILE_BYTES + 1), "larger")],
    ids=["binary", "huge"],
)
def test_so_is_unsaved_text(content, reason):
    files = Files()
    files.overlay("untitled:1", content)
    with pytest.raises(Unreadable, match=reason):
        files.read("untitled:1")


def test_opening_and_closing_a_saved_file_changes_nothing(tmp_path):
    (tmp_path / "a").write_text("saved")
    files, path = Files(), str(tmp_path / "a")
    text = files.read(path)
    files.overlay(path, "saved")
    assert files.read(path) is text
    files.overlay(path, None)
    assert files.read(path) is text
    assert files.changed_since(0) == set()


def test_closing_goes_back_to_what_the_disk_holds_now(tmp_path):
    (tmp_path / "a").write_text("old")
    files, path = Files(), str(tmp_path / "a")
    files.read(path)
    files.overlay(path, "typed")
    (tmp_path / "a").write_text("new")
    assert files.refresh() == set()
    assert files.read(path).content == "typed"
    version = files.version
    files.overlay(path, None)
    assert files.read(path).content == "new"
    assert files.changed_since(version) == {path}


def test_refresh_sees_edits_within_one_clock_tick_and_files_that_come_and_go(tmp_path):
    files, folders = Files(), [str(tmp_path)]
    edited, created, deleted = (tmp_path / name for name in ("edited", "created", "deleted"))
    for path in (edited, deleted):
        path.write_text("1")
        files.read(str(path))
    assert files.find("created", folders) is None
    (tmp_path / "unrelated").touch()
    assert files.refresh() == set()
    edited.write_text("2")
    created.touch()
    deleted.unlink()
    assert files.refresh() == {str(edited), str(created), str(deleted)}
    assert files.find("created", folders) == str(created)


def test_a_skimmed_file_that_is_only_touched_or_opened_has_not_changed(tmp_path):
    (tmp_path / "a").write_text("saved")
    files, path = Files(), str(tmp_path / "a")
    files.skim(path)
    (tmp_path / "a").write_text("saved")
    files.refresh()
    files.overlay(path, "saved")
    assert files.changed_since(0) == set()


def test_whoever_skimmed_a_file_learns_of_its_change(tmp_path):
    choose = random.Random(1).choice
    for number in range(300):
        files, file = Files(), tmp_path / str(number)
        file.write_text("a")
        path, seen = str(file), []
        for step in ["skim", *(choose(["skim", "save", "save", "type", "read"]) for _ in range(4))]:
            if step == "save":
                file.write_text(choose("ab"))
            elif step == "type":
                files.overlay(path, choose(["a", "b", None]))
            else:
                seen.append((getattr(files, step)(path).content, files.version))
        files.refresh()
        now = files.read(path).content
        assert all(old == now or path in files.changed_since(version) for old, version in seen)


def test_find_gives_the_stored_spelling(tmp_path):
    (tmp_path / "Lights").mkdir()
    (tmp_path / "Lights/Sun.h").touch()
    found = Files().find("..\\lights\\SUN.H", [str(tmp_path / "Lights")])
    assert found == str(tmp_path / "Lights" / "Sun.h")


def test_find_prefers_the_exact_name_and_a_file(tmp_path):
    folders = [tmp_path / name for name in ("folder", "case", "exact")]
    for folder in folders:
        folder.mkdir()
    (tmp_path / "folder/a").mkdir()
    (tmp_path / "case/A").touch()
    (tmp_path / "exact/a").touch()
    files, folders = Files(), [str(folder) for folder in folders]
    ignores_case = (tmp_path / "case/a").exists()  # then a compiler stops at that folder too
    assert files.find("a", folders) == str(tmp_path / ("case/A" if ignores_case else "exact/a"))
    assert files.find("a", folders[:2]) == str(tmp_path / "case/A")


def test_find_sees_a_file_that_was_never_saved(tmp_path):
    files, path = Files(), str(tmp_path / "new" / "a.h")
    assert files.find("new/a.h", [str(tmp_path)]) is None
    files.overlay(path, "")
    assert files.find("new/a.h", [str(tmp_path)]) == path
    files.overlay(path, None)
    assert files.find("new/a.h", [str(tmp_path)]) is None
