"""The kinds of thing that a number can depend on, and the words for each."""

from enum import Enum, auto


class DoubtKind(Enum):
    # The source.
    UNDEFINED = auto()
    NOT_EVALUATED = auto()
    OVERRIDABLE = auto()  # a constant that the host may set when it makes a pipeline
    SPECIALIZED = auto()
    MISSING = auto()  # an include, a module or an entry point
    UNREAD = auto()  # text that is malformed, unreadable or past a limit
    MACRO_IN_FORCE = auto()
    IMPORTS = auto()
    # The command line.
    NOT_MODELLED = auto()
    UNKNOWN_FLAG = auto()
    UNCERTAIN_FLAG = auto()
    NO_SINGLE_STAGE = auto()
    # What a guessed command line leaves open.
    SWITCH = auto()  # on a layout, once for each switch that moves any of its numbers
    SHADER_MODEL = auto()  # likewise
    MOVED_BY_SWITCH = auto()  # on a number
    TOO_MANY_SWITCHES = auto()
    # What the compiler keeps. A slot is right if all that may be used is kept.
    NO_ENTRY_POINT = auto()
    MAYBE_USED = auto()
    ELEMENTS_IN_USE = auto()
    OLD_SAMPLER = auto()
    EFFECT_SHADER = auto()
    PASS_ARGUMENTS = auto()
    # What the compiler, the linker or the driver decides later.
    LINKER_REGISTERS = auto()
    LINKED_TYPES = auto()
    LINK_ORDER = auto()
    DRIVER_PACKING = auto()
    IMPLICIT_LENGTH = auto()
    SHIFT_BY_TYPE = auto()
    UNKNOWN_SIZE = auto()
    NESTED_ORDER = auto()
    REMOVAL_ORDER = auto()
    UNSTABLE_SORT = auto()
    HULL_PHASES = auto()
    TYPE_IN_USE = auto()
    HEAP_COUNTER = auto()
    DISPUTED = auto()  # the compiler's reflection says one thing and its code another
    # What the host's compiler and build decide.
    HOST_PLATFORM = auto()
    HOST_SWITCH = auto()
    HOST_LIBRARY = auto()
    HOST_MARSHALLING = auto()


# The kinds under which an automatic slot can only move to an earlier one.
OF_USAGE = frozenset(
    {
        DoubtKind.NO_ENTRY_POINT,
        DoubtKind.MAYBE_USED,
        DoubtKind.ELEMENTS_IN_USE,
        DoubtKind.OLD_SAMPLER,
        DoubtKind.EFFECT_SHADER,
        DoubtKind.PASS_ARGUMENTS,
    }
)
# The kinds under which it can move either way.
OF_ORDER = frozenset({DoubtKind.NESTED_ORDER, DoubtKind.UNSTABLE_SORT, DoubtKind.HULL_PHASES})
# Each completes "depends on ...".
WORDS = {
    DoubtKind.UNDEFINED: "`{name}`, which is not defined",
    DoubtKind.NOT_EVALUATED: "`{name}`, which {detail}",
    DoubtKind.OVERRIDABLE: "`{name}`, which {detail}",
    DoubtKind.SPECIALIZED: "`{name}`, which is computed from a specialisation constant",
    DoubtKind.MISSING: "{detail}",
    DoubtKind.UNREAD: "{detail}",
    DoubtKind.MACRO_IN_FORCE: "whether `{name}` is in force",
    DoubtKind.IMPORTS: "the modules that it imports, which bindlens does not read",
    DoubtKind.NOT_MODELLED: "`{name}`, which is not modelled",
    DoubtKind.UNKNOWN_FLAG: "`{name}`, which is no known option of {detail}",
    DoubtKind.UNCERTAIN_FLAG: "`{name}`, which cannot be settled by reading the build ({detail})",
    DoubtKind.NO_SINGLE_STAGE: "`{name}`, since the command line gives no single stage",
    DoubtKind.SWITCH: "the switch `{name}`, which the build or the host may set",
    DoubtKind.SHADER_MODEL: "the shader model, which is guessed",
    DoubtKind.MOVED_BY_SWITCH: "a switch: {detail}",
    DoubtKind.TOO_MANY_SWITCHES: "more switches than bindlens tries",
    DoubtKind.NO_ENTRY_POINT: "which resources the entry point uses, and none is known",
    DoubtKind.MAYBE_USED: "whether the compiler counts `{name}` as used",
    DoubtKind.ELEMENTS_IN_USE: "which elements of `{name}` the compiler counts as used",
    DoubtKind.OLD_SAMPLER: "whether `tex2D` or its like reads `{name}`, which makes it a texture",
    DoubtKind.EFFECT_SHADER: "which shader of the effect is meant; name one with `/E`",
    DoubtKind.PASS_ARGUMENTS: "the argument that a pass gives for `{name}`",
    DoubtKind.LINKER_REGISTERS: (
        "the linker: a library has no automatic registers without `-auto-binding-space`"
    ),
    DoubtKind.LINKED_TYPES: "the types that implement `{name}`, which are chosen when linking",
    DoubtKind.LINK_ORDER: "the order in which glslang links several files of one stage",
    DoubtKind.DRIVER_PACKING: "the `{name}` layout, which the driver chooses",
    DoubtKind.IMPLICIT_LENGTH: "the length of `{name}`, which glslang takes from its uses",
    DoubtKind.SHIFT_BY_TYPE: "the type of `{name}`, which decides its shift",
    DoubtKind.UNKNOWN_SIZE: "the size of `{name}`",
    DoubtKind.NESTED_ORDER: "the order in which dxc meets resources that lie in a struct or buffer",
    DoubtKind.REMOVAL_ORDER: "which of the buffers before `{name}` dxc removes first",
    DoubtKind.HULL_PHASES: "which phase of the hull shader first reads `{name}`",
    DoubtKind.UNSTABLE_SORT: "how fxc sorts `{name}` among the ranges that it places last",
    DoubtKind.TYPE_IN_USE: "whether a resource of type `{name}` is in use",
    DoubtKind.HEAP_COUNTER: "whether a buffer with a counter is taken from `{name}`",
    DoubtKind.DISPUTED: "{detail} `{name}`, which slangc's reflection and code disagree on",
    DoubtKind.HOST_PLATFORM: "the platform, since compilers lay out `{name}` differently",
    DoubtKind.HOST_SWITCH: "`{name}`, which the host's build may set",
    DoubtKind.HOST_LIBRARY: "the options of the math library, which decide where `{name}` lies",
    DoubtKind.HOST_MARSHALLING: "marshalling, which changes the size of `{name}`",
}
