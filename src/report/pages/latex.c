/* A document's tables of figures, for LaTeX. The file is ASCII, and needs only the package
 * booktabs. */
#include <ctype.h>

#include "report/pages/document.h"

enum {
    MOST_ROWS = 14,   /* of up to three lines each, under a caption, on one page */
    MOST_FLOATS = 10, /* that LaTeX is asked to hold back */
    LONG_NAME_BYTES = 28,
    MOST_CELL_CHARACTERS = 200, /* TeX cannot measure a box of over five metres */
    MOST_CAPTION_CHARACTERS = 1500,
};

/* Only a document's class defines \section, so the file can tell whether it stands alone. */
static const char *const opening[] = {
    "% Made by kernelrace. \\input it in a paper that has \\usepackage{booktabs}, or run pdflatex",
    "% on it as it is. With graphicx, a table that is too wide is scaled to fit.",
    "\\ifdefined\\section \\def\\kernelraceend{}\\else",
    "\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}",
    "\\def\\kernelraceend{\\end{document}}\\fi",
    "\\providecommand{\\kernelracefit}[1]{\\sbox0{#1}\\ifdim\\wd0>\\linewidth",
    "\\ifdefined\\resizebox\\sbox0{\\resizebox{\\linewidth}{!}{#1}}\\fi\\fi\\usebox0}",
};

static const struct {
    const char *character;
    const char *command;
} spellings[] = {
    {"\\", "\\textbackslash{}"},
    {"^", "\\textasciicircum{}"},
    {"~", "\\textasciitilde{}"},
    {"<", "\\textless{}"},
    {">", "\\textgreater{}"},
    {"|", "\\textbar{}"},
    {"\"", "\\texttt{\\char34}"},
    {"µ", "$\\mu$"},
    {"×", "$\\times$"},
    {"†", "$^\\dagger$"},
    {"‡", "$^\\ddagger$"},
    {"–", "--{}"},
    {"°", "$^\\circ$"},
    {"ß", "\\ss{}"},
    {"ø", "\\o{}"},
    {"å", "\\aa{}"},
    {"ç", "\\c{c}"},
};

/* The small letters from U+00E0, and their capitals from U+00C0, as an accent and a letter. */
static const char accents[] = "`'^~\"   `'^\"`'^\" ~`'^~\"  `'^\"'  ";
static const char letters[] = "aaaaa   eeeeiiii nooooo  uuuuy  ";

/* What pdflatex has no sign for is written as its number. */
static void write_foreign(const char *at, size_t length, kr_text *text)
{
    unsigned code = (unsigned char)at[0] & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        code = code << 6 | ((unsigned char)at[i] & 0x3FU);
    }
    if (code >= 0xC0 && code <= 0xFF && letters[code % 32] != ' ') {
        kr_text_format(text, "\\%c{%c}", accents[code % 32],
                       code < 0xE0 ? toupper(letters[code % 32]) : letters[code % 32]);
    } else {
        kr_text_format(text, "{[U+%04X]}", code);
    }
}

static void write_character(const char *at, size_t length, kr_text *text)
{
    for (size_t i = 0; !isalnum((unsigned char)*at) && i < KR_COUNT(spellings); i++) {
        if (kr_starts_with(at, spellings[i].character)) {
            kr_text_append(text, spellings[i].command);
            return;
        }
    }
    if (length > 1) {
        write_foreign(at, length, text);
    } else if (strchr("#$%&_{}", *at)) {
        kr_text_format(text, "\\%c", *at);
    } else if (strchr("[]*", *at)) {
        kr_text_format(text, "{%c}", *at); /* \\ would take them for its own */
    } else {
        bool makes_ligature = at[1] && strchr("-`',!?", at[0]) && strchr("-`',", at[1]);
        kr_text_format(text, makes_ligature ? "%c{}" : "%c", *at);
    }
}

static void write_text(const char *words, size_t most_characters, kr_text *text)
{
    for (size_t count = 0; *words && count < most_characters; count++) {
        size_t length = kr_utf8_length(words);
        write_character(words, length, text);
        words += length;
    }
    kr_text_append(text, *words ? "\\ldots{}" : "");
}

/* `heading` stands in the place of the first cell. */
static void write_line(const char *heading, const kr_page_cell *cells, size_t count,
                       bool of_details, kr_text *text)
{
    for (size_t i = 0; i < count; i++) {
        const char *style = of_details ? "{\\scriptsize " : cells[i].is_strong ? "\\textbf{" : "";
        const char *words = i == 0 ? heading : of_details ? cells[i].detail : cells[i].text;
        kr_text_format(text, "%s%s", i > 0 ? " & " : "", words[0] ? style : "");
        write_text(words, MOST_CELL_CHARACTERS, text);
        kr_text_append(text, words[0] && style[0] ? "}" : "");
    }
    kr_text_append(text, of_details ? " \\\\[2pt]\n" : " \\\\\n");
}

/* A long name takes a line of its own. */
static void write_row(const kr_page_cell *cells, size_t count, kr_text *text)
{
    bool is_long = strlen(cells->text) > LONG_NAME_BYTES;
    if (is_long) {
        kr_text_format(text, "\\multicolumn{%zu}{@{}l@{}}{", count);
        write_text(cells->text, MOST_CELL_CHARACTERS, text);
        kr_text_append(text, "} \\\\\n");
    }
    write_line(is_long ? "" : cells->text, cells, count, false, text);
    write_line(cells->detail, cells, count, true, text);
}

/* The rows from `first` on, as many as a page holds. */
static void write_float(const kr_block *block, size_t first, kr_text *text)
{
    const kr_page_table *table = &block->table;
    kr_text_append(text, "\n\\begin{table}[htbp]\n\\centering\n\\caption{");
    write_text(block->title, MOST_CAPTION_CHARACTERS / 3, text);
    kr_text_append(text, first > 1 ? ", continued." : ". ");
    write_text(first > 1 ? "" : block->text, MOST_CAPTION_CHARACTERS / 3 * 2, text);
    kr_text_append(text, "}\n\\smallskip\\footnotesize\n\\kernelracefit{\\begin{tabular}{@{}l");
    kr_text_repeat(text, 'r', table->column_count - 1);
    kr_text_append(text, "@{}}\n\\toprule\n");
    write_line(table->cells->text, table->cells, table->column_count, false, text);
    kr_text_append(text, "\\midrule\n");
    size_t end = kr_min(first + MOST_ROWS, table->cell_count / table->column_count);
    for (size_t row = first; row < end; row++) {
        write_row(&table->cells[row * table->column_count], table->column_count, text);
    }
    kr_text_append(text, "\\bottomrule\n\\end{tabular}}\n\\end{table}\n");
}

void kr_page_to_latex(const kr_page *page, kr_text *text)
{
    for (size_t i = 0; i < KR_COUNT(opening); i++) {
        kr_text_format(text, "%s\n", opening[i]);
    }
    size_t float_count = 0;
    for (const kr_block *block = page->blocks; block < page->blocks + page->block_count; block++) {
        for (size_t first = 1; first * block->table.column_count < block->table.cell_count;
             first += MOST_ROWS) {
            write_float(block, first, text);
            kr_text_append(text, ++float_count % MOST_FLOATS == 0 ? "\\clearpage\n" : "");
        }
    }
    kr_text_append(text, "\n\\kernelraceend\n");
}
