#include "base/cancel.h"
#include "base/file.h"
#include "tests/vm/fake.h"

#define PAGE .cues = {{0, 0, "1,Start,100,b"}}
#define FIELD .cues = {{0, 0, "1,Name,100,ef"}}

Test(language, blocks_nest_and_count) {
    struct fake fake = {PAGE};
    assert_passes(&fake, "- repeat: {times: '2.9', commands: [{pressKey: Enter}]}\n"
                         "- repeat: {times: 0, commands: [back]}\n"
                         "- runFlow: {when: {platform: iOS}, commands: [back]}\n"
                         "- runFlow: {when: {visible: Start, true: x}, commands: [back]}");
    cr_assert_str_eq(fake_log(&fake), "key 66; key 66; key 4; ");
    assert_has(fake.events.data, "skipped repeat\n");
    assert_has(fake.events.data, "skipped runFlow\n");
    assert_has(fake.events.data, "\n begin ");
}

Test(language, retry_is_capped_and_optional_only_warns) {
    struct fake fake = {PAGE};
    assert_passes(&fake, "- retry:\n"
                         "    maxRetries: 9\n"
                         "    optional: true\n"
                         "    commands: [back, {assertTrue: 'false'}]");
    cr_assert_str_eq(fake_log(&fake), "key 4; key 4; key 4; key 4; ");
    assert_has(fake.events.data, "warned retry");
    cr_assert_eq(fake.outcome.warnings, 1);
}

Test(language, a_hard_failure_passes_through_retry_and_runs_the_hooks) {
    struct fake fake = {PAGE};
    assert_fails(&fake,
                 "appId: a\nonFlowFailure: [{pressKey: Home}]\n"
                 "onFlowComplete: [{pressKey: Enter}, {assertTrue: '0'}]\n---\n"
                 "- retry: {optional: true, commands: [back, {setLocation: {latitude: '${X}', "
                 "longitude: 1}}]}",
                 RT_FAILURE_HARD, "latitude must be a number");
    cr_assert_str_eq(fake_log(&fake), "key 4; key 3; key 66; ");
}

Test(language, scopes_close_even_on_failure) {
    struct fake fake = {FIELD};
    RT_PUSH(test_arena(), fake.options.env, (struct rt_pair){"A", "outer"});
    test_file("sub.yaml", "appId: a\nenv: {B: '${A}'}\n---\n- inputText: ${B}\n- assertTrue: '0'");
    assert_passes(&fake, "- runFlow: {file: sub.yaml, env: {A: inner}, optional: true}\n"
                         "- inputText: -${A}");
    cr_assert_str_eq(fake.fields[1], "inner-outer");
}

Test(language, a_selector_follows_its_variables) {
    struct fake fake = {.cues = {{0, 0, "1,A,100,b|2,B,300,b"}}};
    test_file("tap.yaml", "appId: a\n---\n- tapOn: ${X}");
    assert_passes(&fake, "- runFlow: {file: tap.yaml, env: {X: A}}\n"
                         "- runFlow: {file: tap.yaml, env: {X: B}}\n"
                         "- runFlow: {file: tap.yaml, env: {X: B}}");
    cr_assert_str_eq(fake_log(&fake), "tap A#1; tap B#2; tap B#2; ");
}

Test(language, a_launch_is_one_request) {
    struct fake fake = {PAGE};
    assert_passes(&fake, "- launchApp: {clearState: true}");
    cr_assert_str_eq(fake_log(&fake), "launch; ");
    cr_assert(fake.launch.clear && fake.launch.stop && fake.launch.permissions.count == 1);
    assert_passes(&fake, "- launchApp: {stopApp: false}\n- clearState");
    cr_assert_str_eq(fake_log(&fake), "launch; clear; permissions; ");
    cr_assert_not(fake.launch.clear || fake.launch.stop);
    assert_fails(&fake, "- launchApp: com.absent", RT_FAILURE_SOFT, "not installed");
}

Test(language, settings) {
    struct fake fake = {PAGE};
    assert_passes(&fake, "- toggleDarkMode\n- assertDarkMode\n- setOrientation: landscape_left");
    assert_fails(&fake, "- assertLightMode", RT_FAILURE_SOFT, "dark mode is on");
    assert_passes(&fake, "- travel: {points: ['0,0', '0,0.1'], speed: 100}");
    cr_assert_eq(fake.actions, 56);
}

Test(language, a_tap_is_repeated_only_if_nothing_changed) {
    struct fake fake = {.cues = {{0, 0, "1,Start,100,b"}, {2, 1200, "1,Start,100,b|2,Done,300"}}};
    const char *flow = "- tapOn: {text: Start, retryTapIfNoChange: true}";
    assert_passes(&fake, flow);
    cr_assert_eq(fake.actions, 2);
    fake.cues[2] = (struct cue){3, 1200, "1,Start,100,b"};
    assert_passes(&fake, flow);
    cr_assert_eq(fake.actions, 3);
}

Test(language, pinch_scales_the_span) {
    struct fake fake = {PAGE};
    assert_passes(&fake, "- pinch: {scale: 2}\n- pinch: {scale: 0.25}");
    cr_assert_str_eq(fake_log(&fake), "pinch 400 to 800; pinch 800 to 200; ");
}

Test(language, waiting_for_an_animation_ends_with_it) {
    struct fake fake = {.cues = {{0, 0, "1,Ad,100,m"}, {0, 3000, "1,Ad,100"}}};
    assert_passes(&fake, "- waitForAnimationToEnd: {timeout: 1000}");
    cr_assert(fake.outcome.duration >= 1000 && fake.outcome.duration < 1100);
    assert_passes(&fake, "- waitForAnimationToEnd");
    cr_assert(fake.outcome.duration >= 1900 && fake.outcome.duration < 2200);
}

Test(language, a_web_flow_is_refused) {
    struct fake fake = {PAGE};
    assert_fails(&fake, "url: https://example.com\n---\n- back", RT_FAILURE_HARD, "web flow");
    cr_assert_eq(fake.calls, 0);
}

Test(typing, clipboard_and_erasing) {
    struct fake fake = {.cues = {{0, 0, "1,Name,100,ef|2,Code 42,300"}}};
    assert_passes(&fake, "- copyTextFrom: Code.*\n- pasteText\n- eraseText: 3\n"
                         "- setClipboard: s\n- pasteText");
    cr_assert_str_eq(fake.fields[1], "Codes");
    cr_assert_eq(fake.outcome.warnings, 0);
}

Test(typing, random_text_follows_the_seed) {
    struct fake fakes[] = {{FIELD}, {FIELD}, {FIELD, .options.seed = 1}};
    for (size_t i = 0; i < RT_COUNT(fakes); i++)
        assert_passes(&fakes[i], "- inputRandomNumber: {length: 9}\n- inputRandomPersonName");
    cr_assert_str_eq(fakes[0].fields[1], fakes[1].fields[1]);
    cr_assert_str_neq(fakes[0].fields[1], fakes[2].fields[1]);
}

Test(typing, a_field_that_drops_text_is_a_warning_and_is_not_typed_into_again) {
    struct fake fake = {.cues = {{0, 0, "1,,100,ef1"}}};
    assert_passes(&fake, "- inputText: abc");
    cr_assert_str_eq(fake_log(&fake), "field 1=a; ");
    assert_has(fake.events.data, "the field reads \"a\" after \"abc\" was typed");
}

Test(typing, no_focus_is_a_warning) {
    struct fake fake = {PAGE};
    assert_passes(&fake, "- inputText: abc");
    assert_has(fake.events.data, "no text field has the focus");
}

Test(typing, back_is_pressed_only_for_a_keyboard) {
    struct fake fake = {.cues = {{0, 0, "1,Name,100,ef|2,q,1500,k"}, {1, 200, "1,Name,100,ef"}}};
    assert_passes(&fake, "- hideKeyboard\n- hideKeyboard");
    cr_assert_str_eq(fake_log(&fake), "key 4; ");
    struct fake stuck = {.cues = {fake.cues[0]}};
    assert_fails(&stuck, "- hideKeyboard", RT_FAILURE_SOFT, "still up");
}

Test(secrets, a_typed_password_is_in_no_event) {
    struct fake fake = {
        .cues = {{0, 0, "1,Password,100,efs"}, {1, 100, "1,Password,100,efs|2,Bad hunter22,300"}}};
    assert_fails(&fake, "- inputText: hunter22\n- assertNotVisible: Bad hunter22", RT_FAILURE_SOFT,
                 "Bad ${PASSWORD}");
    cr_assert_str_eq(fake.fields[1], "hunter22");
    assert_lacks(fake.events.data, "hunter");
    assert_lacks(fake.outcome.fault.story, "hunter");
    assert_lacks(fake.outcome.fault.step.words, "hunter");
}

Test(secrets, a_declared_one_is_masked_before_it_is_cut_or_split) {
    struct fake fake = {.cues = {{0, 0, "1,,100,ef1|2,,300,e"}, {1, 0, "1,,100,e1|2,,300,ef"}}};
    const char *secret = rt_arena_printf(test_arena(), "Zq7%0300d", 0);
    fake.shell_output = secret;
    RT_PUSH(test_arena(), fake.options.env, (struct rt_pair){"PIN", "Zxq8"});
    assert_fails(&fake,
                 "appId: a\nsecrets: [PIN, KEY]\n---\n- inputText: ${PIN}\n"
                 "- shell: {run: 'cat key', outputVariable: KEY}\n"
                 "- shell: {run: 'echo ${KEY}', stdout: other}",
                 RT_FAILURE_SOFT, "the output \"${KEY}\"");
    assert_lacks(fake.events.data, "typed Z");
    assert_lacks(fake.events.data, "Zq7");
}

Test(shell, a_value_is_never_parsed) {
    struct fake fake = {PAGE};
    RT_PUSH(test_arena(), fake.options.env, (struct rt_pair){"X", "a b;$(c)"});
    assert_passes(&fake, "- shell: |-\n    echo ${X} \"(${X})\" '(${X})'");
    assert_has(fake.command, "retap_1='a b;$(c)'; ");
    assert_has(fake.command, "echo \"${retap_1}\" \"(${retap_3})\" '('\"${retap_5}\"')'");
}

Test(shell, status_and_output_are_checked) {
    struct fake fake = {FIELD, .shell_output = "two\nlines\n", .shell_status = 3};
    assert_fails(&fake, "- shell: x", RT_FAILURE_SOFT, "exited with 3, not 0");
    assert_has(fake.outcome.fault.story, "stdout: \"two\\nlines\"");
    assert_fails(&fake, "- shell: {run: x, exitCode: 3, stdout: two}", RT_FAILURE_SOFT,
                 "not match");
    assert_passes(&fake, "- shell: {run: x, exitCode: 3, stdout: two l.*, outputVariable: OUT}\n"
                         "- assertTrue: ${OUT}");
}

#define CRASHING .cues = {{0, 0, "1,Start,100,b"}, {1, 300, "!IllegalStateException: no owner"}}

Test(crashes, end_a_wait_at_once_whatever_is_optional) {
    struct fake fake = {CRASHING};
    assert_fails(&fake, "- tapOn: Start\n- assertVisible: {text: Done, optional: true}",
                 RT_FAILURE_CRASH, "com.shop crashed: IllegalStateException");
    cr_assert_lt(fake.outcome.duration, 400);
    cr_assert_eq(fake.outcome.fault.error.code, RT_APP_CRASHED);
    assert_has(fake.outcome.fault.story, "Cart.java:7");
    assert_has(fake.outcome.fault.story, "last action: Tap on \"Start\"");
}

Test(crashes, after_the_last_step_belong_to_it) {
    struct fake fake = {CRASHING};
    assert_fails(&fake, "- runFlow: {commands: [{tapOn: Start}]}", RT_FAILURE_CRASH, "no owner");
    assert_has(fake.outcome.fault.step.words, "Start");
}

Test(crashes, may_be_allowed) {
    struct fake fake = {CRASHING, .options.allow_crash = true};
    assert_passes(&fake, "- tapOn: Start\n- tapOn: Start");
    cr_assert_eq(fake.outcome.warnings, 1);
}

Test(crashes, may_be_asserted) {
    struct fake fakes[] = {{CRASHING}, {CRASHING}, {PAGE}};
    assert_passes(&fakes[0], "- tapOn: Start\n- assertCrash: {matching: Illegal.*owner}");
    assert_fails(&fakes[1], "- tapOn: Start\n- assertCrash: {matching: NullPointer}",
                 RT_FAILURE_CRASH, "no owner");
    assert_fails(&fakes[2], "- tapOn: Start\n- assertCrash", RT_FAILURE_SOFT, "did not crash");
}

Test(faults, a_device_lost_at_any_call_fails_the_flow_as_that) {
    const char *flow = "appId: com.shop\nonFlowComplete: [stopApp]\n---\n- launchApp\n"
                       "- retry: {optional: true, commands: [{tapOn: Name}, {inputText: a}]}\n"
                       "- shell: ls\n- waitForAnimationToEnd\n- takeScreenshot: a\n- scroll";
    for (int call = 1;; call++) {
        struct fake fake = {FIELD, .read_cost = 300, .fail_call = call};
        bool passed = fake_run(&fake, flow);
        if (fake.calls < call) {
            cr_assert(passed && call > 20);
            break;
        }
        cr_assert_eq(fake.outcome.fault.kind, RT_FAILURE_DEVICE, "call %d", call);
        cr_assert_eq(fake.calls, call);
    }
}

Test(faults, cancellation_ends_even_an_empty_loop) {
    struct fake fake = {PAGE};
    rt_cancel();
    assert_fails(&fake, "- repeat: {commands: []}", RT_FAILURE_CANCELLED, "interrupted");
}

Test(pictures, screenshots_are_saved_and_compared) {
    struct fake fake = {PAGE};
    assert_passes(&fake, "- takeScreenshot: a/home\n- back\n- assertScreenshot: a/home");
    assert_fails(&fake, "- back\n- assertScreenshot: a/home", RT_FAILURE_SOFT, "only 90.00%");
    cr_assert(rt_is_file(test_path("out/assertScreenshot/home_diff.png")));
    assert_fails(&fake, "- assertScreenshot: none", RT_FAILURE_SOFT, "no reference");
    assert_fails(&fake, "- takeScreenshot: ../../x", RT_FAILURE_SOFT, "inside the run's folder");
    assert_fails(&fake, "- takeScreenshot: {path: x, cropOn: Start}", RT_FAILURE_SOFT, "no room");
}

Test(pictures, a_recording_is_saved_though_the_flow_fails) {
    struct fake fake = {PAGE};
    cr_assert_not(fake_run(&fake, "- startRecording: film\n- assertTrue: '0'"));
    cr_assert(rt_is_file(test_path("out/startRecording/film.mp4")));
}

static bool answer(struct rt_model *model, enum rt_question question, const char *text,
                   const struct rt_buf *png, struct rt_arena *arena, struct rt_reply *reply,
                   struct rt_error *err) {
    (void)model, (void)err;
    *reply = (struct rt_reply){question != RT_QUESTION_DEFECTS && png->size,
                               rt_arena_printf(arena, "re %s", text)};
    return true;
}

Test(pictures, the_ai_commands_warn_without_a_model) {
    struct fake fake = {FIELD};
    const char *flow = "- assertWithAI: fine\n- assertNoDefectsWithAI\n- extractTextWithAI: code\n"
                       "- inputText: ${aiOutput}";
    assert_passes(&fake, flow);
    cr_assert_eq(fake.outcome.warnings, 3);
    fake.options.model = &(struct rt_model){answer};
    assert_passes(&fake, flow);
    cr_assert_eq(fake.outcome.warnings, 1);
    assert_has(fake.fields[1], "re code");
}

static bool serve(struct rt_http *http, const struct rt_http_request *request,
                  struct rt_arena *arena, struct rt_http_response *response, struct rt_error *err) {
    (void)http, (void)request, (void)arena, (void)err;
    *response = (struct rt_http_response){.status = 200, .body = "paid"};
    return true;
}

Test(scripts, a_request_waits_for_the_app_and_cannot_swallow_its_crash) {
    struct rt_http http = {serve};
    struct fake sound = {PAGE, .options.http = &http}, crashing = {CRASHING, .options.http = &http};
    const char *flow = "- tapOn: Start\n- runScript: ask.js";
    test_file("ask.js", "try { console.log(http.get('http://shop.test/').body) } catch (e) {}");
    assert_passes(&sound, flow);
    assert_has(sound.events.data, "http http://shop.test/\nlog: paid\n");
    assert_fails(&crashing, flow, RT_FAILURE_CRASH, "no owner");
    assert_lacks(crashing.events.data, "http http");
}
