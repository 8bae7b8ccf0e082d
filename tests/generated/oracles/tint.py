"""Tint, as Dawn's build for Node.js holds it.

WebGPU has no reflection. So every number is drawn out of Tint by adding something to the module
that it must refuse, and reading the message.
"""

import json
import re
import subprocess
from bisect import bisect_left
from contextlib import contextmanager
from pathlib import Path

from generated.oracles import tools

_RULES = {
    "multiple variables that use the same resource binding": "binding-overlap",
    "'@id' values must be unique": "binding-overlap",
    "resource variables require '@group' and '@binding'": "missing-binding",
    "appears multiple times": "location-overlap",
    "missing entry point IO attribute": "missing-location",
    "alignment must be a multiple of": "invalid-layout",
    "must be a positive, power-of-two integer": "invalid-layout",
    "must be at least as big as the type's size": "invalid-layout",
    "non-host-shareable": "invalid-layout",
    "atomic variables": "invalid-layout",
    "runtime": "invalid-layout",
}
_WINDOW = 256  # bytes; no member may be aligned more strictly


@contextmanager
def running():
    command = ["node", Path(__file__).with_name("tint.cjs"), tools.dawn()]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:
        yield Tint(process)


def rule_for(errors):
    return next((rule for words, rule in _RULES.items() if words in errors), None)


class Tint:
    def __init__(self, process):
        self._process = process

    def errors(self, module):
        print(json.dumps(module), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def size(self, module, type_):
        errors = self.errors(f"{module}\nstruct Probe {{ @size(1) probe: {type_} }}")
        found = re.search(r"size \((\d+)\)", errors)
        assert found, errors
        return int(found[1])

    def value(self, module, expression):
        return self.size(module, f"array<u32, u32({expression}) + 1>") // 4 - 1

    def end(self, module, members):
        """Where a struct of these members has its last byte: found by padding it until it grows."""

        def size(padding):
            head = f"@align({_WINDOW}) @size({_WINDOW}) head: u32"
            padded = f"struct Padded {{ {head}, {members}, @size({padding}) tail: f16 }}"
            return self.size(f"{module}\n{padded}", "Padded")

        paddings, least = range(2, _WINDOW + 4, 2), size(2)
        fits = paddings[bisect_left(paddings, least + 1, key=size) - 1]
        return least - fits - _WINDOW

    def is_at(self, module, use, group, binding):
        """Whether the variable that a statement uses clashes with another at this place."""
        probe = f"@group({group}) @binding({binding}) var probe: sampler;"
        entry = f"@compute @workgroup_size(1) fn probing() {{ _ = probe; {use} }}"
        return "same resource binding" in self.errors(f"{module}\n{probe}\n{entry}")
