#include "compiler/validate.h"

#include "base/text.h"
#include "compiler/parser.h"
#include "screen/selector.h"

bool rt_is_point(const char *text) {
    struct rt_point point;
    return rt_point_resolve(text, &(struct rt_screen){0}, NULL, &point, NULL);
}

static void need_one_of(struct rt_input *input, const struct rt_command *command, const char *first,
                        const char *second) {
    if (rt_get(&command->keys, first) || rt_get(&command->keys, second))
        return;
    rt_report(input, RT_PROBLEM_MISSING_KEY, command->span, "`%s` needs `%s` or `%s`",
              command->info->name, first, second);
    rt_advise(input, "add one under it, indented further than its name");
}

static void refuse_both(struct rt_input *input, const struct rt_command *command, const char *first,
                        const char *second) {
    const struct rt_value *value = rt_get(&command->keys, second);
    if (!value || !rt_get(&command->keys, first))
        return;
    rt_report(input, RT_PROBLEM_CONFLICT, rt_key_span(value), "`%s` takes `%s` or `%s`, not both",
              command->info->name, first, second);
    rt_advise(input, "remove one of them");
}

void rt_validate_swipe(struct rt_input *input, const struct rt_command *command) {
    const struct rt_value *ends[] = {rt_get(&command->keys, "start"),
                                     rt_get(&command->keys, "end")};
    if (rt_get(&command->keys, "direction") || (!ends[0] && !ends[1])) {
        need_one_of(input, command, "direction", "start");
        refuse_both(input, command, "direction", ends[0] ? "start" : "end");
        return;
    }
    if (!ends[0] || !ends[1]) {
        rt_report(input, RT_PROBLEM_MISSING_KEY, command->span,
                  "`swipe` needs both `start` and `end`");
        rt_advise(input, "add `%s:`", ends[0] ? "end" : "start");
        return;
    }
    for (size_t i = 0; i < RT_COUNT(ends); i++)
        if (!rt_is_point(ends[i]->text))
            rt_report_mismatch(input, ends[i]->field->name,
                               "`x,y` in whole pixels or whole percentages up to 100",
                               ends[i]->node);
    if (!strchr(ends[0]->text, '%') != !strchr(ends[1]->text, '%')) {
        rt_report(input, RT_PROBLEM_CONFLICT, ends[1]->node->span,
                  "`start` and `end` are in different units");
        rt_advise(input, "give both in percent, or both in pixels");
    }
}

void rt_validate_pinch(struct rt_input *input, const struct rt_command *command) {
    const struct rt_value *scale = rt_get(&command->keys, "scale");
    double number;
    if (!rt_parse_double(scale->text, &number) || number < RT_LEAST_SCALE || number > RT_MOST_SCALE)
        rt_report_mismatch(input, "scale", "a number from 0.05 to 20", scale->node);
}

void rt_validate_wait(struct rt_input *input, const struct rt_command *command) {
    need_one_of(input, command, "visible", "notVisible");
}

void rt_validate_travel(struct rt_input *input, const struct rt_command *command) {
    const struct rt_value *points = rt_get(&command->keys, "points");
    for (size_t i = 0; i < points->texts.count; i++) {
        struct rt_strings parts = rt_split(input->arena, points->texts.items[i], ',');
        double degrees;
        if (parts.count != 2 ||
            !rt_parse_double(rt_trimmed(input->arena, parts.items[0]), &degrees) ||
            !rt_parse_double(rt_trimmed(input->arena, parts.items[1]), &degrees))
            rt_report_mismatch(input, "points", "`latitude,longitude`",
                               points->node->children.items[i]);
    }
}

void rt_validate_body(struct rt_input *input, const struct rt_command *command) {
    need_one_of(input, command, "file", "commands");
    refuse_both(input, command, "file", "commands");
}
