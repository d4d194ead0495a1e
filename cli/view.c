#include <stdio.h>

#include "base/cancel.h"
#include "base/template.h"
#include "base/text.h"
#include "cli/saved.h"
#include "session/target.h"
#include "web/api.h"
#include "web/studio.h"

enum {
    TURN_MS = 250,
    LAST_PORT = 65535
};

static bool prepare(const struct rt_args *args, struct rt_studio *studio,
                    struct rt_web_server **server, struct rt_error *err) {
    const char *app = rt_args_value(args, "app");
    int port = 0;
    if (!rt_args_int(args, "port", 1024, LAST_PORT, &port, err) ||
        !rt_target_options(args, &studio->live.options, err) ||
        !rt_cli_read_secrets(args, &studio->live.mask, err) ||
        (studio->path && !rt_studio_may_write(studio, studio->path, err)))
        return false;
    *server = rt_web_open(port, rt_web_api, studio, err);
    if (!*server || !rt_studio_open(studio, err))
        return false;
    if (!studio->is_recovered)
        return !app || rt_studio_launch(studio, app, !rt_args_has(args, "keep-state"), err);
    fprintf(stderr, "going on with %d unsaved step%s from the last time%s\n", studio->flow.steps,
            studio->flow.steps == 1 ? "" : "s", app ? ", so the app is not launched" : "");
    return true;
}

static int conclude(struct rt_studio *studio) {
    struct rt_error err;
    if (studio->flow.steps == 0)
        return 0;
    if (!studio->path) {
        fputs("the steps are not saved; the next `retap view` goes on with them\n", stderr);
        return 0;
    }
    rt_cancel_reset();
    if (!studio->is_saved && !rt_studio_save(studio, studio->path, &err))
        return rt_cli_fail(&err);
    for (size_t i = 0; i < studio->flow.warnings.count; i++)
        rt_cli_warn(NULL, studio->flow.warnings.items[i]);
    rt_cli_report_saved(studio->path, &studio->flow);
    return 0;
}

static int run(const struct rt_args *args) {
    struct rt_studio studio = {.path = args->words.count ? args->words.items[0] : NULL,
                               .force = rt_args_has(args, "force"),
                               .live.options.warn = rt_cli_warn};
    struct rt_web_server *server = NULL;
    struct rt_error err;
    rt_cancel_on_signals();
    bool ok = prepare(args, &studio, &server, &err);
    if (ok) {
        fprintf(stderr, "Open this address in a browser. Ctrl-C ends%s.\n",
                studio.path ? " and saves" : "");
        puts(rt_web_address(server));
        fflush(stdout);
    }
    while (ok && !rt_cancelled())
        rt_web_turn(server, TURN_MS);
    rt_web_close(server);
    int status = ok ? conclude(&studio) : rt_cli_fail(&err);
    rt_studio_close(&studio);
    return status;
}

const struct rt_cli_command rt_cli_view = {
    .name = "view",
    .usage = "[FLOW]",
    .summary = "Show the phone on a local page, and record a flow with the mouse",
    .flags =
        (const struct rt_flag[]){
            {"app", 0, "ID", "Clear this app's data and launch it first"},
            {"keep-state", 0, NULL, "Launch that app without clearing it"},
            {"force", 'f', NULL, "Replace FLOW and its tape if they exist"},
            {"env", 'e', "NAME=VALUE", "A secret to record as ${NAME}; may be repeated"},
            {"port", 0, "N", "The port on 127.0.0.1 (any free one)"},
            RT_DEVICE_FLAGS,
            {0}},
    .most_words = 1,
    .run = run,
};
