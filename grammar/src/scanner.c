// The tokens that need bracket counting. The scanner keeps no state between them.

#include "tree_sitter/parser.h"

enum Token { BODY, EXPRESSION, GENERIC_ARGUMENTS, CONSTRAINTS, DECLARATORS_FOLLOW, RECOVERING };

enum { LONGEST_RAW_DELIMITER = 16 };

static bool is_space(int32_t c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }

static bool is_letter(int32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static bool is_one_of(int32_t c, const char *set) {
    for (; *set; set++)
        if (c == *set) return true;
    return false;
}

static bool at_end(TSLexer *lexer) { return lexer->lookahead == 0 && lexer->eof(lexer); }

static int32_t take(TSLexer *lexer) {
    int32_t c = lexer->lookahead;
    lexer->advance(lexer, false);
    return c;
}

static void take_spaces(TSLexer *lexer) {
    while (is_space(lexer->lookahead)) take(lexer);
}

// After R": up to the matching )delimiter".
static void take_raw_string(TSLexer *lexer) {
    int32_t delimiter[LONGEST_RAW_DELIMITER + 1];
    int length = 0;
    while (lexer->lookahead != '(') {
        if (length == LONGEST_RAW_DELIMITER || at_end(lexer)) return;
        delimiter[length++] = take(lexer);
    }
    delimiter[length++] = '"';
    while (!at_end(lexer)) {
        if (take(lexer) != ')') continue;
        int matched = 0;
        for (; matched < length && lexer->lookahead == delimiter[matched]; matched++) take(lexer);
        if (matched == length) return;
    }
}

// Takes one character, or a whole literal; an unterminated literal ends with its line.
static int32_t take_atom(TSLexer *lexer, int32_t previous) {
    int32_t c = take(lexer);
    if (c == '"' && previous == 'R') {
        take_raw_string(lexer);
    } else if (c == '"' || (c == '\'' && !is_digit(previous))) {
        while (!at_end(lexer) && lexer->lookahead != '\n') {
            int32_t inner = take(lexer);
            if (inner == c) break;
            if (inner == '\\' && !at_end(lexer)) take(lexer);
        }
    }
    return c;
}

static bool take_balanced(TSLexer *lexer, int32_t open, int32_t close) {
    int32_t c = 0;
    for (size_t depth = 0; !at_end(lexer);) {
        c = take_atom(lexer, c);
        if (c == open) depth++;
        if (c == close && --depth == 0) return true;
    }
    return false;
}

// `<float, N + 1>`, or an effect annotation such as `<string name = "x";>`.
static bool scan_generic_arguments(TSLexer *lexer) {
    size_t angles = 0, brackets = 0;
    bool assigned = false;
    for (int32_t c = 0, previous = 0; !at_end(lexer); previous = c) {
        c = take_atom(lexer, c);
        if (is_one_of(c, "([")) {
            brackets++;
        } else if (is_one_of(c, ")]")) {
            if (brackets-- == 0) return false;
        } else if (c == ';' || c == '=') {
            if (c == ';' && !assigned) return false;
            assigned = c == '=';
        } else if (is_one_of(c, "{}")) {
            if (!assigned) return false;
        } else if (brackets == 0 && c == '<') {
            if (angles > 0 && is_one_of(lexer->lookahead, "<=")) take(lexer);
            else angles++;
        } else if (brackets == 0 && c == '>' && previous != '-' && --angles == 0) {
            return true;
        }
    }
    return false;
}

// A name on a new line cannot continue an operand, so a semicolon is missing before it.
static bool starts_anew(TSLexer *lexer, int32_t last, int32_t before) {
    if (!is_letter(lexer->lookahead) && lexer->lookahead != '[') return false;
    if (is_letter(last) || is_digit(last)) return before == '\n' || lexer->lookahead != '[';
    return before == '\n' && is_one_of(last, ")]}");
}

// Up to a comma, semicolon or closing bracket. A comma after `<` may be among generic arguments:
// the token ends there for now, and grows if a `>` follows.
static bool scan_expression(TSLexer *lexer) {
    size_t brackets = 0, braces = 0, angles = 0;
    bool found = false, tentative = false;
    int32_t last = 0;
    while (!at_end(lexer)) {
        int32_t c = lexer->lookahead;
        bool outermost = brackets == 0 && braces == 0;
        if (is_space(c)) {
            bool new_line = false;
            while (is_space(lexer->lookahead)) new_line |= (c = take(lexer)) == '\n';
            if (outermost && new_line && starts_anew(lexer, last, c)) break;
            continue;
        }
        if (c == ';' && braces == 0) break;
        if (is_one_of(c, ")]") && brackets-- == 0) break;
        if (c == '}' && braces-- == 0) break;
        if (outermost && c == ',' && angles == 0) break;
        if (outermost && tentative && c == '=') break;
        tentative |= outermost && c == ',';
        brackets += is_one_of(c, "([");
        braces += c == '{';
        take_atom(lexer, last);
        if (outermost && c == '<') {
            if (is_one_of(lexer->lookahead, "<=")) take(lexer);
            else if (is_letter(last) || is_digit(last)) angles++;
        } else if (outermost && c == '>' && angles > 0 && --angles == 0) {
            tentative = false;
        }
        last = c;
        if (!tentative) {
            lexer->mark_end(lexer);
            found = brackets == 0 && braces == 0;
        }
    }
    return found;
}

// What follows `where` or `__func_extension`, up to the body.
static bool scan_constraints(TSLexer *lexer) {
    if (!is_letter(lexer->lookahead) && lexer->lookahead != '<') return false;
    while (!at_end(lexer) && !is_one_of(lexer->lookahead, "{};")) take(lexer);
    return true;
}

// In `struct S {} s;` the name declares a variable. In Slang's `struct S {} T t;`, which needs no
// semicolon, it starts the next declaration. The token is empty.
static bool scan_declarators_follow(TSLexer *lexer) {
    lexer->mark_end(lexer);
    if (!is_letter(lexer->lookahead)) return false;
    while (is_letter(lexer->lookahead) || is_digit(lexer->lookahead)) take(lexer);
    for (take_spaces(lexer); lexer->lookahead == '['; take_spaces(lexer))
        if (!take_balanced(lexer, '[', ']')) return false;
    if (lexer->lookahead != ':') return is_one_of(lexer->lookahead, ";,=");
    take(lexer);
    return lexer->lookahead != ':';
}

static bool yield(TSLexer *lexer, enum Token token, bool found) {
    lexer->result_symbol = token;
    return found;
}

bool tree_sitter_shader_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
    (void)state;
    if (valid[RECOVERING]) return false;  // only error recovery asks for every token at once
    while (is_space(lexer->lookahead)) lexer->advance(lexer, true);
    if (valid[EXPRESSION]) return yield(lexer, EXPRESSION, scan_expression(lexer));
    if (valid[BODY] && lexer->lookahead == '{')
        return yield(lexer, BODY, take_balanced(lexer, '{', '}'));
    if (valid[GENERIC_ARGUMENTS] && lexer->lookahead == '<')
        return yield(lexer, GENERIC_ARGUMENTS, scan_generic_arguments(lexer));
    if (valid[CONSTRAINTS]) return yield(lexer, CONSTRAINTS, scan_constraints(lexer));
    if (valid[DECLARATORS_FOLLOW])
        return yield(lexer, DECLARATORS_FOLLOW, scan_declarators_follow(lexer));
    return false;
}

void *tree_sitter_shader_external_scanner_create(void) { return NULL; }

void tree_sitter_shader_external_scanner_destroy(void *state) { (void)state; }

unsigned tree_sitter_shader_external_scanner_serialize(void *state, char *buffer) {
    (void)state, (void)buffer;
    return 0;
}

void tree_sitter_shader_external_scanner_deserialize(void *state, const char *buffer, unsigned n) {
    (void)state, (void)buffer, (void)n;
}
