/* Lines, statements and bodies. */
#include "lang/emit/writer.h"

enum {
    INDENT_COLUMNS = 4,
    DEEPEST_INDENT = 24
};

void kr_write_indent(kr_writer *writer)
{
    kr_text_repeat(&writer->compiler->output, ' ',
                   INDENT_COLUMNS * kr_min(writer->depth, DEEPEST_INDENT));
}

void kr_write_line(kr_writer *writer, const char *text)
{
    kr_write_indent(writer);
    kr_write_format(writer, "%s\n", text);
}

const char *kr_take_output(kr_writer *writer)
{
    return kr_text_finish(&writer->compiler->output, &writer->compiler->arena);
}

void kr_write_title(kr_writer *writer, const kr_function *kernel, const kr_entry *entry)
{
    const char *slash = strrchr(kernel->place.path, '/');
    kr_write_format(writer, "// The kernel %s of ", entry->name);
    for (const char *at = slash ? slash + 1 : kernel->place.path; *at; at++) {
        bool is_plain = *at >= ' ' && *at <= '~' && *at != '\\';
        kr_write_format(writer, "%c", is_plain ? *at : '_');
    }
    kr_write_format(writer, ", ported to %s by kernelrace.\n//\n",
                    kr_language_title(writer->compiler->target->language));
    if (entry->split_grid) {
        kr_write(writer, "// The grid may be issued in parts. The last six scalars are this part's "
                         "first group\n// in x, y and z, then the whole grid's groups.\n");
    }
}

void kr_write_unroll_pragma(kr_writer *writer, const kr_stmt *stmt)
{
    if (stmt->unroll == KR_UNROLL_FULLY) {
        kr_write(writer, "#pragma unroll\n");
    } else if (stmt->unroll > 0) {
        kr_write_format(writer, "#pragma unroll %d\n", stmt->unroll);
    }
}

static void write_statements(kr_writer *writer, const kr_stmt *list);

static void write_block(kr_writer *writer, const kr_stmt *list)
{
    kr_write(writer, "{\n");
    writer->depth++;
    write_statements(writer, list);
    writer->depth--;
    kr_write_indent(writer);
    kr_write(writer, "}");
}

static void write_header(kr_writer *writer, const char *word, const kr_expr *value,
                         const char *after)
{
    kr_write_format(writer, "%s (", word);
    kr_write_expr(writer, value, KR_BINDS_AS_COMMA);
    kr_write_format(writer, ")%s", after);
}

static void write_if(kr_writer *writer, const kr_stmt *stmt)
{
    write_header(writer, "if", stmt->value, " ");
    write_block(writer, stmt->body);
    if (!stmt->otherwise) {
        return;
    }
    kr_write(writer, " else ");
    if (stmt->otherwise->kind == KR_STMT_IF && !stmt->otherwise->next) {
        write_if(writer, stmt->otherwise);
    } else {
        write_block(writer, stmt->otherwise);
    }
}

/* Whether a loop's start can stand between its brackets. */
static bool fits_in_header(const kr_stmt *start)
{
    for (const kr_stmt *stmt = start; stmt && start->next; stmt = stmt->next) {
        if (!stmt->symbol || !kr_is_number(stmt->symbol->type) ||
            stmt->symbol->type != start->symbol->type) {
            return false;
        }
    }
    return true;
}

static void write_for(kr_writer *writer, const kr_stmt *stmt)
{
    kr_write(writer, "for (");
    for (const kr_stmt *start = stmt->start; start; start = start->next) {
        if (start == stmt->start && start->symbol) {
            writer->syntax->variable(writer, start->symbol, start->value);
            continue;
        }
        if (start->symbol) {
            kr_write_format(writer, ", %s%s", start->symbol->spelling, start->value ? " = " : "");
        }
        if (start->value) {
            kr_write_expr(writer, start->value, start->symbol ? KR_BINDS_AS_ASSIGNMENT : 0);
        }
    }
    const kr_expr *const rest[] = {stmt->value, stmt->step};
    for (size_t i = 0; i < KR_COUNT(rest); i++) {
        kr_write(writer, rest[i] ? "; " : ";");
        if (rest[i]) {
            kr_write_expr(writer, rest[i], KR_BINDS_AS_COMMA);
        }
    }
    kr_write(writer, ") ");
    write_block(writer, stmt->body);
}

/* Each operand of a comma is a statement of its own. */
static void write_effects(kr_writer *writer, const kr_expr *expr)
{
    if (kr_is_operator(expr, ",")) {
        write_effects(writer, expr->operands[0]);
        kr_write(writer, "\n");
        kr_write_indent(writer);
        write_effects(writer, expr->operands[1]);
        return;
    }
    kr_write_expr(writer, expr, KR_BINDS_AS_COMMA);
    kr_write(writer, ";");
}

static void write_simple(kr_writer *writer, const char *word, const kr_expr *value, const char *end)
{
    kr_write(writer, word);
    if (value) {
        kr_write(writer, " ");
        kr_write_expr(writer, value, KR_BINDS_AS_COMMA);
    }
    kr_write(writer, end);
}

/* A switch may not end in a label, and to NVIDIA's OpenGL an empty block is nothing. */
static bool is_empty(const kr_stmt *list)
{
    while (list && list->kind == KR_STMT_BLOCK && is_empty(list->body)) {
        list = list->next;
    }
    return !list;
}

static void write_content(kr_writer *writer, const kr_stmt *stmt)
{
    switch (stmt->kind) {
    case KR_STMT_BLOCK:
        write_block(writer, stmt->body);
        break;
    case KR_STMT_EXPRESSION:
        write_effects(writer, stmt->value);
        break;
    case KR_STMT_DECLARATION:
        writer->syntax->variable(writer, stmt->symbol, stmt->value);
        kr_write(writer, ";");
        break;
    case KR_STMT_IF:
        write_if(writer, stmt);
        break;
    case KR_STMT_FOR:
        write_for(writer, stmt);
        break;
    case KR_STMT_WHILE:
    case KR_STMT_SWITCH:
        write_header(writer, stmt->kind == KR_STMT_WHILE ? "while" : "switch", stmt->value, " ");
        write_block(writer, stmt->body);
        break;
    case KR_STMT_DO:
        kr_write(writer, "do ");
        write_block(writer, stmt->body);
        write_header(writer, " while", stmt->value, ";");
        break;
    case KR_STMT_CASE:
        write_simple(writer, stmt->value ? "case" : "default", stmt->value,
                     is_empty(stmt->next) ? ": break;"
                     : stmt->next->symbol ? ": {}"
                                          : ":");
        break;
    case KR_STMT_BREAK:
    case KR_STMT_CONTINUE:
        kr_write(writer, stmt->kind == KR_STMT_BREAK ? "break;" : "continue;");
        break;
    case KR_STMT_RETURN:
        write_simple(writer, "return", stmt->value, ";");
        break;
    case KR_STMT_GOTO:
    case KR_STMT_LABEL:
        kr_write_format(writer, stmt->kind == KR_STMT_GOTO ? "goto %s;" : "%s:;", stmt->label);
        break;
    }
}

static void write_statement(kr_writer *writer, const kr_stmt *stmt)
{
    if (!fits_in_header(stmt->start)) {
        kr_stmt loop = *stmt;
        loop.start = NULL;
        kr_write_line(writer, "{");
        writer->depth++;
        write_statements(writer, stmt->start);
        write_statement(writer, &loop);
        writer->depth--;
        kr_write_line(writer, "}");
        return;
    }
    writer->syntax->before_statement(writer, stmt);
    unsigned outdent = stmt->kind == KR_STMT_CASE || stmt->kind == KR_STMT_LABEL;
    writer->depth -= outdent;
    kr_write_indent(writer);
    writer->depth += outdent;
    write_content(writer, stmt);
    kr_write(writer, "\n");
}

static void write_statements(kr_writer *writer, const kr_stmt *list)
{
    for (const kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        kr_arena_look_ahead(stmt);
        kr_write(writer, stmt != list && stmt->follows_blank_line ? "\n" : "");
        write_statement(writer, stmt);
    }
}

void kr_write_body(kr_writer *writer, const kr_function *function)
{
    kr_write_body_after(writer, "", function);
}

void kr_write_body_after(kr_writer *writer, const char *pragmas, const kr_function *function)
{
    kr_write_format(writer, "\n{\n%s", pragmas);
    writer->depth++;
    for (size_t i = 0; i < function->variable_count; i++) {
        if (function->variables[i]->is_temporary) {
            kr_write_indent(writer);
            writer->syntax->variable(writer, function->variables[i], NULL);
            kr_write(writer, ";\n");
        }
    }
    write_statements(writer, function->body);
    writer->depth--;
    kr_write(writer, "}\n");
}
