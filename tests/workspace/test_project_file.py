"""The schema of bindlens.toml, and the lines of its values. Run this file to write the schema."""

import json
from dataclasses import fields
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from bindlens import checks
from bindlens.layout.descriptors import Descriptor
from bindlens.source.text import Text
from bindlens.workspace.configuration import schema
from bindlens.workspace.configuration.toml_document import Document

SCHEMA_FILE = Path(schema.__file__).with_name("bindlens.schema.json")


def generated_schema():
    """Editors want the top table at the root, not behind a reference."""
    definitions = msgspec.json.schema(schema.ProjectFile)["$defs"]
    top = definitions.pop("ProjectFile") | {"title": "bindlens.toml"}
    return {"$schema": Draft202012Validator.META_SCHEMA["$id"], **top, "$defs": definitions}


def test_the_committed_schema_is_current():
    committed = json.loads(SCHEMA_FILE.read_text("utf-8"))
    generated = json.loads(json.dumps(generated_schema()))
    assert committed == generated, "run `python tests/workspace/test_project_file.py`"
    Draft202012Validator.check_schema(committed)


def test_the_format_has_every_device_limit():
    limits = {limit.name for limit in fields(checks.Device) if limit.type == int | None}
    assert set(schema.Device.__struct_fields__) == limits


def test_the_format_has_every_descriptor_type():
    assert msgspec.convert(list(map(str, Descriptor)), list[schema.DescriptorType])


# Each number is the line that it stands on.
AWKWARD = """\
a = 0  # b = "[
"quoted . key".c = 1
strings = ["] # \\" = ", '\\', \"""
[[fake]]
x = "" \""", '''
''', 5,
  # 6,
  [7, {deep = [
  8]}]]
[[group]]
n = 10
[ group . 'in ner' ]
n = 12
  [[ group ]]  # the second
n = [
15]
[[group.list]]
[[group.list]]
n.m = 18
"""


def numbers(value, keys=()):
    if isinstance(value, int):
        yield keys, value
    elif not isinstance(value, str):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers(item, (*keys, key))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_value_is_found_on_its_line(line_end):
    document = Document(Text("a.toml", AWKWARD.replace("\n", line_end)))
    lines = dict(numbers(document.values))
    assert len(lines) == 9
    assert {keys: document.line(keys) for keys in lines} == lines
    assert document.line(("group", 1, "absent")) == 13


if __name__ == "__main__":
    SCHEMA_FILE.write_text(json.dumps(generated_schema(), indent=2) + "\n", "utf-8", newline="\n")
