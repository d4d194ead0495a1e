/* The actions that end a goal. */
#include "agent/goal/turn.h"
#include "screen/pattern.h"

/* Of the scripts that put spaces between words. */
#define WORD "[\\p{Latin}\\p{Greek}\\p{Cyrillic}\\p{Nd}]"
#define EDGE "(?:(?<!" WORD ")|(?!" WORD "))"

/* "Connected" is not in "Disconnected", nor "2 items" in "12 items". */
static bool shows(struct rt_arena *arena, const struct rt_view *view, const char *words,
                  bool is_cut) {
    const char *pattern = rt_arena_printf(arena, "(?i)" EDGE "%s%s",
                                          rt_pattern_escape(arena, words), is_cut ? "" : EDGE);
    for (size_t i = 0; i < view->count; i++)
        if (rt_regex_test(rt_row_label(arena, &view->items[i], true), pattern))
            return true;
    return false;
}

/* What of the evidence to keep; NULL unless all of it is on the screen. A model copies a row as it
 * is listed, with ` | ` between its labels and `...` after a cut one. */
static const char *proven(struct rt_turn *turn, const char *evidence) {
    struct rt_arena *arena = turn->arena;
    struct rt_view view = rt_guard_view(turn->agent, arena, turn->agent->live->screen);
    evidence =
        rt_view_label(arena, &(struct rt_node){.text = evidence, .description = "", .hint = ""});
    if (*evidence && shows(arena, &view, evidence, false))
        return evidence;
    struct rt_founds parts = rt_regex_all(arena, evidence, "(.+?)(\\.\\.\\.)?(?: \\| |\\z)");
    for (size_t i = 0; i < parts.count; i++)
        if (!shows(arena, &view, parts.items[i].group[1], *parts.items[i].group[2]))
            return NULL;
    return parts.count ? parts.items[0].group[1] : NULL;
}

/* The look hears of a crash that came while the model thought. */
bool rt_do_done(struct rt_turn *turn) {
    const char *evidence = rt_turn_text(turn, RT_ARG_EVIDENCE);
    if (!rt_turn_look(turn))
        return false;
    if (evidence && !rt_guard_screen(turn->agent, turn->agent->live->screen, &turn->err))
        return false;
    turn->evidence = evidence ? proven(turn, evidence) : NULL;
    turn->ends = !evidence || turn->evidence;
    return turn->ends ||
           rt_fail(&turn->err, RT_NOT_FOUND, "no label on the screen holds that evidence");
}

bool rt_do_give_up(struct rt_turn *turn) {
    turn->ends = turn->gave_up = true;
    return true;
}
