"""Finds the structs of a file."""

from functools import partial

from bindlens.hosts.csharp.declarations import field_names, is_struct
from bindlens.hosts.csharp.names import Item, parsed
from bindlens.hosts.csharp.resolver import Resolver
from bindlens.hosts.model import HostFile, HostLanguage, HostOptions, HostStruct
from bindlens.source.files import Files
from bindlens.source.text import Text


def read(files: Files, options: HostOptions, text: Text) -> HostFile:
    file, resolver, structs = parsed(text), Resolver(files, options), []
    for node, path in file.types.items():
        item, name = Item(file, node), node.child_by_field_name("name")
        if name and (is_struct(node) or file.attribute(node, "StructLayout")):
            places = file.locate(name), file.locate(node)
            lazy = partial(field_names, item), partial(resolver.layout, item)
            structs.append(
                HostStruct(HostLanguage.CSHARP, path[-1], ".".join(path), text, *places, *lazy)
            )
    trouble = "could not all be parsed" if file.root.has_error else ""
    return HostFile(text.path, tuple(structs), trouble)
