"""The requests that bindlens adds to LSP, as docs/protocol.md describes them."""

from typing import Any, Literal

import attrs
from lsprotocol import types

from bindlens.invocation import Compiler, Target

BINDING_MAP = "bindlens/bindingMap"
BUILDS = "bindlens/builds"
CHOOSE = "bindlens/choose"


@attrs.define
class BindingMapParams:
    text_document: types.TextDocumentIdentifier


@attrs.define
class BuildsParams:
    text_document: types.TextDocumentIdentifier
    includers: bool = False


@attrs.define
class ChooseParams:
    text_document: types.TextDocumentIdentifier
    compiler: Compiler | None = None
    target: Target | None = None
    variant: str | None = None
    entry: str | None = None
    includer: str | None = None
    scope: Literal["file", "workspace"] | None = None  # of the target


def _request(params: type) -> type:
    fields: dict[str, Any] = {"id": int | str, "method": str, "jsonrpc": str, "params": params}
    return attrs.make_class("Request", {key: attrs.field(type=of) for key, of in fields.items()})


REQUESTS = {
    BINDING_MAP: _request(BindingMapParams),
    BUILDS: _request(BuildsParams),
    CHOOSE: _request(ChooseParams),
}
