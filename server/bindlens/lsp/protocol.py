"""The protocol of pygls, made to answer every request, however malformed or untimely."""

import logging
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from bindlens.lsp.messages import REQUESTS

_log = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        # Its documents are slow to edit, and end lines at form feeds. We keep our own.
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
        """Left to `handle_message`, which knows whom to tell of a failure."""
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
