"""Work that is spread over several processes."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from bindlens.cli import parallel
from systems import needs_process_pool

START_METHODS = pytest.mark.parametrize(
    "method", ["fork", "spawn"] if sys.platform == "linux" else ["spawn"]
)
EAGER = """
from bindlens.cli import main, parallel
parallel._WARM_UP_SECONDS = parallel._WARM_UP_TASKS = parallel._WORTH_SECONDS = -1
parallel._CHUNK, parallel._FILES_PER_WORKER = 2, {files}
parallel._cores = lambda: {cores}
parallel._start_method = lambda: {method!r}
"""
ENDLESS = """
import os, time, types

def job(task):
    if task:
        os.write(1, b"%d\\n" % os.getpid())
        time.sleep(60)
    return types.SimpleNamespace(read=())

if __name__ == "__main__":
    parallel.run("", job, range(9))
"""


@needs_process_pool
@START_METHODS
def test_workers_give_the_same_findings_and_fixes(write, method):
    shader = '//- s{0}.slang\n#include "h.slangh"\nTexture2D t : register(T{0});\n'
    write("//- h.slangh\nTexture2D h : register(SLOT);\n" + "".join(map(shader.format, range(8))))

    def output(cores):
        script = EAGER.format(cores=cores, method=method, files=2 if method == "fork" else 99)
        script += "main(['check', '-DSLOT=u0']); main(['check', '-DSLOT=u0', '--diff'])"
        return subprocess.check_output([sys.executable, "-c", script], text=True)

    shared = output(2)
    assert shared == output(1)
    assert "Checked 9 files" in shared and "`u0`" in shared and shared.count("+++") == 8


@needs_process_pool
@START_METHODS
def test_workers_end_when_their_parent_is_killed(write, method):
    Path("endless.py").write_text(EAGER.format(cores=2, method=method, files=99) + ENDLESS)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "endless.py"], **pipes) as parent:
        workers = {int(parent.stdout.readline()) for _ in range(2)}
        parent.kill()
        # The output ends only when every process that could write to it has ended.
        assert parent.communicate(timeout=30)[0] == b""
    assert len(workers - {parent.pid}) == 2


@pytest.mark.parametrize(
    ("size", "megabytes", "workers"),
    [(2_000, 25, [8]), (600_000, 25, [3]), (2_000, 88, [2]), (2_000, 108, [])],
)
def test_workers_fit_in_memory(write, monkeypatch, size, megabytes, workers):
    Path("a.hlsl").write_bytes(b" " * size)
    started = []

    def count_workers(job, pending, budget):
        started.append(budget.workers)
        return parallel._in_this_process(job, pending)

    monkeypatch.setattr(parallel, "_WARM_UP_SECONDS", -1)
    monkeypatch.setattr(parallel.garbage, "megabytes", lambda: megabytes)
    monkeypatch.setattr(parallel, "_WORTH_SECONDS", -1)
    monkeypatch.setattr(parallel, "_in_workers", count_workers)
    monkeypatch.setattr(parallel, "_cores", lambda: 8)
    monkeypatch.setattr(parallel, "_start_method", lambda: "fork")
    result = SimpleNamespace(read=[str(Path("a.hlsl").absolute())])
    assert [*parallel.run("", lambda task: result, range(100))] == [*range(100)]
    assert started == workers
