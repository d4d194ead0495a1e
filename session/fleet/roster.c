#include "session/fleet/roster.h"

#include <stdio.h>

#include "base/process.h"
#include "base/text.h"

#define LIST_TIME 15000

struct search {
    const struct rt_roster_request *request;
    struct rt_arena *arena;
    struct rt_strings asked; /* the servers so far, since one has several spellings */
    struct rt_roster ready, others;
};

bool rt_use_server(const char *address, struct rt_error *err) {
    struct rt_buf socket = {0};
    struct rt_adb adb;
    rt_buf_printf(&socket, "tcp:%s", address);
    rt_set_variable("ADB_SERVER_SOCKET", socket.data);
    rt_buf_free(&socket);
    if (strchr(address, ':') && rt_adb_init(&adb, err))
        return true;
    rt_fail(err, RT_USAGE, "`%s` is no address of an adb server", address);
    return rt_hint(err, "write it as HOST:PORT, such as rack-2:5037");
}

static bool is_new(struct search *s, const char *address) {
    if (rt_strings_have(s->asked, address))
        return false;
    RT_PUSH(s->arena, s->asked, address);
    return true;
}

static bool ask_server(struct search *s, struct rt_error *err) {
    struct rt_adb adb;
    struct rt_adb_devices devices = {0};
    if (!rt_adb_init(&adb, err))
        return false;
    const char *address = rt_arena_printf(s->arena, "%s:%s", adb.host, adb.port);
    if (is_new(s, address) && !rt_adb_list(&adb, s->arena, rt_now() + LIST_TIME, &devices, err))
        return false;
    for (size_t i = 0; i < devices.count; i++) {
        const char *serial = devices.items[i].serial;
        struct rt_member member = {serial, rt_arena_printf(s->arena, "tcp:%s", address), serial};
        if (s->request->servers.count > 1)
            member.name = rt_arena_printf(s->arena, "%s@%s", serial, address);
        struct rt_roster *list =
            rt_equal(devices.items[i].state, "device") ? &s->ready : &s->others;
        RT_PUSH(s->arena, *list, member);
    }
    return true;
}

static bool ask_servers(struct search *s, const struct rt_phone_options *phone,
                        struct rt_error *err) {
    struct rt_strings servers = s->request->servers;
    if (!servers.count)
        return ask_server(s, err);
    bool answered = false;
    for (size_t i = 0; i < servers.count; i++) {
        if (rt_use_server(servers.items[i], err) && ask_server(s, err))
            answered = true;
        else if (err->code == RT_INTERRUPTED || (!answered && i + 1 == servers.count))
            return false;
        else
            phone->warn(phone->warn_context, err->message);
    }
    return true;
}

static bool no_such_device(const char *serial, struct rt_roster all, struct rt_error *err) {
    struct rt_buf names = {0};
    for (size_t i = 0; i < all.count; i++)
        rt_buf_printf(&names, "%s%s", i ? ", " : "", all.items[i].name);
    rt_fail(err, RT_NO_DEVICE, "no device has the serial `%s`", serial);
    rt_hint(err, "attached: %s", rt_buf_text(&names));
    rt_buf_free(&names);
    return false;
}

/* In the order of the serials, which numbers the shards. */
static bool keep_named(struct search *s, struct rt_roster *roster, struct rt_error *err) {
    struct rt_roster all = *roster;
    bool *kept = RT_NEW_ARRAY(s->arena, bool, all.count);
    *roster = (struct rt_roster){0};
    for (size_t i = 0; i < s->request->serials.count; i++) {
        const char *serial = s->request->serials.items[i];
        bool found = false;
        for (size_t j = 0; j < all.count; j++) {
            if (!rt_equal(serial, all.items[j].serial) && !rt_equal(serial, all.items[j].name))
                continue;
            if (!kept[j])
                RT_PUSH(s->arena, *roster, all.items[j]);
            found = kept[j] = true;
        }
        if (!found)
            return no_such_device(serial, all, err);
    }
    return true;
}

bool rt_roster_find(const struct rt_roster_request *request, const struct rt_phone_options *phone,
                    struct rt_arena *arena, struct rt_roster *roster, struct rt_error *err) {
    struct search s = {request, arena};
    if (!ask_servers(&s, phone, err))
        return false;
    *roster = s.ready;
    for (size_t i = 0; i < s.others.count; i++)
        RT_PUSH(arena, *roster, s.others.items[i]);
    if (!roster->count) {
        rt_fail(err, RT_NO_DEVICE, "no device is attached");
        return rt_hint(err, "plug in a phone with USB debugging on, or start an emulator");
    }
    return !request->serials.count || keep_named(&s, roster, err);
}
