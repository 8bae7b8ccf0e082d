import re
import runpy
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

from bindlens.checks import RULES, page_url
from bindlens.checks.rule import PAGES
from bindlens.source.text import Text
from bindlens.workspace import Workspace
from bindlens.workspace.configuration import project
from fixture import Fixture, findings

NOT_ABOUT_SHADERS = {"internal-error", "invalid-configuration"}


def example(rule):
    """Each code block is a file, named in its first line."""
    fixture = Fixture()
    for block in re.findall(r"```(?!toml)\w+\n(.*?)```", RULES[rule].page, re.DOTALL):
        comments = [line.split() for line in re.findall(r"^// (.*)", block, re.MULTILINE)]
        fixture.commands += [words for words in comments if len(words) > 1]
        fixture.files[next(word for word in comments[0] if "." in word)] = block
    return fixture


@pytest.mark.parametrize("rule", sorted(RULES.keys() - NOT_ABOUT_SHADERS - {"host-mismatch"}))
def test_example_shows_its_rule_and_no_other_fault(rule):
    toml = re.search(r"```toml\n(.*?)```", RULES[rule].page, re.DOTALL)
    device = toml and project.read(Text("bindlens.toml", toml[1]), []).device
    found = findings(example(rule).analyses(), device)
    assert rule in {finding.rule for finding in found}
    assert {f.rule for f in found if f.severity in ("error", "warning")} <= {rule}


def test_the_example_of_a_host_struct(tmp_path):
    example("host-mismatch").write(tmp_path)
    report = Workspace([str(tmp_path)]).report(str(tmp_path / "lamp.hlsl"), complete=True)
    found = [one for own in report.findings.values() for one in own if one.severity == "warning"]
    assert [one.rule for one in found] == ["host-mismatch"]


def test_documents_are_fresh():
    documents = runpy.run_path(str(Path(__file__).with_name("manual.py")))["documents"]()
    stale = [path for path, text in documents.items() if path.read_text("utf-8") != text]
    stale += set(PAGES.iterdir()) - documents.keys()
    assert not stale, "run `python tests/checks/manual.py`"


def test_link_opens_the_page():
    page = Path(url2pathname(urlparse(page_url("binding-overlap")).path))
    assert RULES["binding-overlap"].summary in page.read_text("utf-8")


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"invalid-configuration"}))
def test_every_rule_has_its_tests(rule):
    assert Path(__file__).with_name(f"test_{rule.replace('-', '_')}.py").exists()
