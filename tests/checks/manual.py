"""Writes docs/rules.md and the package's pages from the rules' docstrings.

Run `python tests/checks/manual.py` after changing one.
"""

from pathlib import Path

from bindlens.checks import RULES
from bindlens.checks.rule import PAGES

_INTRODUCTION = """\
<!-- Written by tests/checks/manual.py from the docstrings in server/bindlens/checks/rules. -->
# Rules

| Severity | Meaning |
|---|---|
| error | This compiler refuses the shader. Never given on a guessed command line. |
| warning | It compiles, and will likely misbehave. |
| info, hint | Worth knowing. |

`// bindlens: ignore[rule]` silences a finding on a declaration, and the
[configuration](configuration.md) can change a rule's severity. `bindlens explain RULE` prints its
page. A quick fix is *safe* if it moves no slot or offset. None edits text that a macro produced.

Rules between stages run on a configured pipeline, and on the entry points of one compile if they
are graphics stages with none repeated. A rule stops after 1,000 findings in one compile, and says so.
"""


def documents():
    """What each generated file should hold."""
    rules = sorted(RULES.values())
    index = "".join(f"| [`{rule.name}`](#{rule.name}) | {rule.summary} |\n" for rule in rules)
    pages = "".join(f"\n## {rule.name}\n\n{rule.page}\n" for rule in rules)
    reference = f"{_INTRODUCTION}\n| Rule | Fault |\n|---|---|\n{index}{pages}"
    return {Path(__file__).parents[2] / "docs" / "rules.md": reference} | {
        PAGES / f"{rule.name}.md": f"# {rule.name}\n\n{rule.page}\n" for rule in rules
    }


if __name__ == "__main__":
    PAGES.mkdir(exist_ok=True)
    for page in PAGES.iterdir():
        page.unlink()
    for path, text in documents().items():
        path.write_bytes(text.encode())
