"""Finds the structs of a file."""

from functools import partial

from bindlens.hosts.model import HostFile, HostLanguage, HostOptions, HostStruct
from bindlens.hosts.rust.declarations import RECORDS, field_names
from bindlens.hosts.rust.names import Item, parsed
from bindlens.hosts.rust.resolver import Resolver
from bindlens.hosts.trees import ancestors
from bindlens.source.files import Files
from bindlens.source.text import Text


def read(files: Files, options: HostOptions, text: Text) -> HostFile:
    file, resolver, structs = parsed(text), Resolver(files, options), []
    for node in file.definitions("struct|union", RECORDS):
        if name := node.child_by_field_name("name"):
            modules = [each for each in ancestors(node) if each.type == "mod_item"]
            path = [file.of(each.child_by_field_name("name")) for each in reversed(modules)]
            struct = HostStruct(
                HostLanguage.RUST,
                file.of(name),
                "::".join((*path, file.of(name))),
                text,
                file.locate(name),
                file.locate([*file.attributes(node), node][0], node),
                partial(field_names, Item(file, node)),
                partial(resolver.layout, Item(file, node)),
            )
            structs.append(struct)
    trouble = "could not all be parsed" if file.root.has_error else ""
    return HostFile(text.path, tuple(structs), trouble)
