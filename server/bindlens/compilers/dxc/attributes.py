"""`[[vk::...]]` attributes as dxc reads them."""

from bindlens.program.annotations import Annotations, Attribute


def vk_attribute(annotations: Annotations, *names: str) -> Attribute | None:
    """dxc lets an attribute be repeated, and obeys the last."""
    for attribute in reversed(annotations.attributes):
        if attribute.name in names:
            return attribute
    return None
