/* What an action is written with. */
#ifndef RT_AGENT_GOAL_TURN_H
#define RT_AGENT_GOAL_TURN_H

#include "agent/goal/decision.h"
#include "agent/goal/guard.h"
#include "session/verbs/verb.h"

/* One decision being carried out. */
struct rt_turn {
    struct rt_agent *agent;
    const struct rt_goal *goal;
    const struct rt_goal_scene *scene; /* what the model saw */
    const struct rt_decision *decision;
    const char *stem; /* of the session log's path, for files that go beside it */
    struct rt_arena *arena;
    struct rt_buf out;
    struct rt_error err;

    /* Set by an action. */
    bool has_settled;   /* it has left its effect in the session's screen */
    bool ends, gave_up; /* the goal */
    const char *evidence;
    bool wants_picture; /* with the next prompt */
    bool is_in_doubt;   /* a gesture failed, and may have landed */

    /* agent/goal/turn.c's own. */
    struct rt_sink sink, *next_sink;
    bool hears_shell;
};

/* Performs the decision under the agent's guards. */
bool rt_turn_perform(struct rt_turn *turn);

#define RT_VERB_ARGS(...) ((const struct rt_pair[]){__VA_ARGS__, {0}})
/* Performs a verb of the table, and returns what it said; NULL on failure. A pair with no value is
 * left out, and a switch has "". An action waits for its effect unless `hurries`. */
const char *rt_turn_verb(struct rt_turn *turn, const char *name, const struct rt_pair *arguments,
                         bool hurries);
/* Runs flow steps that no verb has, and waits for their effect. */
bool rt_turn_run(struct rt_turn *turn, const char *yaml);
bool rt_turn_shell(struct rt_turn *turn, const char *command);
/* Leaves the screen, once it rests, in the session. */
bool rt_turn_look(struct rt_turn *turn);
/* Leaves a comment for the saved flow, about something that it will not do. */
bool rt_turn_comment(struct rt_turn *turn, const char *comment);

/* `text`, which may be NULL, with the goal's parameters put in. No secret is put in. */
const char *rt_turn_filled(struct rt_turn *turn, const char *text);
/* The same for an argument. */
const char *rt_turn_text(struct rt_turn *turn, enum rt_argument which);
/* What `type` sends: there the agent's secrets are put in too. */
const char *rt_turn_typed_text(struct rt_turn *turn);
/* Whether `text` holds the `${NAME}` of a parameter or a secret. */
bool rt_turn_names_value(struct rt_turn *turn, const char *text);

/* agent/goal/touch.c */
bool rt_do_tap(struct rt_turn *turn), rt_do_longpress(struct rt_turn *turn),
    rt_do_type(struct rt_turn *turn), rt_do_clear(struct rt_turn *turn),
    rt_do_enter(struct rt_turn *turn), rt_do_back(struct rt_turn *turn),
    rt_do_home(struct rt_turn *turn), rt_do_keyevent(struct rt_turn *turn),
    rt_do_scroll(struct rt_turn *turn), rt_do_swipe(struct rt_turn *turn),
    rt_do_clipboard_get(struct rt_turn *turn), rt_do_clipboard_set(struct rt_turn *turn),
    rt_do_paste(struct rt_turn *turn);
bool rt_turn_copy(struct rt_turn *turn, const char *text);

/* agent/goal/apps.c */
extern const char *const rt_settings_pages[];
bool rt_do_launch(struct rt_turn *turn), rt_do_open_url(struct rt_turn *turn),
    rt_do_open_settings(struct rt_turn *turn), rt_do_compose_email(struct rt_turn *turn),
    rt_do_uninstall(struct rt_turn *turn);

/* agent/goal/system.c */
bool rt_do_notifications(struct rt_turn *turn), rt_do_screenshot(struct rt_turn *turn),
    rt_do_shell(struct rt_turn *turn), rt_do_pull_file(struct rt_turn *turn),
    rt_do_push_file(struct rt_turn *turn);
/* A line for each notification of an allowed app, from `dumpsys notification --noredact`. */
void rt_put_notifications(struct rt_buf *out, const struct rt_agent *agent, const char *dump);

/* agent/goal/skills.c */
bool rt_do_wait(struct rt_turn *turn), rt_do_find_and_tap(struct rt_turn *turn),
    rt_do_read_screen(struct rt_turn *turn), rt_do_copy_visible_text(struct rt_turn *turn),
    rt_do_wait_for_content(struct rt_turn *turn), rt_do_submit_message(struct rt_turn *turn);

/* agent/goal/done.c */
bool rt_do_done(struct rt_turn *turn), rt_do_give_up(struct rt_turn *turn);

#endif
