"""The macros that dxc predefines. Most are inherited from Clang 3.7."""

from collections.abc import Iterator

from bindlens.compilers.dxc.command_line import LIBRARY, Options

_STAGES = {
    "ps": ("PIXEL", 0),
    "vs": ("VERTEX", 1),
    "gs": ("GEOMETRY", 2),
    "hs": ("HULL", 3),
    "ds": ("DOMAIN", 4),
    "cs": ("COMPUTE", 5),
    LIBRARY: ("LIBRARY", 6),
    "ms": ("MESH", 13),
    "as": ("AMPLIFICATION", 14),
}
_SPIRV_MINOR_VERSIONS = {
    "vulkan1.1": 3,
    "vulkan1.1spirv1.4": 4,
    "vulkan1.2": 5,
    "vulkan1.3": 6,
    "vulkan1.4": 6,
    "universal1.5": 5,
}
_NUMBERS = """
    __hlsl_dx_compiler=1 __DXC_VERSION_MAJOR=1 __DXC_VERSION_MINOR=9 __DXC_VERSION_RELEASE=2607
    __DXC_VERSION_COMMITS=0 __llvm__=1 __clang__=1 __clang_major__=3 __clang_minor__=7
    __clang_patchlevel__=0 __GNUC__=4 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=1 __GXX_ABI_VERSION=1002
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412
    __BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__ __LITTLE_ENDIAN__=1
    __FLT_RADIX__=2 __DECIMAL_DIG__=__LDBL_DECIMAL_DIG__
"""
_FLOAT_AND_DOUBLE = {
    "DENORM_MIN": ("1.40129846e-45F", "4.9406564584124654e-324"),
    "MIN": ("1.17549435e-38F", "2.2250738585072014e-308"),
    "MAX": ("3.40282347e+38F", "1.7976931348623157e+308"),
    "EPSILON": ("1.19209290e-7F", "2.2204460492503131e-16"),
    "DIG": ("6", "15"),
    "DECIMAL_DIG": ("9", "17"),
    "MANT_DIG": ("24", "53"),
    "MIN_EXP": ("(-125)", "(-1021)"),
    "MAX_EXP": ("128", "1024"),
    "MIN_10_EXP": ("(-37)", "(-307)"),
    "MAX_10_EXP": ("38", "308"),
    "HAS_DENORM": ("1", "1"),
    "HAS_INFINITY": ("1", "1"),
    "HAS_QUIET_NAN": ("1", "1"),
}
# A layout can depend on whether these are defined, but not on their text.
_STRINGS = "__VERSION__ __clang_version__ __BASE_FILE__ __DATE__ __TIME__ __TIMESTAMP__"
_ALWAYS = (
    *((name, value) for name, value in (word.split("=") for word in _NUMBERS.split())),
    *((f"__FLT_{name}__", value) for name, (value, _) in _FLOAT_AND_DOUBLE.items()),
    *((f"__DBL_{name}__", value) for name, (_, value) in _FLOAT_AND_DOUBLE.items()),
    *((name, '""') for name in _STRINGS.split()),
    *((f"__SHADER_STAGE_{name}", str(number)) for name, number in _STAGES.values()),
)

# All of these count as defined. `features` has the answers of the first two.
FEATURE_TESTS = (
    "__has_feature",
    "__has_extension",
    "__has_attribute",
    "__has_builtin",
    "__has_cpp_attribute",
    "__has_declspec_attribute",
    "__has_include_next",
    "__has_warning",
    "__is_identifier",
    "__INCLUDE_LEVEL__",
)
_FEATURES = """
    arc_cf_code_audited assume_nonnull attribute_analyzer_noreturn attribute_availability
    attribute_availability_app_extension attribute_availability_with_message attribute_cf_consumed
    attribute_cf_returns_not_retained attribute_cf_returns_on_parameters
    attribute_cf_returns_retained attribute_deprecated_with_message attribute_ext_vector_type
    attribute_ns_consumed attribute_ns_consumes_self attribute_ns_returns_not_retained
    attribute_ns_returns_retained attribute_objc_ivar_unused attribute_objc_method_family
    attribute_overloadable attribute_unavailable_with_message attribute_unused_on_fields
    c_thread_safety_attributes enumerator_attributes has_nothrow_assign has_nothrow_constructor
    has_nothrow_copy has_trivial_assign has_trivial_constructor has_trivial_copy
    has_trivial_destructor has_virtual_destructor is_abstract is_base_of is_class is_constructible
    is_convertible_to is_empty is_enum is_final is_literal is_pod is_polymorphic is_standard_layout
    is_trivial is_trivially_assignable is_trivially_constructible is_trivially_copyable is_union
    nullability objc_bool objc_bridge_id objc_bridge_id_on_typedefs objc_nonfragile_abi
    objc_property_explicit_atomic objc_protocol_qualifier_mangling objc_subscripting
    objc_weak_class ownership_holds ownership_returns ownership_takes underlying_type
"""
_EXTENSIONS = """
    c_alignas c_alignof c_atomic c_generic_selections c_static_assert cxx_atomic
    cxx_binary_literals cxx_deleted_functions cxx_explicit_conversions cxx_inline_namespaces
    cxx_local_type_template_args cxx_nonstatic_member_init cxx_override_control cxx_range_for
    cxx_reference_qualified_functions cxx_rvalue_references cxx_variable_templates
    cxx_variadic_templates
"""


def _answers(features: str) -> tuple[tuple[str, frozenset[str]], ...]:
    """Every feature is an extension too, and each may be written between double underscores."""
    tests = {"__has_feature": features, "__has_extension": features + _EXTENSIONS}
    return tuple(
        (test, frozenset(spelling for name in names.split() for spelling in (name, f"__{name}__")))
        for test, names in tests.items()
    )


_DXIL_FEATURES = _answers(_FEATURES)
_SPIRV_FEATURES = _answers(f"{_FEATURES} hlsl_vk_buffer_pointer")


def features(options: Options) -> tuple[tuple[str, frozenset[str]], ...]:
    return _SPIRV_FEATURES if options.spirv else _DXIL_FEATURES


def predefined(options: Options) -> tuple[tuple[str, str], ...]:
    return (*_ALWAYS, *((name, str(value)) for name, value in _from_options(options)))


def _from_options(options: Options) -> Iterator[tuple[str, int]]:
    yield "__HLSL_VERSION", options.version
    yield "__SHADER_TARGET_STAGE", _STAGES.get(options.profile.kind or "", _STAGES[LIBRARY])[1]
    yield "__SHADER_TARGET_MAJOR", options.profile.major
    yield "__SHADER_TARGET_MINOR", options.profile.minor
    if options.sixteen_bit:
        yield "__HLSL_ENABLE_16_BIT", 1
    if options.spirv:
        yield "__spirv__", 1
        yield "__SPIRV_MAJOR_VERSION__", 1
        yield "__SPIRV_MINOR_VERSION__", _SPIRV_MINOR_VERSIONS.get(options.environment, 0)
