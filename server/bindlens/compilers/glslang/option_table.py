"""Every option of glslang and of glslc: modelled, in doubt, or without effect on the layout.

They are read by `ProcessArguments` in glslang's `StandAlone/StandAlone.cpp`, and by `main` in
shaderc's `glslc/src/main.cc`.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from bindlens.compilers.glslang.options import Sort
from bindlens.compilers.options import Option, Scanner, each
from bindlens.invocation import STAGE_EXTENSIONS, STAGE_NAMES, Affects

STAGES = STAGE_NAMES | STAGE_EXTENSIONS


def _is_number(word: str) -> bool:
    """Both programs tell a number from a stage by its first character."""
    return word[:1].isdigit()


def _one_shift(following: Sequence[str]) -> int:
    """`[stage] amount`."""
    return 2 if following and not _is_number(following[0]) else 1


def _shifts(following: Sequence[str]) -> int:
    """`[stage] amount`, or `[stage] amount set [amount set ...]`."""
    stage = _one_shift(following) - 1
    numbers = len(list(takewhile(_is_number, following[stage:])))
    return stage + (numbers - numbers % 2 or 1)


def _default_set(following: Sequence[str]) -> int:
    """`set`, `stage set`, or `[stage] register set binding ...`, which only HLSL heeds."""
    if not following or _is_number(following[0]):
        return 1
    stage = int(following[0] in STAGES)
    values = takewhile(lambda word: re.fullmatch(r"[a-z]?\d+", word), following[stage:])
    return stage + max(1, len(list(values)))


def _spellings(short: str, *nouns: str) -> str:
    return " ".join([short, *(f"--shift-{noun}-binding{s}" for noun in nouns for s in ("", "s"))])


_GLSLANG_SHIFTS = {
    _spellings("--ssb", "sampler"): Sort.SAMPLER,
    _spellings("--stb", "texture"): Sort.TEXTURE,
    _spellings("--scsb", "combined-sampler"): Sort.COMBINED,
    _spellings("--sib", "image"): Sort.IMAGE,
    _spellings("--sub --scb", "ubo", "cbuffer"): Sort.UNIFORM_BLOCK,
    _spellings("--sbb", "ssbo"): Sort.STORAGE_BLOCK,
    _spellings("--sab", "as"): Sort.ACCELERATION_STRUCTURE,
}
_GLSLC_SHIFTS = {
    "-fsampler-binding-base": Sort.SAMPLER,
    "-ftexture-binding-base": Sort.TEXTURE,
    "-fimage-binding-base": Sort.IMAGE,
    "-fubo-binding-base -fcbuffer-binding-base": Sort.UNIFORM_BLOCK,
    "-fssbo-binding-base": Sort.STORAGE_BLOCK,
}
SHIFTED = {names.split()[0]: sort for names, sort in (_GLSLANG_SHIFTS | _GLSLC_SHIFTS).items()}

GLSLANG_WITHOUT_EFFECT = [
    # Output and messages.
    *each("-o -e --entry-point --sep --source-entrypoint --vn --variable-name --depfile", 1),
    *each("""
        -C -E -c -h -i -l -m -q -r -s -t -v -w -x -g* -dumpversion -dumpfullversion
        --help --version --quiet --stdin --suppress-warnings --relaxed-errors --enhanced-msgs
        --absolute-path --error-column --dump-builtin-symbols --spirv-dis --spirv-val --validate-io
        --reflect-strict-array-suffix --reflect-basic-array-suffix --reflect-intermediate-io
        --reflect-separate-buffers --reflect-all-block-variables --reflect-unwrap-io-blocks
        --reflect-all-io-variables --reflect-shared-std140-ubo --reflect-shared-std140-ssbo
    """),
    # Code generation.
    *each("""
        -d -O -Od -Os --discard-is-terminate --invert-y --iy --keep-uncalled --ku --nan-clamp
        --no-storage-format --nsf
    """),
    # For HLSL only.
    Option(_spellings("--suavb", "uav"), _shifts),
    *each("""
        -fhlsl_functionality1 --flatten-uniform-arrays --flatten-uniform-array --fua
        --hlsl-enable-16bit-types --hlsl-dx9-compatible --hlsl-dx-position-w
    """),
    # This places the block of atomic counters, which is in doubt wherever there is one.
    Option("--sacb --set-atomic-counter-block", 2),
]
GLSLANG = Scanner(
    [
        *(Option(spellings, _shifts) for spellings in _GLSLANG_SHIFTS),
        Option("-I", 1, joined=True),
        Option("-D* --define-macro --d", 1),
        Option("-U* --undef-macro --u", 1),
        Option("-P* --preamble-text --p", 1),
        Option("-u*"),
        *each("-S --client --glsl-version --uniform-base", 1),
        *each("-H -R --bindings-per-resource-type --relax-set-binding-limits"),
        Option("-V -V100"),
        Option("-G -G100"),
        Option("--target-env", 1, equals=True),
        Option("--amb --auto-map-binding --auto-map-bindings"),
        Option("--aml --auto-map-locations"),
        Option("--rsb --resource-set-binding --resource-set-bindings", _default_set),
        Option("--sdub --set-default-uniform-block", 3),
        Option("--hlsl-offsets", affects=Affects.OFFSETS),
        Option("--hlsl-iomap --hlsl-iomapper --hlsl-iomapping", affects=Affects.SLOTS),
        Option("--auto-sampled-textures", affects=Affects.SLOTS),
        Option("--sbs --set-block-storage", 2, affects=Affects.SLOTS | Affects.OFFSETS),
        # These two matter only where glslang maps bindings or locations.
        Option("--no-link", affects=Affects.SLOTS | Affects.LOCATIONS),
        Option("--lto", affects=Affects.LOCATIONS),
    ],
    GLSLANG_WITHOUT_EFFECT,
)

GLSLC = Scanner(
    [
        *(Option(spellings, _one_shift) for spellings in _GLSLC_SHIFTS),
        *each("-D -I -x", 1, joined=True),
        *each("-fshader-stage=* -std=* --target-env=* -fauto-bind-uniforms -fauto-map-locations"),
        Option("-fhlsl-offsets", affects=Affects.OFFSETS),
        *each("-fhlsl-iomap -fauto-combined-image-sampler -mfmt=wgsl", affects=Affects.SLOTS),
    ],
    ignored=[
        # Output and messages.
        *each("-o -flimit-file", 1, joined=True),
        *each("-MF -MT", 1),
        *each("-c -E -S -M -MM -MD -g -w -Werror -mfmt=* -h --help --version --show-limits"),
        # Code generation.
        *each("""
            -O -O0 -Os --target-spv=* -finvert-y -fnan-clamp -fpreserve-bindings -fmax-id-bound=*
            -flimit=*
        """),
        # For HLSL only.
        *each("-fentry-point=* -fhlsl_functionality1 -fhlsl-functionality1 -fhlsl-16bit-types"),
        Option("-fuav-binding-base", _one_shift),
        Option("-fresource-set-binding", _default_set),
    ],
)
