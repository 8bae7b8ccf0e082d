"""Holds the command's JSON against the published schemas."""

import json
import sys
from functools import cache
from pathlib import Path

import bindlens

FOLDER = Path(bindlens.__file__).with_name("schemas")
_BY_KEY = {"programs": "layout", "findings": "check", "changes": "diff", "resources": "find"}


def load(name):
    return json.loads((FOLDER / f"{name}.schema.json").read_text("utf-8"))


def validate(document):
    """Also fails on a key that the schema does not describe. SARIF is passed over."""
    if sys.platform != "win32":  # jsonschema does not load under Wine.
        for key in _BY_KEY.keys() & document.keys():
            _validator(_BY_KEY[key]).validate(document)
    return document


@cache
def _validator(name):
    from jsonschema import Draft202012Validator

    def closed(part):
        return part | {"additionalProperties": False} if "properties" in part else part

    schema = json.loads(json.dumps(load(name)), object_hook=closed)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)
