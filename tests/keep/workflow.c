#include "agent/workflow/workflow.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/support.h"

static struct rt_workflow load(const char *path) {
    struct rt_workflow workflow;
    struct rt_error err;
    cr_assert(rt_workflow_load(path, test_arena(), &workflow, &err), "%s", err.message);
    return workflow;
}

Test(workflow, names_each_value_once_and_keeps_secrets_from_the_model) {
    struct rt_workflow workflow = load(test_file(
        "w.json",
        "\xef\xbb\xbf{\"steps\": [{\"goal\": \"Pay\", \"app\": \"com.shop\", \"formData\": "
        "{\"fullName\": \"Ada\", \"Card PIN\": 4711, \"Shipping\": true, \"名前\": \"x\"}},\r\n"
        "{\"goal\": \"Again\", \"maxSteps\": 3, \"App\": 1, \"formData\": "
        "{\"Full name\": \"Bo\", \"fullName\": \"Ada\"}}]}"));
    const struct rt_workflow_stage *stages = workflow.stages.items;
    static const char *const names[] = {"FULL_NAME", "CARD_PIN", "SHIPPING", "FIELD"};
    for (size_t i = 0; i < RT_COUNT(names); i++) {
        cr_expect_str_eq(stages[0].form.items[i].variable, names[i]);
        cr_expect_eq(stages[0].form.items[i].is_secret, i == 1);
    }
    cr_expect_str_eq(stages[1].form.items[0].variable, "FULL_NAME_2");
    cr_expect_str_eq(stages[1].form.items[1].variable, "FULL_NAME");
    cr_expect(stages[0].most_steps == 15 && stages[1].most_steps == 3 && !stages[1].app);
    const char *brief = rt_stage_brief(test_arena(), stages);
    cr_expect(strstr(brief, "Ada") && strstr(brief, "${CARD_PIN}") && !strstr(brief, "4711"));
    cr_assert_eq(workflow.warnings.count, 1);
    cr_expect(strstr(workflow.warnings.items[0], "step 2: `App` does nothing"));
}

Test(workflow, knows_a_secret_by_its_name_however_that_is_spelt) {
    static const char *const secrets[] = {"userPin", "otpCode",     "CVV2",   "CARD_NUMBER",
                                          "cvc",     "Private key", "apikey", "Passwort",
                                          "Пароль",  "NEW_PASS"};
    static const char *const others[] = {"Shipping", "PASSENGER", "keyword", "Passport", "Pinned"};
    for (size_t i = 0; i < RT_COUNT(secrets); i++)
        cr_expect(rt_names_secret(test_arena(), secrets[i]), "%s", secrets[i]);
    for (size_t i = 0; i < RT_COUNT(others); i++)
        cr_expect_not(rt_names_secret(test_arena(), others[i]), "%s", others[i]);
}

Test(workflow, gives_the_place_of_a_mistake) {
    static const struct rt_pair cases[] = {
        {"{\"steps\": [\n{\"pin\" \"hunter2\"}]}", "w.json:2:"},
        {"[]", "no list of `steps`"},
        {"{\"steps\": [{\"goal\": \"a\"}, \"b\"]}", "step 2: `goal`"},
        {"{\"steps\": [{\"goal\": \"a\", \"app\": \"x; y\"}]}", "step 1: `app`"},
        {"{\"steps\": [{\"goal\": \"a\", \"maxSteps\": 0}]}", "`maxSteps`"},
        {"{\"steps\": [{\"goal\": \"a\", \"formData\": {\"b\": []}}]}", "`formData.b`"},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        struct rt_error err;
        cr_assert_not(rt_workflow_load(test_file("w.json", cases[i].name), test_arena(),
                                       &(struct rt_workflow){0}, &err));
        cr_expect(strstr(err.message, cases[i].value) && !strstr(err.message, "hunter"), "%s",
                  err.message);
    }
}

static int load_all(const char *folder) {
    struct rt_strings names = {0};
    cr_assert(rt_list_folder(test_arena(), folder, &names, NULL), "%s", folder);
    int count = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = rt_path_join(test_arena(), folder, names.items[i]);
        if (rt_is_folder(path)) {
            count += load_all(path);
        } else if (rt_ends_with(path, ".json")) {
            cr_expect_eq(load(path).warnings.count, 0, "%s", path);
            count++;
        }
    }
    return count;
}

Test(workflow, loads_our_examples) {
    cr_assert_geq(load_all("flows/workflows"), 5);
}

Test(workflow, loads_droidclaws_examples) {
    const char *folder = getenv("DROIDCLAW_EXAMPLES");
    if (!folder)
        cr_skip_test("DROIDCLAW_EXAMPLES does not name the examples/ of a DroidClaw checkout");
    cr_assert_gt(load_all(folder), 0);
}
