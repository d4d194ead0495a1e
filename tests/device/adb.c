#include <stdlib.h>

#include "base/cancel.h"
#include "base/text.h"
#include "tests/device/server.h"

#define RAW(bytes) .raw = (bytes), .raw_size = sizeof(bytes) - 1

static struct rt_error err;

Test(adb, address_comes_from_the_environment) {
    struct rt_adb adb;
    unsetenv("ADB_SERVER_SOCKET");
    setenv("ANDROID_ADB_SERVER_ADDRESS", "localhost", 1);
    setenv("ANDROID_ADB_SERVER_PORT", "6000", 1);
    cr_assert(rt_adb_init(&adb, &err));
    cr_assert(rt_equal(adb.host, "127.0.0.1") && rt_equal(adb.port, "6000"));
    setenv("ADB_SERVER_SOCKET", "tcp:[::1]:7000", 1);
    cr_assert(rt_adb_init(&adb, &err));
    cr_assert(rt_equal(adb.host, "::1") && rt_equal(adb.port, "7000"));

    const char *bad[] = {"tcp:", "tcp:host:0", "tcp:70000", "tcp::5", "5037"};
    for (size_t i = 0; i < RT_COUNT(bad); i++) {
        setenv("ADB_SERVER_SOCKET", bad[i], 1);
        cr_assert(!rt_adb_init(&adb, &err) && err.code == RT_USAGE, "%s", bad[i]);
    }
}

Test(adb, each_state_has_its_code_and_hint) {
    static const struct {
        const char *list, *serial;
        enum rt_code code;
        const char *hint;
    } cases[] = {
        {"", NULL, RT_NO_DEVICE, "plug in"},
        {"a device\n", "b", RT_NO_DEVICE, "attached: a"},
        {"a device\nb unauthorized\n", NULL, RT_MULTIPLE_DEVICES, "ANDROID_SERIAL"},
        {"a   unauthorized usb:1-1 transport_id:2\n", NULL, RT_UNAUTHORIZED, "Allow USB"},
        {"a   no permissions (user in plugdev group); see [x]\n", NULL, RT_UNAUTHORIZED, "udev"},
        {"a offline\n", NULL, RT_DEVICE_OFFLINE, "reconnect"},
        {"a device\nb recovery\n", "b", RT_DEVICE_OFFLINE, "wait until"},
    };
    struct rt_adb adb = server_start();
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        server_devices(cases[i].list);
        cr_assert(!rt_adb_choose(&adb, cases[i].serial, LATER, &err));
        cr_assert_eq(err.code, cases[i].code, "%s", err.message);
        assert_holds(err.hint, cases[i].hint);
    }
}

Test(adb, chooses_by_argument_then_variable_then_the_live_device) {
    struct rt_adb adb = server_start();
    server_devices("old:5555 offline\nlive device product:a b model:Tab_S9 device:c\n");
    cr_assert(rt_adb_choose(&adb, NULL, LATER, &err) && rt_equal(adb.serial, "live"));
    struct rt_adb_devices devices;
    cr_assert(rt_adb_list(&adb, test_arena(), LATER, &devices, &err) && devices.count == 2);
    cr_assert_str_eq(devices.items[1].model, "Tab_S9");

    server_devices("a device\nb device\n");
    setenv("ANDROID_SERIAL", "b", 1);
    cr_assert(rt_adb_choose(&adb, NULL, LATER, &err) && rt_equal(adb.serial, "b"));
    cr_assert(rt_adb_choose(&adb, "a", LATER, &err) && rt_equal(adb.serial, "a"));
}

Test(adb, a_serial_may_hold_spaces) {
    static const char *const serials[] = {"adb-4c75-lL2him (2)._adb-tls-connect._tcp", " GS1012",
                                          "ZUG 5S", "(no serial number)", "device"};
    struct rt_adb adb = server_start();
    for (size_t i = 0; i < RT_COUNT(serials); i++) {
        server_devices(
            rt_arena_printf(test_arena(), "%-22s device model:A device:b\n", serials[i]));
        cr_assert(rt_adb_choose(&adb, NULL, LATER, &err), "%s", err.message);
        cr_assert_str_eq(adb.serial, serials[i]);
    }
}

Test(adb, a_device_before_android_7_is_told_so) {
    struct rt_adb adb = server_start();
    server_rule((struct rule){"shell,v2", .refused = true});
    cr_assert(!rt_adb_text(&adb, test_arena(), "true", "run", LATER, &err));
    assert_holds(err.hint, "Android 7");
}

Test(adb, shell_packets_may_split_anywhere) {
    static const char wire[] = "\1\2\0\0\0a\0\2\1\0\0\0e\5\1\0\0\0w\1\1\0\0\0b\3\1\0\0\0\211";
    struct rt_stream stream = {0};
    struct rt_output output = {0};
    for (size_t i = 0; i < sizeof wire - 1; i++) {
        rt_buf_putc(&stream.in, wire[i]);
        cr_assert_eq(rt_adb_shell_take(&stream, &output), i == sizeof wire - 2);
    }
    cr_assert(output.status == 137 && output.out.size == 3 && !memcmp(output.out.data, "a\0b", 3));
    cr_assert_str_eq(output.err.data, "e");
    rt_output_free(&output);
    rt_stream_close(&stream);
}

static enum rt_code shell(const struct rt_adb *adb, const char *command, rt_ms deadline) {
    struct rt_output output = {0};
    bool ok = rt_adb_shell(adb, command, deadline, &output, &err);
    rt_output_free(&output);
    return ok ? RT_OK : err.code;
}

Test(adb, ways_for_a_command_not_to_end) {
    struct rt_adb adb = server_start();
    server_rule((struct rule){"false", .status = 1});
    server_rule((struct rule){"cut", .out = "half", .drops = true});
    server_rule((struct rule){"sleep", .holds = true});
    cr_assert_eq(shell(&adb, "false", LATER), RT_OK);
    cr_assert_eq(shell(&adb, "cut", LATER), RT_DEVICE_LOST);
    cr_assert_eq(shell(&adb, "sleep", rt_now() + 50), RT_TIMEOUT);
    cr_assert_eq(shell(&adb, rt_arena_printf(test_arena(), "%70000s", "x"), LATER), RT_FAILED);
    server_devices("");
    cr_assert_eq(shell(&adb, "true", LATER), RT_DEVICE_LOST);
    rt_cancel();
    cr_assert_eq(shell(&adb, "sleep", LATER), RT_INTERRUPTED);
}

Test(adb, a_refused_socket_is_no_lost_device) {
    struct rt_adb adb = server_start();
    struct rt_stream stream;
    cr_assert(!rt_adb_open(&adb, "localabstract:nobody", LATER, &stream, &err));
    cr_assert(err.code == RT_ADB_FAILED && !stream.open);
}

Test(adb, push_sends_pieces_of_64_kb) {
    struct rt_adb adb = server_start();
    server_rule((struct rule){"sync:", RAW("OKAY\0\0\0\0")});
    cr_assert(
        rt_adb_push(&adb, RT_NEW_ARRAY(test_arena(), char, 65537), 65537, "/a", 0644, LATER, &err));
    struct rt_buf sent = server_received();
    cr_assert_arr_eq(sent.data, "SEND\10\0\0\0/a,33188DATA\0\0\1\0", 24);
    cr_assert_arr_eq(sent.data + 24 + 65536, "DATA\1\0\0\0\0DONE", 13);
}

Test(adb, pull_joins_pieces_and_reports_refusals) {
    struct rt_adb adb = server_start();
    struct rt_buf file = {0};
    server_rule((struct rule){"sync:", RAW("DATA\2\0\0\0hiDATA\1\0\0\0!DONE\0\0\0\0")});
    cr_assert(rt_adb_pull(&adb, "/a", LATER, &file, &err));
    cr_assert_str_eq(file.data, "hi!");
    server_rule((struct rule){"sync:", RAW("FAIL\7\0\0\0missing")});
    cr_assert(!rt_adb_pull(&adb, "/a", LATER, &file, &err));
    cr_assert_str_eq(err.message, "cannot copy /a: missing");
    server_rule((struct rule){"sync:", RAW("DATA\377\377\377\377")});
    cr_assert(!rt_adb_pull(&adb, "/a", LATER, &file, &err));
    assert_holds(err.message, "damaged");
    rt_buf_free(&file);
}
