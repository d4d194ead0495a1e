/* The schema of a reply. Providers want an object at its root, so the action lies one level in. */
#include "agent/goal/guard.h"
#include "agent/goal/prompt.h"

/* Everything has a bound, since a small model would run on to the end of its context. */
enum {
    LONGEST_NAME = 200,
    LONGEST_TEXT = 1000,
    LONGEST_THOUGHT = 400,
    MOST_PLAN_STEPS = 8,
    LONGEST_PLAN_STEP = 100,
};

/* Takes `properties`. */
static json_t *strict_object(json_t *properties) {
    json_t *required = json_array(), *value;
    const char *name;
    json_object_foreach (properties, name, value)
        json_array_append_new(required, json_string(name));
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static json_t *or_null(json_t *schema) {
    return json_pack("{s[o{ss}]}", "anyOf", schema, "type", "null");
}

static json_t *listed_numbers(const struct rt_goal_scene *scene) {
    json_t *numbers = json_array();
    for (size_t i = 0; i < scene->view.count; i++)
        if (scene->listed[i])
            json_array_append_new(numbers, json_integer((json_int_t)i + 1));
    return numbers;
}

static json_t *allowed_apps(const struct rt_agent *agent) {
    json_t *apps = json_array();
    for (size_t i = 0; i < agent->apps.count; i++)
        json_array_append_new(apps, json_string(agent->apps.items[i]));
    return apps;
}

static json_t *schema_of(enum rt_argument which, const struct rt_situation *s) {
    const struct rt_goal_scene *scene = s->scene;
    const struct rt_argument_rule *rule = &rt_argument_rules[which];
    const struct rt_screen *screen = scene->view.screen;
    if (rule->type == RT_TAKES_ELEMENT)
        return json_pack("{ss so}", "type", "integer", "enum", listed_numbers(scene));
    if (rule->type == RT_TAKES_POINT)
        return json_pack("{ss s{ss si si} si si}", "type", "array", "items", "type", "integer",
                         "minimum", 2, "maximum",
                         RT_MAX(RT_MAX(screen->width, screen->height), 3) - 1, "minItems", 2,
                         "maxItems", 2);
    if (rule->type == RT_TAKES_KEY_CODE)
        return json_pack("{ss si si}", "type", "integer", "minimum", 1, "maximum",
                         RT_LAST_KEY_CODE);
    if (which == RT_ARG_PACKAGE && s->agent->apps.count)
        return json_pack("{ss so}", "type", "string", "enum", allowed_apps(s->agent));
    if (!rule->choices)
        return json_pack("{ss si}", "type", "string", "maxLength",
                         rule->is_long ? LONGEST_TEXT : LONGEST_NAME);
    json_t *choices = json_array();
    for (size_t i = 0; rule->choices[i]; i++)
        json_array_append_new(choices, json_string(rule->choices[i]));
    return json_pack("{ss so}", "type", "string", "enum", choices);
}

/* `place` is the way in which this variant names a place, or 0 for none. */
static json_t *variant(const struct rt_agent_action *action, unsigned place,
                       const struct rt_situation *s) {
    json_t *properties =
        json_pack("{s{ss s[s]}}", "action", "type", "string", "enum", action->name);
    unsigned offered = (action->needs | action->takes) & (place | ~RT_ARG_PLACE);
    for (enum rt_argument i = 0; i < RT_ARG_COUNT; i++) {
        if (!(offered & (1u << i)) || rt_argument_rules[i].type == RT_TAKES_MAP)
            continue;
        json_t *schema = schema_of(i, s);
        bool is_needed = (action->needs & (1u << i)) || rt_argument_rules[i].choices;
        json_object_set_new(properties, rt_argument_names[i], is_needed ? schema : or_null(schema));
    }
    return strict_object(properties);
}

json_t *rt_prompt_schema(const struct rt_situation *s) {
    json_t *variants = json_array();
    for (const struct rt_agent_action *action = rt_agent_actions; action->name; action++) {
        if (!rt_guard_action(s->agent, action, NULL) ||
            (s->scene->is_hidden && !(action->traits & RT_ACTION_ANYWHERE)))
            continue;
        if (s->scene->count || !(action->needs & RT_ARG_PLACE))
            json_array_append_new(variants,
                                  variant(action, s->scene->count ? RT_ARG(ELEMENT) : 0, s));
        if ((s->picture || !s->scene->count) && (action->needs & RT_ARG_PLACE))
            json_array_append_new(variants, variant(action, RT_ARG(COORDINATES), s));
    }
    json_t *plan = json_pack("{ss s{ss si} si}", "type", "array", "items", "type", "string",
                             "maxLength", LONGEST_PLAN_STEP, "maxItems", MOST_PLAN_STEPS);
    return strict_object(json_pack("{s{ss si} so s{so}}", "think", "type", "string", "maxLength",
                                   LONGEST_THOUGHT, "plan", or_null(plan), RT_REPLY_ACTION, "anyOf",
                                   variants));
}
