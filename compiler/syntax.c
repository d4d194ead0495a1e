#include "compiler/syntax.h"

#include "base/text.h"

static const struct {
    const char *problem, *message, *hint;
} causes[] = {
    {"mapping values are not allowed", "a key cannot start here",
     "line it up with its neighbours; or, if the `: ` is part of a text, put the text in quotes"},
    {"unknown escape character", "double quotes do not allow this backslash",
     "use single quotes for a regex, or double the backslash"},
    {"cannot start any token", "a value cannot start with this character",
     "put the value in quotes"},
    {"alphabetic or numeric character", "a value that starts with `*` or `&` is an alias or anchor",
     "put the value in quotes"},
    {"control characters", "this control character is not allowed", "remove it"},
    {"could not find expected ':'", "this line needs a `:` after its key",
     "write `key: value`, with a space after the colon"},
    {"expected ',' or", "this bracket is not closed as it should be",
     "inside `{}` and `[]`, put a value with `${}`, `,` or `:` in quotes"},
    {"expected '-' indicator", "this does not line up with the list above it",
     "start each command with `- `, and indent its keys further than its name"},
    {"expected key", "this does not line up with the keys above it",
     "indent keys of one map alike; nothing may follow a closing quote"},
    {"entries are not allowed", "a list cannot start here",
     "start it on a new line, or put a text that starts with `- ` in quotes"},
};

bool rt_starts_with_smart_quote(const char *text) {
    uint32_t first = rt_utf8_next(&text);
    return first >= 0x2018 && first <= 0x201e;
}

/* The column of the line's first typographic quote, or 0. */
static uint32_t smart_quote_column(const char *line) {
    for (uint32_t column = 1; line && *line && *line != '\n'; column++, rt_utf8_next(&line))
        if (rt_starts_with_smart_quote(line))
            return column;
    return 0;
}

static bool report_tab(struct rt_input *input, uint32_t number, const char *line) {
    size_t spaces = strspn(line, " -");
    if (line[spaces] != '\t')
        return false;
    rt_report(input, RT_PROBLEM_TAB, (struct rt_span){0, number, (uint32_t)spaces + 1, 1},
              "this line is indented with a tab, which YAML does not allow");
    rt_advise(input, "indent with spaces");
    return true;
}

static bool report_smart_quote(struct rt_input *input, uint32_t number) {
    uint32_t column = smart_quote_column(rt_find_line(input->text, number));
    if (!column)
        return false;
    rt_report(input, RT_PROBLEM_SYNTAX, (struct rt_span){0, number, column, 1},
              "this is a smart quote, which does not quote anything in YAML");
    rt_advise(input, "use a straight \" or '");
    return true;
}

/* Text copied from a web page or a chat. libyaml notices a no-break space only on the next line. */
static bool report_paste(struct rt_input *input, uint32_t number) {
    for (uint32_t at = number; at > 0 && at + 1 >= number; at--) {
        const char *line = rt_find_line(input->text, at);
        if (line && rt_starts_with(line, "```")) {
            rt_report(input, RT_PROBLEM_SYNTAX, (struct rt_span){0, at, 1, 3},
                      "this is a Markdown fence, which is no part of a flow");
            rt_advise(input, "remove this line and the one that closes the fence");
            return true;
        }
        uint32_t before = ' ';
        for (uint32_t column = 1; line && *line && *line != '\n'; column++) {
            uint32_t c = rt_utf8_next(&line);
            if (c == 0xa0 && (before == ':' || before == '-' || before == ' ')) {
                rt_report(input, RT_PROBLEM_SYNTAX, (struct rt_span){0, at, column, 1},
                          "this is a no-break space, which YAML takes for a letter");
                rt_advise(input, "type an ordinary space in its place");
                return true;
            }
            before = c;
        }
    }
    return false;
}

bool rt_report_pasted_space(struct rt_input *input, const struct rt_yaml *node) {
    return node->is_plain && !input->dropped_last &&
           (strstr(node->text, ":\u00a0") || strstr(node->text, "-\u00a0")) &&
           report_paste(input, node->span.line);
}

bool rt_report_syntax(struct rt_input *input, const char *problem, struct rt_span span,
                      struct rt_span context) {
    const char *line = rt_find_line(input->text, span.line);
    line = line ? line : "";
    if (report_tab(input, span.line, line) || report_paste(input, span.line))
        return false;
    if (span.column == 1 && rt_starts_with(line, "- ") && strstr(problem, "expected key") &&
        !strstr(input->text, "\n---")) {
        rt_report(input, RT_PROBLEM_NO_SEPARATOR, span, "the commands start without a `---`");
        return rt_advise(input, "put a line with `---` between the header and the commands");
    }
    bool is_unclosed = strstr(problem, "end of stream") || strstr(problem, "document indicator");
    if (is_unclosed || strstr(problem, "expected ':'") || strstr(problem, "expected ',' or"))
        span = context;
    if (report_smart_quote(input, span.line))
        return false;
    if (is_unclosed) {
        rt_report(input, RT_PROBLEM_SYNTAX, span, "this quote is never closed");
        return rt_advise(input, "end the text with the same kind of quote");
    }
    for (size_t i = 0; i < RT_COUNT(causes); i++)
        if (strstr(problem, causes[i].problem)) {
            rt_report(input, RT_PROBLEM_SYNTAX, span, "%s", causes[i].message);
            return rt_advise(input, "%s", causes[i].hint);
        }
    rt_report(input, RT_PROBLEM_SYNTAX, span, "this is not YAML: %s", problem);
    return rt_advise(input, "check the indentation and the quotes here");
}
