/* The parser's footing: reading tokens, and trying what may fail. */
#include "lang/parse/parser.h"

kr_place kr_here(const kr_parser *parser)
{
    return parser->caller ? *parser->caller : parser->token->place;
}

bool kr_peek(const kr_parser *parser, const char *text)
{
    return kr_token_is(parser->token, text);
}

bool kr_accept(kr_parser *parser, const char *text)
{
    bool found = kr_peek(parser, text);
    parser->token += found;
    return found;
}

void kr_expected(const kr_parser *parser, const char *what)
{
    if (parser->token->kind == KR_TOKEN_END) {
        kr_reject(parser->compiler, kr_here(parser), "expected %s before the file's end", what);
    }
    kr_reject(parser->compiler, kr_here(parser), "expected %s before '%.80s'", what,
              parser->token->text);
}

void kr_expect(kr_parser *parser, const char *text)
{
    if (!kr_accept(parser, text)) {
        kr_expected(parser, kr_arena_format(&parser->compiler->arena, "'%s'", text));
    }
}

const char *kr_expect_name(kr_parser *parser)
{
    if (parser->token->kind != KR_TOKEN_NAME || kr_is_keyword(parser, parser->token->text)) {
        kr_expected(parser, "a name");
    }
    return parser->token++->text;
}

kr_parser kr_parser_at(const kr_parser *parser, const kr_token *token, kr_scope *scope)
{
    return (kr_parser){.compiler = parser->compiler,
                       .unit = parser->unit,
                       .grammar = parser->grammar,
                       .instance = parser->instance,
                       .caller = parser->instance ? &parser->instance->place : NULL,
                       .reading = parser->reading,
                       .token = token,
                       .scope = scope,
                       .template_depth = parser->template_depth};
}

static bool succeeds(kr_parser *parser, void (*work)(kr_parser *, void *), void *context)
{
    if (setjmp(parser->compiler->failed) != 0) {
        return false;
    }
    work(parser, context);
    return true;
}

const kr_failure *kr_try(kr_parser *parser, void (*work)(kr_parser *parser, void *context),
                         void *context)
{
    kr_compiler *compiler = parser->compiler;
    unsigned nesting = compiler->nesting;
    kr_parser trial = *parser;
    jmp_buf outer;
    memcpy(outer, compiler->failed, sizeof outer);
    bool has_succeeded = succeeds(&trial, work, context);
    memcpy(compiler->failed, outer, sizeof outer);
    if (has_succeeded) {
        *parser = trial;
        return NULL;
    }
    if (parser->reading->is_exhausted || compiler->nesting > KR_MAX_NESTING ||
        ++compiler->node_count > KR_MAX_NODES) {
        kr_give_up(compiler, compiler->status);
    }
    const char *message = compiler->error->message;
    kr_failure *failure = KR_NEW(compiler, kr_failure);
    *failure =
        (kr_failure){compiler->status, kr_arena_copy(&compiler->arena, message, strlen(message))};
    compiler->status = KR_OK;
    compiler->nesting = nesting;
    return failure;
}

void kr_raise(const kr_parser *parser, const kr_failure *failure)
{
    kr_error_set(parser->compiler->error, "%s", failure->message);
    kr_give_up(parser->compiler, failure->status);
}
