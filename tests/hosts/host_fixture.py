"""Host files in a folder, and their layouts in a short notation."""

from bindlens.hosts import Exemption, HostOptions, Hosts
from bindlens.source.files import Files


def project(folder, files, **options):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return Hosts(Files(), HostOptions(tuple(str(folder / name) for name in files), **options))


def struct(folder, files, name="S", includer=None, **options):
    """The last struct of this name in the first file."""
    hosts, path = project(folder, files, **options), str(folder / next(iter(files)))
    structs = hosts.read(path, includer and str(folder / includer)).structs
    return [each for each in structs if each.name == name][-1]


def brief(layout):
    """As in "a@0 b@4 =8". A `?` stands for each number that is in doubt."""
    if isinstance(layout, Exemption):
        return layout.name
    members = [f"{each.name}@{'?' if each.doubt else each.offset}" for each in layout.members]
    return " ".join([*members, f"={'?' if layout.doubt else layout.size}"])
