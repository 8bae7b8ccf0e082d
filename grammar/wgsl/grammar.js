/**
 * The declarations of WGSL, once comments, imports and preprocessor lines are gone.
 *
 * Function bodies, initialisers, template lists and the arguments of attributes are single tokens
 * (src/scanner.c). A `?`, which WGSL does not have, stands for text that could not be repaired.
 */

const attributes = ($) => repeat($.attribute);
// A forgotten comma leaves no doubt about what was meant, so none is required.
const members = ($) => repeat(choice($.member, ","));

export default grammar({
  name: "wgsl",

  externals: ($) => [$.body, $.expression, $.template, $.arguments, $._recovering],
  word: ($) => $.identifier,

  rules: {
    source_file: ($) =>
      repeat(choice($.variable, $.alias, $.struct, $.function, $.ignored, $.lost, ";")),

    variable: ($) =>
      seq(
        attributes($),
        choice(seq("var", optional($.template)), "const", "override"),
        $.identifier,
        optional(seq(":", $.type)),
        optional(seq("=", $.expression)),
        ";",
      ),

    alias: ($) => seq(attributes($), "alias", $.identifier, "=", $.type, ";"),

    struct: ($) => seq(attributes($), "struct", $.identifier, "{", members($), "}"),

    function: ($) =>
      seq(
        attributes($),
        // Bevy lets one module replace a function of another.
        optional(choice("virtual", "override")),
        "fn",
        $.identifier,
        repeat(seq("::", $.identifier)),
        optional(seq("(", members($), ")")),
        optional($.result),
        attributes($),
        $.body,
      ),
    result: ($) => seq("->", attributes($), $.type),

    // A member of a struct, or a parameter.
    member: ($) => seq(attributes($), choice(seq($.identifier, ":", $.type), $.lost)),

    ignored: ($) =>
      seq(
        attributes($),
        choice("enable", "requires", "diagnostic", "const_assert"),
        $.expression,
        ";",
      ),

    attribute: ($) => seq("@", $.identifier, optional($.arguments)),
    // Only a type from an imported module has a path.
    type: ($) => seq($.identifier, repeat(seq("::", $.identifier)), optional($.template)),

    lost: (_) => "?",
    identifier: (_) => /[A-Za-z_][A-Za-z0-9_]*/,
  },
});
