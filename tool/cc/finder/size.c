/* Reads the size that an allocation asks for. libclang names no operators before version 17, so
 * those come from the tokens, in which no macro is left. */
#include "tool/cc/finder/finder.h"

#include <string.h>

typedef struct tokens {
    CXTranslationUnit unit;
    CXToken *items;
    unsigned count;
} tokens_t;

static tokens_t tokens_of(CXCursor cursor)
{
    tokens_t tokens = {clang_Cursor_getTranslationUnit(cursor), NULL, 0};
    clang_tokenize(tokens.unit, clang_getCursorExtent(cursor), &tokens.items, &tokens.count);
    return tokens;
}

static void tokens_free(tokens_t *tokens)
{
    clang_disposeTokens(tokens->unit, tokens->items, tokens->count);
}

static bool token_is(const tokens_t *tokens, unsigned index, const char *text)
{
    if (index >= tokens->count)
        return false;
    CXString spelling = clang_getTokenSpelling(tokens->unit, tokens->items[index]);
    bool equal = strcmp(clang_getCString(spelling), text) == 0;
    clang_disposeString(spelling);
    return equal;
}

/* Its index, or the number of tokens. */
static unsigned token_find(const tokens_t *tokens, const char *text)
{
    unsigned index = 0;
    while (index < tokens->count && !token_is(tokens, index, text))
        index++;
    return index;
}

static bool tokens_have(const tokens_t *tokens, const char *text)
{
    return token_find(tokens, text) < tokens->count;
}

static bool adds(const tokens_t *tokens, unsigned index)
{
    return token_is(tokens, index, "+") || token_is(tokens, index, "-") ||
           token_is(tokens, index, "?");
}

/* Goes from a token in one direction, and skips the brackets that do not enclose it. */
static bool meets_sum(const tokens_t *tokens, unsigned from, int step)
{
    int depth = 0;
    for (unsigned i = from; i < tokens->count; i += (unsigned)step) {
        depth += step * (token_is(tokens, i, "(") + token_is(tokens, i, "[") -
                         token_is(tokens, i, ")") - token_is(tokens, i, "]"));
        depth = depth < 0 ? 0 : depth;
        if (depth == 0 && adds(tokens, i))
            return true;
    }
    return false;
}

static enum CXChildVisitResult examine_part(CXCursor cursor, CXCursor parent, CXClientData context)
{
    size_clue_t *clue = context;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    (void)parent;
    if (kind == CXCursor_DeclRefExpr) {
        enum CXCursorKind target = clang_getCursorKind(clang_getCursorReferenced(cursor));
        clue->forwards &= target == CXCursor_ParmDecl || target == CXCursor_FunctionDecl;
    }
    if (kind == CXCursor_MemberRefExpr || kind == CXCursor_CallExpr)
        clue->forwards = false;
    if (kind != CXCursor_UnaryExpr)
        return CXChildVisit_Recurse;
    if (clue->sizeofs++ == 0)
        clue->first = cursor;
    return CXChildVisit_Continue;
}

size_clue_t size_examine(CXCursor call)
{
    size_clue_t clue = {.value = -1, .forwards = true};
    clang_visitChildren(call, examine_part, &clue);
    tokens_t tokens = tokens_of(call);
    unsigned place = token_find(&tokens, "sizeof");
    clue.is_factor = clue.sizeofs == 1 && place < tokens.count && !meets_sum(&tokens, place, 1) &&
                     !meets_sum(&tokens, place, -1);
    for (unsigned i = 0; i < tokens.count; i++)
        clue.forwards &= clue.sizeofs == 0 && !adds(&tokens, i);
    tokens_free(&tokens);
    CXEvalResult result = clue.is_factor ? clang_Cursor_Evaluate(clue.first) : NULL;
    if (result != NULL) {
        if (clang_EvalResult_getKind(result) == CXEval_Int)
            clue.value = clang_EvalResult_getAsLongLong(result);
        clang_EvalResult_dispose(result);
    }
    return clue;
}

unsigned size_print_type(const size_clue_t *clue)
{
    if (clue->value <= 0)
        return 0;
    CXCursor operand = cursor_last_child(clue->first);
    tokens_t tokens = tokens_of(clue->first);
    bool derived = tokens_have(&tokens, "*") || tokens_have(&tokens, "[");
    bool real = tokens_have(&tokens, "double") || tokens_have(&tokens, "float");
    bool whole = tokens_have(&tokens, "int") || tokens_have(&tokens, "long");
    derived |= tokens_have(&tokens, "_Complex");
    bool is_unsigned = tokens_have(&tokens, "unsigned");
    tokens_free(&tokens);
    if (!clang_Cursor_isNull(operand)) {
        bool is_value = clang_getCursorKind(operand) != CXCursor_IntegerLiteral &&
                        clang_isExpression(clang_getCursorKind(operand));
        return is_value || !derived ? type_print(clang_getCursorType(operand)) : 0;
    }
    if (derived || (!real && !whole))
        return 0;
    if (real)
        return type_print_number(STRATA_FORM_FLOATING, clue->value,
                                 clue->value == 4   ? "float"
                                 : clue->value == 8 ? "double"
                                                    : "long double");
    return type_print_number(is_unsigned ? STRATA_FORM_UNSIGNED : STRATA_FORM_SIGNED, clue->value,
                             is_unsigned ? "unsigned integer" : "integer");
}

bool size_is_placement(CXCursor expression)
{
    tokens_t tokens = tokens_of(expression);
    bool placed =
        token_is(&tokens, token_find(&tokens, "new") + 1, "(") && !tokens_have(&tokens, "nothrow");
    tokens_free(&tokens);
    return placed;
}
