"""glslang's layout. Each stage on the command line is laid out by itself."""

from bindlens.analysis import Analysis
from bindlens.analysis.usage import Usage
from bindlens.compilers.glslang import blocks, hazards
from bindlens.compilers.glslang.macros import STAGE_MACROS
from bindlens.compilers.glslang.options import Client, Options, options_of
from bindlens.compilers.glslang.shader import Shader
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import STAGE_EXTENSIONS, STAGE_NAMES, Invocation, Stage
from bindlens.layout.facts import (
    LinkedByName,
    LocationOverlap,
    Overlap,
    Repeated,
)
from bindlens.layout.model import Binding, Varying
from bindlens.layout.reflect import empty_layout
from bindlens.program.model import Module, Program


def allocate(invocation: Invocation, program: Program) -> Analysis:
    options = options_of(invocation)
    layout = empty_layout(invocation, program)
    analysis = Analysis(layout, program, Usage(program), blocks.pack_type)
    for stage, modules in _shaders(invocation, program):
        Shader(analysis, stage, modules).lay_out()
    _doubt_stage_macros(analysis, options)
    _doubt_several_shaders(analysis)
    layout.facts += hazards.past_limits(layout, options)
    if options.client is Client.NONE:
        layout.facts.append(LinkedByName())
    doubts = [
        *layout.doubts,
        *(binding.doubt for binding in layout.bindings if binding.doubt),
        *(buffer.doubt for buffer in layout.buffers if buffer.doubt),
        *(varying.doubt for varying in layout.varyings if varying.doubt),
    ]
    layout.doubts = list(dict.fromkeys(doubts))
    return analysis


def _shaders(invocation: Invocation, program: Program) -> list[tuple[Stage | None, list[Module]]]:
    """glslang links the files of one stage into one shader. glslc links nothing."""
    options = options_of(invocation)
    stages = dict(zip(invocation.files, options.stages, strict=False))
    if options.glslc:
        return [(_declared_stage(m) or stages.get(m.path), [m]) for m in program.modules]
    linked: dict[Stage | None, list[Module]] = {}
    for module in program.modules:
        linked.setdefault(stages.get(module.path), []).append(module)
    return list(linked.items())


def _declared_stage(module: Module) -> Stage | None:
    for directive in module.directives:
        keyword, _, name = "".join(directive.text.split()).removesuffix(")").partition("(")
        if (directive.name, keyword) == ("pragma", "shader_stage"):
            return STAGE_NAMES.get(name) or STAGE_EXTENSIONS.get(name)
    return None


def _doubt_stage_macros(analysis: Analysis, options: Options) -> None:
    """A stage's macro is defined only if the command line has that single stage."""
    if len(set(options.stages)) == 1 and None not in options.stages:
        return
    texts, layout = analysis.texts.values(), analysis.layout
    named = (macro for text in texts for macro in STAGE_MACROS.values() if macro in text.content)
    if macro := next(named, None):
        layout.doubts.append(doubt := Doubt(DoubtKind.NO_SINGLE_STAGE, macro))
        for binding in layout.bindings:
            binding.doubt = binding.doubt or doubt


def _doubt_several_shaders(analysis: Analysis) -> None:
    """Engines cut such a file into stages, at markers of their own. So nothing in it must clash."""
    layout, program = analysis.layout, analysis.program
    mains = [function for function in program.names.functions("main") if function.body]
    if len(mains) > len(program.modules):
        cause = "how the file is cut into stages, since it has a second `main`"
        doubt = Doubt(DoubtKind.UNREAD, place=mains[-1].span, detail=cause)
        layout.doubts.append(doubt)
        clashes = Overlap | LocationOverlap | Repeated
        layout.facts = [fact for fact in layout.facts if not isinstance(fact, clashes)]
        numbers: list[Binding | Varying] = [*layout.bindings, *layout.varyings]
        for numbered in numbers:
            if numbered.reason.automatic:
                numbered.doubt = numbered.doubt or doubt
