"""Shaders that bindlens recognises and cannot lay out. They are named, and never pass unseen."""

from bindlens.workspace import Report
from bindlens.workspace.inference.names import extension

_LANGUAGES = {
    **dict.fromkeys(("shader", "surfshader"), "ShaderLab"),
    **dict.fromkeys(("cg", "cgfx"), "Cg"),
    **dict.fromkeys(("gdshader", "gdshaderinc"), "Godot's shading language"),
    **dict.fromkeys(("azsl", "azsli"), "AZSL"),
    "metal": "the Metal Shading Language",
    "pssl": "PSSL",
    "raytrace": "Unity's HLSL",
}


def by_name(path: str) -> str | None:
    """Why a file is not laid out, if its extension is that of another shading language."""
    language = _LANGUAGES.get(extension(path))
    return f"{language} is not modelled" if language else None


def by_report(report: Report) -> str | None:
    """Why a shader that was read has no checked target."""
    if report.views and not any(view.command.checked for view in report.views):
        return "it is GLSL for OpenGL, which slangc does not compile"
    return None
