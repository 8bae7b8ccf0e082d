"""The protocol of pygls, made to answer every request, however malformed or untimely."""

import logging
import re
from enum import Enum
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, default_converter

from bindlens.lsp.messages import REQUESTS

_log = logging.getLogger(__name__)
# In JSON: an escaped backslash or a surrogate pair, which both stay, or else half of a pair.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def content_modified() -> JsonRpcException:
    return JsonRpcException("The document has changed.", types.LSPErrorCodes.ContentModified)


def tolerant_converter() -> Converter:
    """The converter of pygls, made to accept the enum values that later versions of LSP add."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in vars(types).values():
        if isinstance(kind, type) and issubclass(kind, Enum):
            converter.register_structure_hook(kind, _member_or_value)
    return converter


def _member_or_value(value: object, kind: type[Enum]) -> object:
    return next((member for member in kind if member.value == value), value)


class Writer(StdoutWriter):
    """Shows each byte of a name or a text that is not UTF-8 as U+FFFD.

    Python holds such a byte as half a surrogate pair, for which strict clients drop the message.
    Both are written with six characters, so the message keeps its length.
    """

    def write(self, data: bytes) -> None:
        super().write(_SURROGATES.sub(lambda found: found[1] or rb"\ufffd", data))


class Protocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        # The documents of pygls are slow to edit, and end lines at form feeds. We keep our own.
        for method in (
            types.TEXT_DOCUMENT_DID_OPEN,
            types.TEXT_DOCUMENT_DID_CHANGE,
            types.TEXT_DOCUMENT_DID_CLOSE,
            types.WORKSPACE_EXECUTE_COMMAND,
        ):
            del self.fm.builtin_features[method]

    def get_message_type(self, method: str) -> type[Any] | None:
        return REQUESTS.get(method) or super().get_message_type(method)

    def structure_message(self, data: dict[str, Any]) -> dict[str, Any]:
        """Does nothing: `handle_message` converts the message, so that it can answer a failure."""
        return data

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, dict) or message.get("jsonrpc") != self.VERSION:
            self._refuse(message, types.ErrorCodes.InvalidRequest, "This is not JSON-RPC 2.0.")
        elif refusal := self._untimely(message.get("method")):
            self._refuse(message, *refusal)
        else:
            try:
                structured = super().structure_message(message)
            except JsonRpcException:
                self._refuse(message, types.ErrorCodes.InvalidParams, "Malformed parameters.")
            else:
                super().handle_message(structured)

    def _untimely(self, method: object) -> tuple[int, str] | None:
        """The error code and message, if this method may not be called now."""
        initialized = self._workspace is not None
        if method is None or method == types.EXIT:
            return None
        if self._shutdown:
            return types.ErrorCodes.InvalidRequest, "The server is shutting down."
        if method == types.INITIALIZE:
            return (types.ErrorCodes.InvalidRequest, "Initialized twice.") if initialized else None
        return None if initialized else (types.ErrorCodes.ServerNotInitialized, "Not initialized.")

    def _refuse(self, message: object, code: int, why: str) -> None:
        _log.warning("%s %.200r", why, message)
        if isinstance(message, dict) and "method" in message and "id" in message:
            error = {"code": code, "message": why}
            self._send_data({"jsonrpc": self.VERSION, "id": message["id"], "error": error})
