"""Results are kept by a workspace, or by what they describe."""

import gc
import pkgutil
import subprocess
import sys
import weakref
from importlib import import_module
from types import SimpleNamespace

from cachetools import Cache

import bindlens
from bindlens import garbage
from bindlens.caches import Caches, cached, cached_on_owner
from bindlens.source.text import Text
from bindlens.workspace import Workspace


class Result:
    pass


@cached(2)
def result_for(_key):
    return Result()


@cached_on_owner
def result_on(_text, _option=None):
    return Result()


def test_workspaces_share_no_results():
    one, other = Caches(), Caches()
    assert result_for(one, "a") is result_for(one, "a")
    assert result_for(one, "a") is not result_for(other, "a")


def test_the_least_recently_used_result_is_dropped():
    caches = Caches()
    a, b = result_for(caches, "a"), result_for(caches, "b")
    result_for(caches, "a")
    result_for(caches, "c")
    assert result_for(caches, "a") is a
    assert result_for(caches, "b") is not b


def test_a_result_on_its_owner_is_for_the_latest_arguments():
    text = Text("a", "")
    first = result_on(text, 1)
    assert result_on(text, 1) is first
    assert result_on(text, 2) is not first


def test_results_are_freed_with_what_keeps_them():
    caches, text = Caches(), Text("a", "")
    results = weakref.WeakSet([result_for(caches, "a"), result_on(text)])
    assert len(results) == 2
    del caches, text
    gc.collect()
    assert len(results) == 0


def test_an_allowance_drops_what_is_dear_only_once_that_has_grown_too(monkeypatch):
    held, dropped = {"cheap": 0, "dear": 0}, []
    monkeypatch.setattr(
        garbage, "sys", SimpleNamespace(getallocatedblocks=lambda: sum(held.values()))
    )
    monkeypatch.setattr(garbage, "gc", SimpleNamespace(collect=int))
    monkeypatch.setattr(garbage.Allowance, "_BLOCKS", 10)

    def drop(kind):
        held[kind] = 0
        dropped.append(kind)

    allowance = garbage.Allowance()
    for _ in range(10):
        allowance.keep_within(lambda: drop("cheap"), lambda: drop("dear"))
        held["cheap"] += 4
        held["dear"] += 2
    assert dropped == ["cheap", "cheap", "cheap", "dear", "cheap"]


def test_the_size_of_the_process_follows_what_it_holds():
    script = "from bindlens.garbage import megabytes as size\n"
    script += (
        "before = size(); held = [str(n) * 20 for n in range(300_000)]; print(size() - before)"
    )
    assert 30 < float(subprocess.check_output([sys.executable, "-c", script])) < 90


# These build constants when they are first needed. They keep nothing that was read from a file.
CONSTANTS = {"bindlens.program.builtins.builtins", "bindlens.syntax.trees._language"}
SHADER = """
Texture2D t; cbuffer C { float4 c; };
[shader("pixel")] float4 main(int3 p : P) : SV_Target { return t.Load(p) * c; }
"""
GLSL = "#version 450\nlayout(binding = 0) uniform U { vec4 c; };\nvoid main() {}"


def module_state():
    """Every global and class attribute of the package, by its full name."""
    for module in pkgutil.walk_packages(bindlens.__path__, "bindlens."):
        if module.name != "bindlens.__main__" and "-" not in module.name:  # not the parser
            for name, value in vars(import_module(module.name)).items():
                if getattr(value, "__module__", module.name).startswith(
                    "bindlens."
                ) or not callable(value):
                    yield f"{module.name}.{name}", value
                if isinstance(value, type) and value.__module__ == module.name:
                    yield from ((f"{module.name}.{name}.{n}", v) for n, v in vars(value).items())


def test_no_module_has_a_cache():
    kinds = (Caches, Cache, weakref.WeakKeyDictionary, weakref.WeakValueDictionary)
    found = {
        f"{value.__module__}.{value.__qualname__}" if hasattr(value, "cache_info") else name
        for name, value in module_state()
        if hasattr(value, "cache_info") or isinstance(value, kinds)
    }
    assert found == CONSTANTS


def test_checking_a_project_adds_to_no_global(tmp_path):
    def sizes():
        containers = ((n, v) for n, v in module_state() if isinstance(v, dict | set | list))
        return {name: len(value) for name, value in containers if "__" not in name}

    for name, text in {"a.hlsl": SHADER, "b.slang": SHADER, "c.frag": GLSL}.items():
        (tmp_path / name).write_text(f"{text}\n// {tmp_path}")
    before = sizes()
    workspace = Workspace([str(tmp_path)])
    assert all(workspace.report(str(path), complete=True).views for path in tmp_path.iterdir())
    assert sizes() == before
