/* The findings of `check` as text, JSON, GitHub's workflow commands and SARIF 2.1.0. */
#include "base/json.h"
#include "base/text.h"
#include "compiler/check.h"
#include "compiler/codes.h"
#include "compiler/json.h"

/* Only JSON, which is read file by file, needs to be told why a caller is not ok. */
static bool is_echo(const struct rt_diagnostic *diagnostic) {
    return diagnostic->code == rt_problems[RT_PROBLEM_BAD_SUBFLOW].code;
}

static void put_count(struct rt_buf *out, const char *before, size_t count, const char *noun) {
    rt_buf_printf(out, "%s%zu %s%s", before, count, noun, count == 1 ? "" : "s");
}

static void put_summary(const struct rt_checked_files *files, struct rt_buf *out) {
    size_t counts[RT_SEVERITY_NOTE + 1] = {0};
    for (size_t i = 0; i < files->count; i++)
        for (size_t k = 0; k < files->items[i].diagnostics.count; k++) {
            const struct rt_diagnostic *diagnostic = &files->items[i].diagnostics.items[k];
            counts[diagnostic->severity] += !is_echo(diagnostic);
        }
    put_count(out, "checked ", files->count, "file");
    put_count(out, ": ", counts[RT_SEVERITY_ERROR], "error");
    for (enum rt_severity severity = RT_SEVERITY_WARNING; severity <= RT_SEVERITY_NOTE; severity++)
        if (counts[severity])
            put_count(out, ", ", counts[severity], rt_severity_name(severity));
    rt_buf_putc(out, '\n');
}

static uint32_t end_column(struct rt_span span) {
    return span.column + RT_MAX(span.length, 1);
}

static void put_annotation(struct rt_buf *out, const struct rt_diagnostic *d) {
    rt_buf_printf(out, "::%s file=",
                  d->severity == RT_SEVERITY_NOTE ? "notice" : rt_severity_name(d->severity));
    rt_put_encoded(out, d->path, "%:,");
    rt_buf_printf(out, ",line=%u,col=%u,endColumn=%u,title=%s::", d->span.line, d->span.column,
                  end_column(d->span), d->code);
    rt_put_encoded(out, d->message, "%");
    if (d->hint) {
        rt_buf_puts(out, "%0Ahint: ");
        rt_put_encoded(out, d->hint, "%");
    }
    rt_buf_putc(out, '\n');
}

static void put_lines(const struct rt_checked_files *files, bool for_github, struct rt_buf *out) {
    for (size_t i = 0; i < files->count; i++)
        for (size_t k = 0; k < files->items[i].diagnostics.count; k++) {
            const struct rt_diagnostic *diagnostic = &files->items[i].diagnostics.items[k];
            if (is_echo(diagnostic))
                continue;
            if (for_github) {
                put_annotation(out, diagnostic);
            } else {
                rt_diagnostic_render(diagnostic, out);
                rt_buf_putc(out, '\n');
            }
        }
    put_summary(files, out);
}

static json_t *as_json(const struct rt_checked_files *files) {
    json_t *list = json_array();
    for (size_t i = 0; i < files->count; i++) {
        const struct rt_checked_file *file = &files->items[i];
        json_t *diagnostics = json_array();
        for (size_t k = 0; k < file->diagnostics.count; k++) {
            const struct rt_diagnostic *d = &file->diagnostics.items[k];
            json_array_append_new(diagnostics,
                                  json_pack("{ss ss so si si so}", "severity",
                                            rt_severity_name(d->severity), "code", d->code,
                                            "message", rt_json_text(d->message), "line",
                                            (int)d->span.line, "column", (int)d->span.column,
                                            "hint", rt_json_text(d->hint ? d->hint : "")));
        }
        json_array_append_new(list, json_pack("{so sb ss si so}", "path", rt_json_text(file->path),
                                              "ok", file->ok, "kind", file->kind, "commands",
                                              (int)file->commands, "diagnostics", diagnostics));
    }
    return json_pack("{so}", "files", list);
}

static json_t *sarif_result(const struct rt_diagnostic *d, struct rt_arena *scratch) {
    struct rt_buf uri = {0};
    rt_buf_puts(&uri, *d->path == '/' ? "file://" : "");
    rt_put_uri_part(&uri, d->path, "/");
    json_t *location =
        json_pack("{s{s{ss} s{si si si}}}", "physicalLocation", "artifactLocation", "uri",
                  rt_buf_finish(&uri, scratch), "region", "startLine", (int)d->span.line,
                  "startColumn", (int)d->span.column, "endColumn", (int)end_column(d->span));
    const char *text =
        d->hint ? rt_arena_printf(scratch, "%s\nhint: %s", d->message, d->hint) : d->message;
    return json_pack("{ss si ss s{so} s[o]}", "ruleId", d->code, "ruleIndex",
                     (int)(rt_problem_named(d->code) - rt_problems), "level",
                     rt_severity_name(d->severity), "message", "text", rt_json_text(text),
                     "locations", location);
}

static json_t *as_sarif(const struct rt_checked_files *files, struct rt_arena *scratch) {
    json_t *rules = json_array(), *results = json_array();
    for (size_t i = 0; i < RT_PROBLEM_COUNT; i++)
        json_array_append_new(rules, json_pack("{ss s{ss} s{ss}}", "id", rt_problems[i].code,
                                               "shortDescription", "text", rt_problems[i].doc,
                                               "defaultConfiguration", "level",
                                               rt_severity_name(rt_problems[i].severity)));
    for (size_t i = 0; i < files->count; i++)
        for (size_t k = 0; k < files->items[i].diagnostics.count; k++)
            if (!is_echo(&files->items[i].diagnostics.items[k]))
                json_array_append_new(results,
                                      sarif_result(&files->items[i].diagnostics.items[k], scratch));
    return json_pack("{ss ss s[{s{s{ss ss so}} ss so}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                     "tool", "driver", "name", "retap", "version", RT_VERSION, "rules", rules,
                     "columnKind", "unicodeCodePoints", "results", results);
}

void rt_check_render(const struct rt_checked_files *files, enum rt_check_format format,
                     struct rt_buf *out) {
    struct rt_arena scratch = {0};
    if (format == RT_CHECK_JSON)
        rt_put_json(out, as_json(files));
    else if (format == RT_CHECK_SARIF)
        rt_put_json(out, as_sarif(files, &scratch));
    else
        put_lines(files, format == RT_CHECK_GITHUB, out);
    rt_arena_destroy(&scratch);
}
