/* Actions that start an app, or remove one. */
#include "agent/goal/turn.h"
#include "base/text.h"

#define X(page, action) page,
const char *const rt_settings_pages[] = {RT_SETTINGS_PAGES(X) NULL};
#undef X
#define X(page, action) action,
static const char *const settings_actions[] = {RT_SETTINGS_PAGES(X)};
#undef X

static const char *launch_step(struct rt_live *live, struct rt_arena *arena, const char *package,
                               struct rt_pairs extras) {
    struct rt_buf yaml = {0};
    live->app = rt_arena_strdup(&live->arena, package);
    rt_buf_printf(&yaml, "- launchApp: {appId: %s, stopApp: false, permissions: {}, arguments: {",
                  rt_yaml_literal(arena, package));
    for (size_t i = 0; i < extras.count; i++)
        rt_buf_printf(&yaml, "%s%s: %s", i ? ", " : "",
                      rt_yaml_literal(arena, extras.items[i].name),
                      rt_yaml_literal(arena, extras.items[i].value));
    rt_buf_puts(&yaml, "}}");
    return rt_buf_finish(&yaml, arena);
}

/* Unlike the verb, this takes only a whole name, so that no other app can pass for
 * an allowed one. */
bool rt_agent_launch(struct rt_agent *agent, const char *package, struct rt_error *err) {
    struct rt_live *live = agent->live;
    if (!rt_guard_package(agent, package, err) || (!live->device && !rt_live_hold(live, err)))
        return false;
    const char *yaml = launch_step(live, &live->arena, package, (struct rt_pairs){0});
    return rt_live_run(live, (struct rt_live_steps){.yaml = yaml, .settle = true}, err);
}

static bool launch_app(struct rt_turn *turn, const char *package, struct rt_pairs extras) {
    struct rt_live *live = turn->agent->live;
    const char *before = live->app;
    if (rt_turn_run(turn, launch_step(live, turn->arena, package, extras)))
        return true;
    live->app = before;
    struct rt_error missing = turn->err;
    const char *installed = missing.code == RT_NOT_FOUND && !turn->agent->apps.count
                                ? rt_turn_verb(turn, "list", NULL, false)
                                : NULL;
    if (installed)
        rt_buf_printf(&turn->out, "the user's apps are:\n%s", installed);
    turn->err = missing;
    return false;
}

static void put_option(struct rt_buf *command, const char *option, const char *value) {
    if (value) {
        rt_buf_printf(command, " %s ", option);
        rt_put_shell_word(command, value);
    }
}

struct intent {
    const char *action, *uri, *package, *activity;
    struct rt_pairs extras;
};

/* A flow can say all that only through the shell. `am` exits with 0 after most of its errors. */
static bool start(struct rt_turn *turn, struct intent intent) {
    struct rt_buf command = {0};
    rt_buf_puts(&command, "am start -W");
    put_option(&command, "-a", intent.action);
    put_option(&command, "-d", intent.uri);
    if (intent.activity)
        put_option(&command, "-n",
                   rt_arena_printf(turn->arena, "%s/%s", intent.package, intent.activity));
    else
        put_option(&command, "-p", intent.package);
    for (size_t i = 0; i < intent.extras.count; i++) {
        put_option(&command, "--es", intent.extras.items[i].name);
        rt_buf_putc(&command, ' ');
        rt_put_shell_word(&command, intent.extras.items[i].value);
    }
    rt_buf_puts(&command, " 2>&1 | grep -q '^Status: '");
    if (rt_turn_shell(turn, rt_buf_finish(&command, turn->arena)))
        return true;
    if (turn->err.code == RT_FAILED && !turn->agent->live->played)
        rt_fail(&turn->err, RT_NOT_FOUND, "%s",
                intent.package
                    ? rt_arena_printf(turn->arena, "%s does not open that", intent.package)
                    : "no app opens that");
    return false;
}

/* Under --app a link goes to an allowed app or nowhere: to the one in front, else the first. */
static bool open_link(struct rt_turn *turn, struct intent intent) {
    const struct rt_agent *agent = turn->agent;
    if (rt_regex_test(intent.uri, "(?i)\\A(?:file|content):") &&
        !rt_guard_permit(agent, RT_PERMIT_FILES, "a link to a file", &turn->err))
        return false;
    if (!intent.package && agent->apps.count)
        intent.package = turn->scene->is_hidden ? agent->apps.items[0] : turn->scene->app;
    intent.action = "android.intent.action.VIEW";
    if (intent.package || intent.extras.count)
        return start(turn, intent);
    return rt_turn_verb(turn, "open", RT_VERB_ARGS({"uri", intent.uri}), false);
}

bool rt_do_launch(struct rt_turn *turn) {
    struct intent intent = {.uri = rt_turn_text(turn, RT_ARG_URI),
                            .package = turn->decision->texts[RT_ARG_PACKAGE],
                            .activity = turn->decision->texts[RT_ARG_ACTIVITY]};
    for (size_t i = 0; i < turn->decision->extras.count; i++) {
        struct rt_pair extra = turn->decision->extras.items[i];
        RT_PUSH(turn->arena, intent.extras,
                (struct rt_pair){extra.name, rt_turn_filled(turn, extra.value)});
    }
    if (!intent.package && (intent.activity || !intent.uri))
        return rt_fail(&turn->err, RT_FAILED, "`launch` needs `package`, or `uri` alone");
    if (intent.package && !rt_guard_package(turn->agent, intent.package, &turn->err))
        return false;
    if (intent.uri)
        return open_link(turn, intent);
    return intent.activity ? start(turn, intent) : launch_app(turn, intent.package, intent.extras);
}

bool rt_do_open_url(struct rt_turn *turn) {
    return open_link(turn, (struct intent){.uri = rt_turn_text(turn, RT_ARG_URL)});
}

bool rt_do_open_settings(struct rt_turn *turn) {
    size_t page = 0;
    while (page + 1 < RT_COUNT(settings_actions) &&
           !rt_equal(rt_settings_pages[page], turn->decision->texts[RT_ARG_SETTING]))
        page++;
    const char *package = turn->agent->apps.count ? turn->decision->action->app : NULL;
    return start(turn, (struct intent){.action = settings_actions[page], .package = package});
}

/* The body goes in the link (RFC 6068), so no field has to be guessed. */
bool rt_do_compose_email(struct rt_turn *turn) {
    const char *to = rt_turn_text(turn, RT_ARG_QUERY), *body = rt_turn_text(turn, RT_ARG_TEXT);
    const char *holder = to ? to : body ? body : "";
    struct rt_founds addresses =
        rt_regex_all(turn->arena, holder, "[\\p{L}\\p{N}_.+-]+@[\\p{L}\\p{N}.-]+\\.\\p{L}{2,}");
    if (addresses.count != 1)
        return rt_fail(&turn->err, RT_FAILED, "`compose_email` needs one address in `query`");
    body = body ? body : turn->agent->copied;
    struct rt_buf link = {0};
    rt_buf_printf(&link, "mailto:%s", addresses.items[0].group[0]);
    rt_buf_puts(&link, body ? "?body=" : "");
    struct rt_strings lines = rt_split(turn->arena, body ? body : "", '\n');
    rt_put_uri_part(&link, rt_joined(turn->arena, lines, "\r\n"), "");
    return open_link(turn, (struct intent){.uri = rt_buf_finish(&link, turn->arena)});
}

bool rt_do_uninstall(struct rt_turn *turn) {
    const char *package = turn->decision->texts[RT_ARG_PACKAGE];
    return rt_guard_package(turn->agent, package, &turn->err) &&
           rt_turn_verb(turn, "uninstall", RT_VERB_ARGS({"package", package}), false) &&
           rt_turn_comment(turn,
                           rt_arena_printf(turn->arena, "Left out: uninstalling %s.", package));
}
