"""Every option of dxc: modelled, in doubt, or without effect on the layout.

dxc's own table is `include/dxc/Support/HLSLOptions.td`. It also lists the options of the rewriter
and some of Clang's, which dxc refuses.
"""

from bindlens.compilers.options import Given, Option, Scanner, each
from bindlens.invocation import Affects

PINNED = ("globals", "resource-heap", "sampler-heap", "counter-heap")  # by `-fvk-bind-*`
READ_BINARIES = ("-dumpbin", "-link", "-recompile")

_MODELLED = [
    *each("-T -E -D -I", 1, joined=True),
    *each("-HV -auto-binding-space -rootsig-define -exports -default-linkage", 1),
    Option("-precise-output", 1),
    *each("-Vd -Zpr -Zpc -Gec -Gis -enable-16bit-types -export-shaders-only"),
    *each("-flegacy-macro-expansion -flegacy-resource-reservation -Qstrip_rootsignature"),
    *each(" ".join(READ_BINARIES)),
    Option("-Od -O0"),
    Option("-O3 -O2 -O1 -O4"),  # only early releases have `-O4`
    Option("-pack-optimized -pack_optimized"),
    Option("-force-rootsig-ver -force_rootsig_ver", 1, joined=True),
    *each(
        """
        -spirv -fspv-target-env=* -fvk-stage-io-order=* -fvk-auto-shift-bindings
        -fvk-use-dx-layout -fvk-use-gl-layout -fvk-use-scalar-layout
        -fspv-flatten-resource-arrays -fspv-use-descriptor-heap -fspv-use-emulated-heap
        """,
        dash_only=True,
    ),
    *(Option(f"-fvk-{letter}-shift", 2, dash_only=True) for letter in "btus"),
    *(Option(f"-fvk-bind-{what}", 2, dash_only=True) for what in PINNED),
    Option("-fvk-bind-register -vkbr", 4, dash_only=True),
]

_IN_DOUBT = [
    Option("-import-binding-table", 1, joined=True, affects=Affects.AUTOMATIC_SLOTS),
    Option("-binding-table-define", 1, affects=Affects.AUTOMATIC_SLOTS),
    Option("-fcgl", affects=Affects.AUTOMATIC_SLOTS),  # stops before registers are given out
    Option("-preserve-intermediate-values", affects=Affects.AUTOMATIC_SLOTS),  # keeps dead uses
    Option("-metal", dash_only=True, affects=Affects.EVERYTHING),
    Option("-Oconfig=*", dash_only=True, affects=Affects.SLOTS),  # some passes renumber bindings
]

_OUTPUT = [
    *each("-Fo -Fc -Fh -Fe -Fd -Fi -Vn -MF -setprivate -getprivate", 1, joined=True),
    *each("-setrootsignature -verifyrootsignature", 1, joined=True),
    *each("-Fre -Frs -Fsh -encoding", 1),
    *each("""
        -P -Po -M -MD -Cc -Ni -No -Lx -extractrootsignature -skip-serialization
        -Zi -Zs -Zss -Zsb -Qembed_debug -Qpdb_in_private -Qsource_in_debug_module -Qstrip_debug
        -Qstrip_priv -Qstrip_reflect -Qstrip_reflect_from_dxil -Qkeep_reflect_in_dxil
    """),
]
_MESSAGES = [
    *each("-print-before -print-after", 1),
    *each("""
        -help -? -nologo -Vi -WX -no-warnings -ignore-line-directives -Odump -ast-dump
        -ast-dump-implicit -print-before-all -print-after-all
    """),
    *each(
        """
        --help --help-hidden --version --all-warnings -v -verbose -H -W* -Qunused-arguments
        -verify* -fdiagnostics-color -fdiagnostics-format=* -fdiagnostics-show-option
        -fno-diagnostics-show-option -ferror-limit=* -ftime-report -ftime-trace -ftime-trace=*
        -ftime-trace-granularity=* -fdisable-loc-tracking -fspv-print-all
        """,
        dash_only=True,
    ),
]
_CODE_GENERATION = [
    Option("-denorm", 1, joined=True),
    Option("-opt-select", 2),
    *each("-opt-enable -opt-disable -memdep-block-scan-limit -ignore-semdef -override-semdef", 1),
    *each("-external -external-fn -validator-version", 1),
    Option("-select-validator", 1),  # up to dxc 1.8
    *each("""
        -Ges -Gfa -Gfp -all-resources-bound -all_resources_bound -res-may-alias -res_may_alias
        -no-legacy-cbuf-layout -not_use_legacy_cbuf_load -pack-prefix-stable -pack_prefix_stable
        -enable-lifetime-markers -disable-lifetime-markers -force-zero-store-lifetimes
        -enable-payload-qualifiers -disable-payload-qualifiers -ignore-opt-semdefs
        -disable-exception-handling
    """),
    Option("-fspv-max-id", 1, dash_only=True),
    *each(
        """
        -ffinite-math-only -fno-finite-math-only -fnew-inlining-behavior
        -fvk-invert-y -fvk-use-dx-position-w -fvk-support-nonzero-base-instance
        -fvk-support-nonzero-base-vertex -fspv-debug=* -fspv-extension=* -fspv-entrypoint-name=*
        -fspv-reflect -fspv-reduce-load-size -fspv-fix-func-call-arguments
        -fspv-enable-maximal-reconvergence -fspv-use-vulkan-memory-model
        -fspv-use-unknown-image-format -fspv-use-legacy-buffer-matrix-order
        -fspv-preserve-bindings -fspv-preserve-interface
        """,
        dash_only=True,
    ),
]
WITHOUT_EFFECT = [*_OUTPUT, *_MESSAGES, *_CODE_GENERATION]

SCANNER = Scanner([*_MODELLED, *_IN_DOUBT], WITHOUT_EFFECT, slash=True)


def reaches(given: Given, *, spirv: bool) -> bool:
    """Whether an option that is in doubt can have an effect. Only one is for SPIR-V."""
    return spirv == (given.name == "-Oconfig")
