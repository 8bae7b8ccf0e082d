"""The requests that bindlens adds to LSP, as docs/protocol.md describes them."""

from typing import Any, Literal

import attrs
from lsprotocol import types

from bindlens.invocation import Compiler, Target

BINDING_MAP = "bindlens/bindingMap"
BUILDS = "bindlens/builds"
CHOOSE = "bindlens/choose"
DECLARATION = "bindlens/declaration"
COPY_DECLARATION = "bindlens.copyDeclaration"  # a command that the client carries out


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


@attrs.define
class DeclarationParams:
    text_document: types.TextDocumentIdentifier
    position: types.Position
    language: Literal["cpp", "rust", "csharp", "typescript"]


def _request(params: type) -> type:
    fields: dict[str, Any] = {"id": int | str, "method": str, "jsonrpc": str, "params": params}
    return attrs.make_class("Request", {key: attrs.field(type=of) for key, of in fields.items()})


REQUESTS = {
    BINDING_MAP: _request(BindingMapParams),
    BUILDS: _request(BuildsParams),
    CHOOSE: _request(ChooseParams),
    DECLARATION: _request(DeclarationParams),
}
