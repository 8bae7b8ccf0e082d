/**
 * Declarations of HLSL, Slang and GLSL, after preprocessing.
 *
 * Two choices keep the grammar small, free of conflicts and quick:
 *
 * - Function bodies, expressions and generic arguments are single tokens (src/scanner.c).
 * - The three languages reserve different words, and `sample`, `buffer` or `line` is a modifier
 *   in one and a good name in another. So a declaration starts with a flat run of words, and
 *   their position says which is the name, which the type and which a modifier. Only a word that
 *   changes the syntax after it is a keyword.
 */

const list = (rule) => seq(rule, repeat(seq(",", rule)));
const items = (rule) => optional(seq(list(rule), optional(",")));
const tail = ($) => [repeat($.annotation), optional($.initializer)];

// Modifiers that take arguments. After any other word, `(` opens a function's parameters.
const QUALIFIERS = [
  "layout",
  "spirv_decorate",
  "spirv_decorate_id",
  "spirv_decorate_string",
  "spirv_execution_mode",
  "spirv_execution_mode_id",
  "spirv_instruction",
  "spirv_storage_class",
  "static_assert",
  "_Static_assert",
  "__builtin_requirement",
  "__builtin_type",
  "__cuda_sm_version",
  "__glsl_extension",
  "__glsl_version",
  "__implicit_conversion",
  "__intrinsic_op",
  "__intrinsic_type",
  "__magic_type",
  "__specialized_for_target",
  "__spirv_version",
  "__target_intrinsic",
  "__wgsl_extension",
];
const TYPE_OPERATORS = ["decltype", "__decltype", "spirv_type", "__first", "__last"];
const OPERATOR = /\(\s*\)|\[\s*\]|([-+*\/%^&|!=<>]|<<|>>)=?|&&|\|\||\+\+|--|->|\?:?|[~,]/;
// Keywords in some of the languages only.
const CONTEXTUAL = ["extension", "property"];

export default grammar({
  name: "shader",

  externals: ($) => [
    $.body,
    $.expression,
    $.generic_arguments,
    $.constraints,
    $._declarators_follow,
    $._recovering,
  ],
  word: ($) => $.identifier,

  rules: {
    // A namespace is two items, so that an edit inside it touches one declaration.
    source_file: ($) => repeat(choice($._member, $.namespace_start, $.namespace_end)),

    namespace_start: ($) => seq(optional($._words), "namespace", optional($.name), "{"),
    namespace_end: (_) => "}",

    _member: ($) =>
      choice(
        $.declaration,
        $.function,
        $.property,
        $.record,
        $.enum,
        $.block,
        $.using,
        $.ignored,
        ";",
      ),

    // Variables, typedefs, aliases, imports and default qualifiers.
    declaration: ($) => seq($._words, ...tail($), repeat(seq(",", $.declarator)), ";"),
    declarator: ($) => seq($._words, ...tail($)),
    _declarators: ($) => seq(list($.declarator), ";"),

    using: ($) => seq(optional($._words), "namespace", $.name, ";"),

    // Slang constructs with a syntax of their own, which declare nothing that takes a slot.
    ignored: ($) =>
      seq(
        optional($._words),
        choice(seq("__func_extension", $.constraints), "__ignored_block"),
        $.body,
      ),

    function: ($) =>
      seq(
        $._words,
        $.parameters,
        repeat(choice($.name, $.brackets, $.attributes, "*", $.annotation, "->")),
        optional($._where),
        choice($.body, ";", seq($.initializer, ";")),
      ),
    parameters: ($) => seq("(", items($.parameter), ")"),
    parameter: ($) =>
      seq(repeat1(choice($._word, $.arguments, "struct", "->", "...")), ...tail($)),

    property: ($) =>
      prec(1, seq(
        optional($._words),
        "property",
        $.name,
        repeat(choice($.name, $.brackets, "*", $.annotation)),
        choice($.body, ";"),
      )),

    record: ($) =>
      seq(
        optional($._words),
        choice(
          "struct",
          "class",
          "interface",
          seq(choice("extension", "__extension"), optional($.generic_arguments), $.name),
        ),
        repeat(choice($.name, $.brackets, $.attributes, "*")),
        optional($.bases),
        optional($._where),
        choice(
          seq($.members, optional(seq($._declarators_follow, $._declarators))),
          seq(optional($.initializer), ";"),
        ),
      ),
    bases: ($) => seq(":", list(repeat1(choice($.name, "&")))),

    enum: ($) =>
      seq(
        optional($._words),
        "enum",
        optional(choice("class", "struct")),
        repeat(choice($.name, $.brackets, $.attributes)),
        optional($.bases),
        choice(
          seq($.enumerators, optional(seq($._declarators_follow, $._declarators))),
          seq(optional($.initializer), ";"),
        ),
      ),
    enumerators: ($) => seq("{", items($.expression), "}"),

    // A cbuffer, a GLSL interface block, or the state block of an effect.
    block: ($) =>
      seq(
        $._words,
        repeat($.annotation),
        $.members,
        optional(seq($._declarators_follow, $._declarators)),
      ),
    members: ($) => seq("{", repeat($._member), "}"),

    _words: ($) => repeat1($._word),
    _word: ($) => choice($.name, $.brackets, $.attributes, $.qualifier, $.string, "*", "&"),

    name: ($) =>
      prec.right(seq(optional("::"), $._segment, repeat(seq(choice(".", "::"), $._segment)))),
    _segment: ($) =>
      prec.right(choice(
        seq($.identifier, optional($.generic_arguments)),
        seq($.operator, optional($.generic_arguments)),
        seq(choice(...TYPE_OPERATORS), $.arguments),
        prec(-1, alias(choice(...CONTEXTUAL), $.identifier)),
      )),

    // An array's length or an attribute: which, depends on the word before it.
    brackets: ($) => seq("[", items($.expression), "]"),
    attributes: ($) => seq("[[", items($.expression), "]", "]"),
    qualifier: ($) =>
      prec.right(seq(choice(...QUALIFIERS), optional($.arguments))),
    arguments: ($) => seq("(", items($.expression), ")"),

    // A semantic, `register(...)`, `packoffset(...)`, a bit width, or a type after its name.
    annotation: ($) =>
      prec.right(seq(":", choice($.number, $.arguments, $._written_after_colon))),
    _written_after_colon: ($) =>
      prec.right(seq(
        $.name,
        repeat(choice($.brackets, "*", seq("&", $.name))),
        optional(seq($.arguments, optional(seq("->", $.name)))),
      )),
    initializer: ($) => seq("=", $.expression),
    _where: ($) => seq("where", $.constraints),

    operator: (_) => token(prec(1, seq("operator", /\s*/, OPERATOR))),
    identifier: (_) => /[A-Za-z_$][A-Za-z0-9_$]*/,
    number: (_) => /[0-9][0-9A-Za-z]*/,
    string: (_) => /"([^"\\\n]|\\.)*"/,
  },
});
