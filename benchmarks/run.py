"""The measurements of docs/performance.md that need no other tool. Linux only."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from client import Client

PROBE = "Texture2D probe : register(t{}, space77);"
NAME, DIGITS = PROBE.index("probe"), PROBE.index("{")
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def open_with_probe(client: Client, file: Path) -> int:
    """Open a file with one more texture at its end. Gives that texture's line."""
    text = file.read_text("utf-8-sig") + "\n"
    client.open(file, text + PROBE.format(10000))
    return text.count("\n")


def keystroke(client: Client, file: Path, line: int, number: int) -> float:
    """Milliseconds until the hover shows a new register and the diagnostics are in."""
    start = time.perf_counter()
    client.overtype(file, line, DIGITS, str(10000 + number))
    if str(10000 + number) not in (hover := client.hover(file, line, NAME)):
        sys.exit(f"the hover does not show the edit: {hover}")
    client.await_diagnostics(file)
    return 1000 * (time.perf_counter() - start)


def summary(times: list[float]) -> str:
    p95 = sorted(times)[int(0.95 * (len(times) - 1))]
    return f"median {statistics.median(times):.1f} ms, p95 {p95:.1f} ms"


def header(file: Path) -> None:
    """Type in a header while 20 shaders beside it that include it are open."""
    include = re.compile(rf'#include "{re.escape(file.name)}"'.encode())
    shaders = [p for p in sorted(file.parent.glob("*.hlsl")) if include.search(p.read_bytes())][:20]
    with closing(Client(file.parent)) as client:
        for shader in shaders:
            client.open(shader, shader.read_text("utf-8-sig"))
        line = open_with_probe(client, file)
        edits, hovers = [], []
        for number in range(1, 41):
            edits.append(keystroke(client, file, line, number))
            time.sleep(0.15 + number % 5 / 100)  # the other shaders are now being analysed
            start = time.perf_counter()
            client.hover(file, line, NAME)
            hovers.append(1000 * (time.perf_counter() - start))
        print(f"keystroke, with {len(shaders)} includers open: {summary(edits)}")
        print(f"hover while they catch up: {summary(hovers)}")
        print(f"peak memory: {client.megabytes('VmHWM'):.0f} MB")


DECLARATIONS = """\
RWBuffer<uint> before : register(space78); RWBuffer<uint> after : register(space78);
struct Typed { float4 first[10000]; }; ConstantBuffer<Typed> typed : register(b0, space78);
"""
STATEMENTS = "int chosen = 00001; if (chosen % 2) before[0] = 1; after[0] = typed.first[0].x;\n"


class Scene:
    """A shader under dxc's rules, in which `after` moves when the optimiser drops `before`."""

    def __init__(self, client: Client, file: Path) -> None:
        text = file.read_text("utf-8-sig")
        if not (main := re.search(r"\bmain\s*\([^{]*\{", text)):
            sys.exit("the shader must define `main` itself")
        start = f"{DECLARATIONS}{text[: main.end()]}\n"
        text = f"{start}{STATEMENTS}{text[main.end() :]}\n"
        self._client, self._file = client, file
        self._places = {
            "register": (text.count("\n"), DIGITS),
            "member": (1, DECLARATIONS.splitlines()[1].index("10000")),
            "body": (start.count("\n"), STATEMENTS.index("00001")),
        }
        self._after = "u1"
        client.open(file, text + PROBE.format(10000))

    def edit(self, kind: str, number: int) -> None:
        self._client.overtype(self._file, *self._places[kind], str(10000 + number))
        self._client.await_diagnostics(self._file)
        if kind == "body":
            self._after = f"u{number % 2}"

    def is_sure(self) -> bool:
        hover = self._client.hover(self._file, 0, DECLARATIONS.index("after"))
        if "as used" not in hover and f"{self._after}, space78" not in hover:
            sys.exit(f"the hover does not show {self._after}: {hover}")
        return "as used" not in hover


def edits(file: Path) -> None:
    """Edit a register, a struct that code reads, and a condition that decides what dxc keeps."""
    with closing(Client(file.parent)) as client:
        scene = Scene(client, file)
        for kind in ("register", "member", "body"):
            first, final, sure = [], [], 0
            for number in range(1, 11):
                start = time.perf_counter()
                scene.edit(kind, number)
                scene.is_sure()
                first.append(1000 * (time.perf_counter() - start))
                client.await_exact_answer(file)
                sure += scene.is_sure()
                final.append(1000 * (time.perf_counter() - start))
            times = f"first answer: {summary(first)}; final: {summary(final)}"
            print(f"{kind:9}{times}; {sure} of {len(final)} sure", flush=True)


def growth(file: Path) -> None:
    """The server's memory over 10,000 edits of those three kinds."""
    with closing(Client(file.parent)) as client:
        scene = Scene(client, file)
        for number in range(1, 10_001):
            scene.edit(("register", "member", "body")[number % 3], number)
            scene.is_sure()
            if number in (100, 1000, 2500, 5000, 7500, 10_000):
                print(f"after {number} edits: {client.megabytes():.1f} MB", flush=True)


def index(file: Path) -> None:
    """Type in a shader while its whole repository is indexed, and then afterwards."""
    root = next((folder for folder in file.parents if (folder / ".git").exists()), file.parent)

    def timed(ask: Callable[[], list[object]]) -> float:
        start = time.perf_counter()
        if not ask():
            sys.exit("the answer is empty")
        return time.perf_counter() - start

    def typing(first: int) -> str:
        times = []
        for number in range(first, first + 100):
            time.sleep(0.05)
            times.append(keystroke(client, file, line, number))
        return summary(times)

    with closing(Client(root)) as client:
        line = open_with_probe(client, file)
        while not client.index_megabytes():
            time.sleep(0.05)
        start = time.perf_counter()
        print(f"keystroke while indexing: {typing(1)}")
        timed(lambda: client.symbols("probe"))
        print(f"indexed in {time.perf_counter() - start:.0f} s")
        print(f"workspace symbols: {timed(lambda: client.symbols('t0')):.2f} s")
        print(f"keystroke afterwards: {typing(101)}")
        print(f"completion: {timed(lambda: client.completions(file, line, DIGITS)):.2f} s")
        peaks = client.megabytes("VmHWM"), client.index_megabytes("VmHWM")
        print("peak memory: server {:.0f} MB, index {:.0f} MB".format(*peaks))


def _memory(process: int) -> int:
    """Kilobytes of a process and its descendants, with shared pages counted once."""
    total = 0
    with suppress(OSError, IndexError):
        rollup = Path(f"/proc/{process}/smaps_rollup").read_text()
        total = int(re.findall(r"Pss:\s*(\d+)", rollup)[0])
        for task in Path(f"/proc/{process}/task").iterdir():
            total += sum(_memory(int(child)) for child in (task / "children").read_text().split())
    return total


def _check(path: Path) -> str:
    command = [sys.executable, "-m", "bindlens", "check", "--format", "concise", str(path)]
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            while process.poll() is None:
                peak = max(peak, _memory(process.pid))
                time.sleep(0.02)
        output.seek(0)
        rules = sorted(set(re.findall(r"(?m)\[([\w-]+)\]$", output.read().decode())))
    took = time.perf_counter() - start
    return f"{took:5.1f} s {peak // 1024:4} MB  exit {process.returncode}  {' '.join(rules)}"


def check(folder: Path) -> None:
    """Time and peak memory of `bindlens check` on a folder, over all its processes."""
    print(_check(folder))


MISTAKEN = """#include "common.slangh"
Texture2D albedo : register(T1);
Texture2D normals : register(t2);
[shader("fragment")] float4 main(int3 at : AT) : SV_Target {
    return albedo.Load(at) + normals.Load(at) + sky.Load(at);
}
"""
COMMON = "Texture2D sky : register(t0);\n#if FOG\nTexture2D fog : register(u0);\n#endif\n"


def _cpu_seconds(folder: Path, *arguments: str) -> float:
    """Of one command and all its workers."""
    before = os.times()
    command = [sys.executable, "-m", "bindlens", *arguments]
    if subprocess.run(command, cwd=folder, capture_output=True).returncode != 1:
        sys.exit(f"`{' '.join(arguments)}` should have found the mistakes")
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def scaling(_: Path) -> None:
    """Processor time of `check` and `check --fix` on 300 and 3,000 files, each with a mistake.

    All include one header, whose own mistake holds for every other shader.
    """
    for per_folder in (1, 50, 3000):
        seconds = defaultdict(list)
        for count in (300, 3000):
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                (folder / "common.slangh").write_text(COMMON)
                for number in range(count):
                    file = folder / f"d{number // per_folder}" / f"s{number}.slang"
                    file.parent.mkdir(exist_ok=True)
                    file.write_text(f"#define FOG {number % 2}\n{MISTAKEN}")
                for command in ("check", "check --fix"):
                    seconds[command].append(_cpu_seconds(folder, *command.split()))
        for command, (few, many) in seconds.items():
            times = f"{few:5.1f} s {many:5.1f} s  {many / few:4.1f} times"
            print(f"{per_folder:4} to a folder  {command:12}{times}", flush=True)


def _chain(first: str, step: str, last: str) -> str:
    return "\n".join([first, *(step.format(n=n + 1, before=n) for n in range(40)), last])


HOSTILE = {
    "doubling macro": _chain("#define M0 x", "#define M{n} M{before} M{before}", "float M40;"),
    "includes itself twice": '#include "a.hlsl"\n#include "a.hlsl"\nTexture2D t;',
    "doubling struct": _chain(
        "struct S0 { Texture2D t; };", "struct S{n} {{ S{before} a, b; }};", "S40 s;"
    ),
    "many large structs": _chain(
        "struct S0 { float f; };", "struct S{n} {{ S{before} a, b; }};", ""
    )
    + "".join(f"ConstantBuffer<S14> c{n};\n" for n in range(2000)),
    "huge array": "Texture2D t[2000000000];",
    "huge array of structs": "struct S { Texture2D a; SamplerState b; };\nS s[2000000000];",
    "huge register": "Texture2D t : register(t99999999999999999999);",
    "huge shift": "#if 1 << 9999999999\n#endif\n#if 1/0\n#endif\nTexture2D t;",
    "open brackets": "Texture2D t;\n" + "({[" * 100_000,
    "open brackets in a body": "Texture2D t;\nfloat4 main() : SV_Target { return t[0] * "
    + "(" * 100_000
    + "; }",
    "a million declarations": "float a;" * 1_000_000,
    "5,000 on one register": "".join(f"Texture2D t{n} : register(t0);\n" for n in range(5000)),
    "50 MB line": "x" * 50 * 2**20,
    "binary file": bytes(range(256)).decode("latin-1") * 4096,
    "includes a folder": '#include "folder"',
    "includes a pipe": '#include "pipe"',
    "includes a device": '#include "/dev/zero"',
    "symlink loop": '#include "loop"',
}


def limits(_: Path) -> None:
    """`bindlens check` on inputs that are made to be too large."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "folder").mkdir()
        os.mkfifo(folder / "pipe")
        (folder / "loop").symlink_to("loop")
        for name, text in HOSTILE.items():
            for suffix in (".hlsl", ".slang"):
                file = (folder / "a").with_suffix(suffix)
                file.write_text(text.replace("a.hlsl", file.name), "latin-1")
                print(f"{name:24}{suffix:7}{_check(file)}", flush=True)
                file.unlink()
        defines = " ".join(f"-D V{n}={{0,1}}" for n in range(30))
        configuration = f'[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["dxc -T ps_6_0 {defines}"]\n'
        (folder / "bindlens.toml").write_text("version = 1\n" + configuration)
        (folder / "a.hlsl").write_text("Texture2D t;")
        print(f"{'2^30 variants':31}{_check(folder / 'a.hlsl')}")


def main() -> None:
    measures: list[Callable[[Path], None]] = [edits, header, growth, index, check, scaling, limits]
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for measure in measures:
        command = commands.add_parser(measure.__name__, help=measure.__doc__)
        default = EXAMPLES / ("frame.hlsli" if measure is header else "water.hlsl")
        command.add_argument("path", nargs="?", type=Path, default=default)
        command.set_defaults(measure=measure)
    options = parser.parse_args()
    options.measure(options.path.resolve())


if __name__ == "__main__":
    main()
