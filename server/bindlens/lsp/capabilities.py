"""What the client has said that it understands. Nothing else optional is sent to it."""

from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from bindlens.lsp.messages import COPY_DECLARATION


@dataclass(frozen=True, slots=True)
class Capabilities:
    related_information: bool = False
    code_description: bool = False
    markdown_hover: bool = False
    code_actions: bool = False  # with edits of their own; the oldest clients know only commands
    preferred_action: bool = False
    preselected_completion: bool = False
    nested_symbols: bool = False
    struct_symbols: bool = False
    hint_refresh: bool = False
    progress: bool = False
    settings_on_request: bool = False
    settings_subscription: bool = False
    copies_declarations: bool = False


# A capability is there if the client sends a true or non-empty value at this path.
_PATHS = {
    "related_information": "text_document.publish_diagnostics.related_information",
    "code_description": "text_document.publish_diagnostics.code_description_support",
    "code_actions": "text_document.code_action.code_action_literal_support",
    "preferred_action": "text_document.code_action.is_preferred_support",
    "preselected_completion": "text_document.completion.completion_item.preselect_support",
    "nested_symbols": "text_document.document_symbol.hierarchical_document_symbol_support",
    "hint_refresh": "workspace.inlay_hint.refresh_support",
    "progress": "window.work_done_progress",
    "settings_on_request": "workspace.configuration",
    "settings_subscription": "workspace.did_change_configuration.dynamic_registration",
}


def read_capabilities(client: types.ClientCapabilities) -> Capabilities:
    formats = _look_up(client, "text_document.hover.content_format") or ()  # best first
    best_format = next((one for one in formats if isinstance(one, types.MarkupKind)), None)
    kinds = _look_up(client, "text_document.document_symbol.symbol_kind.value_set") or ()
    own = client.experimental if isinstance(client.experimental, dict) else {}
    return Capabilities(
        copies_declarations=own.get(COPY_DECLARATION) is True,
        markdown_hover=best_format is types.MarkupKind.Markdown,
        struct_symbols=types.SymbolKind.Struct in kinds,
        **{name: bool(_look_up(client, path)) for name, path in _PATHS.items()},
    )


def _look_up(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value and getattr(value, name)
    return value
