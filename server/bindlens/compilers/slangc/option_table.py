"""Every option of slangc: modelled, in doubt, or without effect on the layout.

slangc's own table is in `source/slang/slang-options.cpp`.
"""

import re
from collections.abc import Sequence

from bindlens.compilers.options import Given, Option, Scanner, each
from bindlens.invocation import Affects

_COMPILERS = """
    none fxc dxc glslang spirv-dis spirv-opt spirv-link clang visualstudio vs gcc genericcpp c cpp
    nvrtc llvm metal tint
"""
# The compilers that slangc runs on its own output, for each format that has any.
_DOWNSTREAM = {
    "dxil": ("dxc",),
    "dxbc": ("fxc",),
    "spirv": ("glslang", "spirv-opt"),
    "metallib": ("metal",),
    "wgsl-spirv": ("tint",),
}
# slangc writes out every binding and matrix order that it hands on. These arguments of the next
# compiler change none of them: options for debugging, warnings, optimisation and validation, and
# words that are no options.
_HARMLESS_DOWNSTREAM = re.compile(
    r"[-/](?:Z[is]|Zs[sb]|Vd|O\w?|W.*|Q\w+|G(?:fa|fp|is|es)|F[de].*|HV|I.*|g.*|no-warnings"
    r"|all.resources.bound|res.may.alias|(?:en|dis)able-payload-qualifiers|denorm|std=.*)"
    r"|[^-/].*|/.*/.*"
)


def _comma_list(following: Sequence[str]) -> int:
    """`-specialize A , B`."""
    count = 1
    while count < len(following) and following[count] == ",":
        count += 2
    return count


def _downstream_list(following: Sequence[str]) -> int:
    """`-Xdxc... a b -X.`. Such lists nest, and the outermost may run to the end."""
    depth = 1
    for count, word in enumerate(following, 1):
        depth += (word.startswith("-X") and word.endswith("...")) - (word == "-X.")
        if depth == 0:
            return count
    return len(following)


_MODELLED = [
    *each("-D -I", 1, joined=True),
    *each("-target -profile -capability -entry -stage -o -lang", 1),
    *each("-warnings-disable -warnings-as-errors -bindless-space-index", 1),
    *each("-fvk-b-shift -fvk-t-shift -fvk-u-shift -fvk-s-shift -fvk-bind-globals", 2),
    *each("""
        -W* -allow-glsl -unscoped-enum -emit-spirv-via-glsl -emit-spirv-directly
        -fvk-use-dx-layout -fvk-use-c-layout -matrix-layout-row-major -matrix-layout-column-major
        -msvc-style-bitfield-packing
    """),
    Option("-fvk-use-scalar-layout -force-glsl-scalar-layout"),
    Option("-specialize", _comma_list),
    Option("--", len),
]
_IN_DOUBT = [
    # Coverage adds the buffer `__slang_coverage`, once everything else has been placed.
    *each(
        "-trace-coverage -trace-function-coverage -trace-branch-coverage", affects=Affects.UNLISTED
    ),
    Option("-trace-coverage-binding", 2, affects=Affects.UNLISTED),
    Option("-no-hlsl-binding", affects=Affects.AUTOMATIC_SLOTS),  # the next compiler chooses them
    # A compiled module may declare parameters, and define the types that others are made of.
    Option("-r", 1, affects=Affects.AUTOMATIC_SLOTS | Affects.OFFSETS),
    *each(
        "-pass-through -load-core-module -load-repro -load-repro-directory -repro-file-system",
        1,
        affects=Affects.EVERYTHING,
    ),
    *(
        Option(spelling, values, affects=Affects.EVERYTHING)
        for name in (*_COMPILERS.split(), "downstream", "linker")
        for spelling, values in ((f"-X{name}", 1), (f"-X{name}...", _downstream_list))
    ),
]

_OUTPUT = [
    *each(
        """
        -depfile -module-name -reflection-json -line-directive-mode -source-embed-style
        -source-embed-name -source-embed-language -separate-debug-info-output -archive-type
        -ir-compression -save-core-module -save-core-module-bin-source
        -save-glsl-module-bin-source -coverage-manifest-output
        """,
        1,
    ),
    *each("""
        -E -output-preprocessor -output-includes -no-codegen -skip-codegen -emit-ir -g*
        -separate-debug-info -debug-info-include-source -disable-source-map -obfuscate -no-mangle
        -embed-downstream-ir -incomplete-library -whole-program -heterogeneous -doc
        -compile-core-module -no-hlsl-pack-constant-buffer-elements -preserve-params
    """),
]
_MESSAGES = [
    *each(
        """
        -help-style -diagnostic-color -dump-intermediate-prefix -dump-ir-before -dump-ir-after
        -dump-module -get-module-info -dump-repro -extract-repro -repro-fallback-directory
        """,
        1,
    ),
    *each("""
        -h -help --help -v -version -get-supported-module-versions -verbose-paths
        -enable-experimental-rich-diagnostics -enable-machine-readable-diagnostics
        -dump-warning-diagnostics -dump-ast -dump-intermediates -dump-ir -dump-ir-ids
        -dump-repro-on-error -report-downstream-time -report-perf-benchmark
        -report-detailed-perf-benchmark -report-checkpoint-intermediates
        -report-dynamic-dispatch-sites -restrictive-capability-check -ignore-capabilities
        -disable-non-essential-validations -skip-spirv-validation -validate-ir
        -validate-ir-detailed -validate-uniformity -verify-debug-serial-ir -serial-ir
    """),
    *(Option(f"-{name}-version") for name in _COMPILERS.split()),
]
_CODE_GENERATION = [
    *each(
        """
        -std -conformance -fp-mode -floating-point-mode -denorm-mode-fp16 -denorm-mode-fp32
        -denorm-mode-fp64 -spirv-core-grammar -spirv-resource-heap-stride
        -spirv-sampler-heap-stride -llvm-target-triple -llvm-cpu -llvm-features -file-system
        -trace-coverage-reserved-space -trace-coverage-counter-width
        """,
        1,
    ),
    *each("""
        -O* -minimum-slang-optimization -loop-inversion -track-liveness -zero-initialize
        -disable-short-circuit -disable-dynamic-dispatch -disable-specialization
        -default-image-format-unknown -enable-effect-annotations -enable-experimental-passes
        -enable-experimental-dynamic-dispatch -experimental-feature -trace-coverage-boolean
        -fvk-invert-y -fvk-use-dx-position-w -fvk-use-entrypoint-name -fvk-use-gl-layout
        -fspv-reflect -spirv-unified-descriptor-heap-stride -emit-cpu-via-cpp -emit-cpu-via-llvm
        -parameter-blocks-use-register-spaces
    """),
    Option("-default-downstream-compiler", 2),
    *(Option(f"-{name}-path", 1) for name in _COMPILERS.split()),
]
WITHOUT_EFFECT = [*_OUTPUT, *_MESSAGES, *_CODE_GENERATION]

SCANNER = Scanner([*_MODELLED, *_IN_DOUBT], WITHOUT_EFFECT)


def reaches(given: Given, format_: str) -> bool:
    """Whether an option that is in doubt can have an effect on this output format."""
    if given.name == "-no-hlsl-binding":
        return format_ in ("hlsl", "dxil", "dxbc")
    if given.name.startswith("-X"):
        runs = given.name[2:].removesuffix("...") in _DOWNSTREAM.get(format_, ())
        arguments = (word for word in given.values if word != "-X.")
        return runs and not all(map(_HARMLESS_DOWNSTREAM.fullmatch, arguments))
    return True
