/* The one table of what a model may ask for. The prompt, the schema and the validation all come
 * from it. Names and fields are DroidClaw's. */
#ifndef RT_AGENT_GOAL_ACTIONS_H
#define RT_AGENT_GOAL_ACTIONS_H

#include "agent/goal/goal.h"

enum rt_argument_type {
    RT_TAKES_TEXT,
    RT_TAKES_ELEMENT, /* the number of a listed element */
    RT_TAKES_POINT,
    RT_TAKES_KEY_CODE,
    RT_TAKES_MAP, /* of texts. A strict schema cannot say that, so it is taken but not offered */
};

#define RT_ARGUMENTS(X) \
    X(ELEMENT, "element") \
    X(COORDINATES, "coordinates") \
    X(PACKAGE, "package") \
    X(ACTIVITY, "activity") \
    X(URI, "uri") \
    X(EXTRAS, "extras") \
    X(QUERY, "query") \
    X(TEXT, "text") \
    X(DIRECTION, "direction") \
    X(URL, "url") \
    X(SETTING, "setting") \
    X(CODE, "code") \
    X(FILENAME, "filename") \
    X(COMMAND, "command") \
    X(PATH, "path") \
    X(SOURCE, "source") \
    X(DEST, "dest") \
    X(EVIDENCE, "evidence") \
    X(REASON, "reason")

enum rt_argument {
#define X(name, word) RT_ARG_##name,
    RT_ARGUMENTS(X)
#undef X
    RT_ARG_COUNT
};
#define RT_ARG(name) (1u << RT_ARG_##name)
/* Where a touch goes: either of the two will do. */
#define RT_ARG_PLACE (RT_ARG(ELEMENT) | RT_ARG(COORDINATES))

struct rt_argument_rule {
    enum rt_argument_type type;
    const char *const *choices; /* of a text, in any case; ends with NULL */
    const char *pattern, *like; /* that a text matches, and one that does */
    bool is_long;               /* the schema gives it more room than a name or a label */
};
extern const char *const rt_argument_names[RT_ARG_COUNT];
extern const struct rt_argument_rule rt_argument_rules[RT_ARG_COUNT];

enum rt_action_trait {
    RT_ACTION_WANDERS = 1 << 0,  /* many in a row are drift */
    RT_ACTION_ANYWHERE = 1 << 1, /* also allowed while an app outside the limits is in front */
    RT_ACTION_LEAVES = 1 << 2,   /* never allowed if there are such limits */
};

struct rt_turn;

struct rt_agent_action {
    const char *name;
    /* Appends what the model is to be told to the turn's `out`, or fails with its `err`. */
    bool (*perform)(struct rt_turn *turn);
    unsigned needs, takes; /* the arguments that it must have, and those that it may */
    const char *help;
    unsigned traits;
    enum rt_permit permit; /* that it needs, or 0 */
    const char *app;       /* that it opens, or NULL */
};

/* Ends with a row that has no name. */
extern const struct rt_agent_action rt_agent_actions[];
/* Or NULL. Case, and the marks between words, do not count. */
const struct rt_agent_action *rt_agent_action_named(const char *name);

#endif
