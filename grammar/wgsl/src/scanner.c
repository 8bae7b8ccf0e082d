// The tokens that need bracket counting. The scanner keeps no state between them.
//
// WGSL reserves its keywords, so a token that runs into the next declaration can tell, and fails.

#include "tree_sitter/parser.h"

enum Token { BODY, EXPRESSION, TEMPLATE, ARGUMENTS, RECOVERING };

enum { LONGEST_KEYWORD = 12 };

// Where a keyword may stand. Each place allows all that the ones before it do.
enum Place { IN_EXPRESSION, IN_BODY, IN_MODULE };

static const struct {
    char word[LONGEST_KEYWORD + 1];
    enum Place place;
} KEYWORDS[] = {
    {"var", IN_BODY},  {"let", IN_BODY},      {"const", IN_BODY},   {"const_assert", IN_BODY},
    {"fn", IN_MODULE}, {"struct", IN_MODULE}, {"alias", IN_MODULE}, {"override", IN_MODULE},
};

static bool is_space(int32_t c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static bool is_in_word(int32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool at_end(TSLexer *lexer) { return lexer->lookahead == 0 && lexer->eof(lexer); }

static int32_t take(TSLexer *lexer) {
    int32_t c = lexer->lookahead;
    lexer->advance(lexer, false);
    return c;
}

// Takes a word, and gives the first place where it may stand.
static enum Place take_word(TSLexer *lexer) {
    char word[LONGEST_KEYWORD + 1] = {0};
    for (size_t length = 0; is_in_word(lexer->lookahead);) {
        char c = (char)take(lexer);
        if (length <= LONGEST_KEYWORD) word[length++] = c;
    }
    for (size_t i = 0; i < sizeof KEYWORDS / sizeof *KEYWORDS; i++)
        for (size_t at = 0; word[at] == KEYWORDS[i].word[at]; at++)
            if (word[at] == 0) return KEYWORDS[i].place;
    return IN_EXPRESSION;
}

// Takes a word or one character. Gives 0 at the end, and for what cannot stand in this place.
static int32_t take_atom(TSLexer *lexer, enum Place place) {
    int32_t c = lexer->lookahead;
    if (at_end(lexer)) return 0;
    if (is_in_word(c)) return take_word(lexer) <= place ? c : 0;
    take(lexer);
    return place == IN_EXPRESSION && (c == ';' || c == '@') ? 0 : c;
}

static bool scan_balanced(TSLexer *lexer, int32_t open, int32_t close, enum Place place) {
    size_t depth = 0;
    for (int32_t c; (c = take_atom(lexer, place));) {
        if (c == open) depth++;
        if (c == close && --depth == 0) return true;
    }
    return false;
}

// `<vec4<f32>, 1 << N>`. Within brackets, `<` and `>` may be comparisons.
static bool scan_template(TSLexer *lexer) {
    size_t angles = 0, brackets = 0;
    for (int32_t c; (c = take_atom(lexer, IN_EXPRESSION));) {
        if (c == '(' || c == '[') {
            brackets++;
        } else if (c == ')' || c == ']') {
            if (brackets-- == 0) return false;
        } else if (c == ':') {  // A single colon belongs to the next member.
            if (take(lexer) != ':') return false;
        } else if (brackets == 0 && c == '<') {
            if (angles > 0 && (lexer->lookahead == '<' || lexer->lookahead == '=')) take(lexer);
            else angles++;
        } else if (brackets == 0 && c == '>' && --angles == 0) {
            return true;
        }
    }
    return false;
}

// Up to the semicolon, without the spaces before it.
static bool scan_expression(TSLexer *lexer) {
    bool found = false;
    while (lexer->lookahead != ';') {
        int32_t c = take_atom(lexer, IN_EXPRESSION);
        if (c == 0) return false;
        if (is_space(c)) continue;
        lexer->mark_end(lexer);
        found = true;
    }
    return found;
}

static bool yield(TSLexer *lexer, enum Token token, bool found) {
    lexer->result_symbol = token;
    return found;
}

bool tree_sitter_wgsl_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
    (void)state;
    if (valid[RECOVERING]) return false;  // only error recovery asks for every token at once
    while (is_space(lexer->lookahead)) lexer->advance(lexer, true);
    if (valid[EXPRESSION]) return yield(lexer, EXPRESSION, scan_expression(lexer));
    if (valid[BODY] && lexer->lookahead == '{')
        return yield(lexer, BODY, scan_balanced(lexer, '{', '}', IN_BODY));
    if (valid[ARGUMENTS] && lexer->lookahead == '(')
        return yield(lexer, ARGUMENTS, scan_balanced(lexer, '(', ')', IN_EXPRESSION));
    if (valid[TEMPLATE] && lexer->lookahead == '<')
        return yield(lexer, TEMPLATE, scan_template(lexer));
    return false;
}

void *tree_sitter_wgsl_external_scanner_create(void) { return NULL; }

void tree_sitter_wgsl_external_scanner_destroy(void *state) { (void)state; }

unsigned tree_sitter_wgsl_external_scanner_serialize(void *state, char *buffer) {
    (void)state, (void)buffer;
    return 0;
}

void tree_sitter_wgsl_external_scanner_deserialize(void *state, const char *buffer, unsigned n) {
    (void)state, (void)buffer, (void)n;
}
