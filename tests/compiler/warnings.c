#include "base/text.h"
#include "tests/compiler/flows.h"

/* Each flow draws the warning, and its nearest sound neighbour draws none. */
static const struct {
    const char *code, *wrong, *sound;
} cases[] = {
    {"coerced-scalar", "tapOn: Yes", "tapOn: True"},
    {"coerced-scalar", "inputText: 0123", "inputText: 123"},
    {"smart-quotes", "tapOn: “OK”", "tapOn: '“OK”'"},
    {"no-break-space", "tapOn: id:\u00a0go", "tapOn: Total:\u00a05"},
    {"no-break-space", "tapOn:\n    text: A\n    below:\n      id:\u00a0go",
     "tapOn: 'id:\u00a0go'"},
    {"no-break-space", "inputText:\n    text:\u00a0hi", "inputText: id:\u00a0hi"},
    {"cut-by-comment", "tapOn: Order #12", "tapOn: Order # the first"},
    {"duplicate-key", "tapOn: {id: a, id: b}", "tapOn: {id: a, id: a}"},
    {"ignored-key", "inputText: {text: a, id: b}", "inputText: {text: a, label: b}"},
    {"ignored-key", "assertVisible: {id: a, point: '1,1'}", "tapOn: {id: a, point: '1,1'}"},
    {"ignored-key", "tapOn: {id: a, below: {id: b, childOf: c}}",
     "tapOn: {id: a, childOf: {id: b, childOf: c}}"},
    {"ignored-document", "back\n---\n- back", "back\n---\n"},
    {"unknown-alias", "tapOn: *a", "tapOn: &a A\n- tapOn: *a"},
    {"constant-condition", "assertTrue: a == b", "assertTrue: ${1 == 2}"},
    {"constant-condition", "assertTrue: ${1} == 2", "assertTrue: true"},
    {"constant-condition", "assertTrue: |\n    ${false}\n", "assertTrue: |-\n    ${false}\n"},
    {"dead-script", "evalScript: output.a = 1", "evalScript: ${output.a = 1}"},
    {"unexpanded", "evalScript: ${console.log('$')}", "inputText: \\${A} costs $5"},
    {"script-syntax", "evalScript: ${output.a = }", "evalScript: ${output.a = {b:1}}"},
    {"unset-variable", "inputText: ${NAME}", "inputText: ${MAESTRO_NAME}"},
    {"unset-variable", "evalScript: ${var a = 1}\n- inputText: ${a}",
     "shell: {run: id, outputVariable: a}\n- inputText: ${a}"},
    {"unset-variable", "inputText: ${A} ${B}", "inputText: ${HOST} ${USER} ${CODE}"},
    {"env-order", "runFlow: {env: {A: a, B: '${A}'}, commands: [back]}",
     "runFlow: {env: {A: '${A || 1}', B: '${A}'}, commands: [back]}"},
    {"env-order", "runFlow: {file: sub.yaml, env: {FIXED: b}}",
     "runFlow: {file: sub.yaml, env: {OPEN: b}}"},
    {"regex-mismatch", "tapOn: Price (USD).*", "tapOn: Price (USD)"},
    {"regex-mismatch", "tapOn: .*$5.*", "tapOn: .*\\$5.*"},
    {"regex-mismatch", "tapOn: '*Sale*'", "tapOn: .*(Sale|Deal).*"},
    {"regex-mismatch", "tapOn: {id: row(1)}", "tapOn: {id: 'row(s)?'}"},
    {"empty-selector", "assertVisible: {label: Done}", "assertVisible: {text: '', index: 1}"},
    {"position-only", "tapOn: {below: A}", "tapOn: {below: A, id: b}"},
    {"not-a-number", "extendedWaitUntil: {visible: A, timeout: 5s}",
     "extendedWaitUntil: {visible: A, timeout: 5_000}"},
    {"not-a-number", "tapOn: {id: a, point: '5.5%,5%'}", "tapOn: {id: a, point: '5%, 5%'}"},
    {"unbounded-repeat", "repeat: {commands: [back]}", "repeat: {times: 2, commands: [back]}"},
    {"unbounded-repeat", "repeat: {times: many, commands: []}",
     "repeat: {while: {true: '${output.go}'}, commands: []}"},
    {"retry-cap", "retry: {maxRetries: 4, commands: []}", "retry: {maxRetries: 3, commands: []}"},
    {"clear-password", "tapOn: Password\n- inputText: hunter2",
     "tapOn: Password\n- inputText: wrong-one"},
    {"clear-password", "runFlow: {env: {AUTH_TOKEN: k3y9z}, commands: []}",
     "runFlow: {env: {TOKENS: k3y9z}, commands: []}"},
    {"coordinates", "tapOn: {point: '5%,5%'}", "tapOn: {point: '5%,5%', label: Outside the sheet}"},
    {"no-assertion", "launchApp\n- tapOn: A", "launchApp\n- tapOn: A\n- assertVisible: B"},
    {"cannot-fail", "assertWithAI: Fine", "assertWithAI: {assertion: Fine, optional: false}"},
    {"slow-optional", "assertVisible: {id: a, optional: true}\n- tapOn: {id: a, optional: true}",
     "assertVisible: {id: b, optional: true}\n- tapOn: {id: a, optional: true}"},
    {"permissions", "launchApp: {permissions: {camera: deny}}",
     "launchApp: {permissions: {all: allow, camera: deny}}"},
    {"permissions", "setPermissions: {permissions: {notification: allow}}",
     "setPermissions: {permissions: {photos: limited}}"},
    {"empty-clipboard", "launchApp\n- pasteText", "launchApp\n- setClipboard: a\n- pasteText"},
    {"will-fail", "tapOn: {css: a}",
     "runFlow: {when: {platform: Web}, commands: [tapOn: {css: a}]}"},
    {"will-fail", "takeScreenshot: ../a", "takeScreenshot: a/b"},
    {"unknown-code", "back # retap: ignore cordinates", "back # retap: ignore coordinates"},
    {"coerced-scalar", "tapOn: Yes # retap: ignore retry-cap",
     "tapOn: Yes # retap: ignore retry-cap, coerced-scalar since it is meant"},
    {"coerced-scalar", "back # retap: ignore coerced-scalar\n- tapOn: No",
     "back\n# retap: ignore coerced-scalar\n- tapOn: No"},
    {"coerced-scalar", "tapOn: No\n# retap: ignore coerced-scalar",
     "tapOn: No\n# retap: ignore-file coerced-scalar"},
};

static const char *findings_of_step(const char *step) {
    return findings_of(rt_arena_printf(test_arena(), HEADER "- %s", step));
}

Test(warnings, fire_on_the_mistake_and_not_on_its_neighbour) {
    test_file("sub.yaml", "appId: a\nenv:\n  FIXED: a\n  OPEN: ${OPEN || 'a'}\n---\n[]");
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        const char *findings = findings_of_step(cases[i].wrong);
        cr_expect(rt_starts_with(findings, cases[i].code) && !strchr(findings, '\n')[1],
                  "%s\ngave %s", cases[i].wrong, findings);
        findings = findings_of_step(cases[i].sound);
        cr_expect_str_eq(findings, "", "%s\ngave %s", cases[i].sound, findings);
    }
}

Test(warnings, judge_a_subflow_with_its_callers) {
    test_file("w/sub.yaml", HEADER "- launchApp\n- inputText: ${USER_NAME}");
    test_file("w/main.yaml",
              HEADER "- runFlow: {file: sub.yaml, env: {USER_NAME: a}}\n- assertVisible: A");
    cr_assert_str_eq(findings_at(test_path("w"), false), "");
    test_file("w/main.yaml",
              HEADER "- runFlow: {file: sub.yaml, env: {USERNAME: a}}\n- assertVisible: A");
    assert_contains(findings_at(test_path("w"), false), "did you mean `USERNAME`?");
}

Test(warnings, cover_scripts_and_configs) {
    test_file("w/a.js", "let a = 1;\nlet b = ;\n");
    test_file("w/login.yaml", "appId: a\ntag: [x]\n---\n- runScript: a.js");
    test_file("w/config.yaml", "env: {A: a}\nexecutionOrder:\n  flowsOrder: [logn]");
    const char *findings = findings_at(test_path("w"), false);
    assert_contains(findings, "script-syntax@2:1");
    assert_contains(findings, "did you mean `tags`?");
    assert_contains(findings, "ignored-key@1:1");
    assert_contains(findings, "unknown-flow@3:16");
}

Test(warnings, order_only_the_flows_in_a_configs_own_folder) {
    test_file("w/app/config.yaml", "executionOrder: {flowsOrder: [login]}");
    test_file("w/app/cart.yaml", HEADER "[]");
    test_file("w/app2/login.yaml", HEADER "[]");
    assert_contains(findings_at(test_path("w"), false), "unknown-flow@1:31");
}

Test(warnings, are_not_crowded_out_by_notes) {
    struct rt_buf flow = {0};
    rt_buf_puts(&flow, HEADER "- inputText: ${NAME}\n");
    for (int i = 0; i < 1001; i++)
        rt_buf_puts(&flow, "- hideKeyboard\n");
    const char *findings = findings_of(rt_buf_finish(&flow, test_arena()));
    assert_contains(findings, "unset-variable@3:14");
}

Test(warnings, give_way_to_notes_when_migrating) {
    const char *path =
        test_file("a.yaml", "appId: a\nallowCrash: true\nonFlowStart: [assertVisible: A]\n---\n"
                            "- pressKey: Tab\n- pressKey: Enter\n- shell: id\n- tapOn: Yes");
    const char *findings = findings_at(path, true);
    cr_assert_eq(rt_split(test_arena(), findings, '\n').count, 5, "%s", findings);
    assert_contains(findings, "addition@2:1");
    assert_contains(findings, "differs@3:1");
    assert_contains(findings, "differs@5:13");
    assert_contains(findings, "addition@7:3");
}
