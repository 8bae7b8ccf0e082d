"""The sizes past which input is refused. Each is far above real use; docs/limits.md lists them."""

FILE_BYTES = 16 * 2**20
INCLUDE_DEPTH = 200
EXPANDED_CHARACTERS = 32 * 2**20  # of one translation unit
MACRO_TOKENS = 1_000_000  # that macros may produce in one translation unit
PARSER_STEPS = 2_000_000  # in one file: over 100,000 declarations; a body is one step
NESTING = 64  # of types, namespaces, macro arguments and brackets in a constant expression
FLATTENED_MEMBERS = 100_000  # of a type, and of a whole program, with nested structs written out
PERMUTATIONS = 128  # that are laid out to find what the switches of one command do
INDEXED_SHADERS = 20_000  # below one folder of the editor
VARIANTS = 1024  # of one command line
OTHER_STAGES = 64  # files that are tried in place of a guessed partner that does not fit
GENERATED_STRUCT_BYTES = 2**31 - 1
HOST_CHARACTERS = 2 * 2**20  # of one file of C, C++, Rust or C#
HOST_FILES = 10_000  # whose text is searched, below one root
HOST_SHADERS = 16  # that are laid out for a host file that is open in the editor
HOST_DEFINITIONS = 1000  # types and constants that one host struct depends on
