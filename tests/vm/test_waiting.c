/* Each waiting rule has a screen on which the run is true with it, and wrong without it. */
#include "base/random.h"
#include "tests/vm/fake.h"

struct trap {
    enum rt_rule rule;
    const char *flow;
    struct cue cues[6];
    const char *truth; /* the device's log, then the verdict */
};

#define START "- tapOn: Start\n"
#define START_PAGE \
    { 0, 0, "1,Start,100,b" }
#define STARTED "tap Start#1; "

static const struct trap traps[] = {
    {RT_RULE_WINDOW,
     START "- tapOn: Next",
     {{0, 0, "1,Start,100,b|2,Next,300,b"},
      {1, 0, "1,Working,100,b|2,Next,300,b"},
      {1, 400, "3,Next,300,b"}},
     STARTED "tap Next#3; passed"},
    {RT_RULE_NO_EFFECT,
     START "- assertNotVisible: Declined",
     {START_PAGE, {1, 1300, "1,Start,100,b|2,Declined,300"}},
     STARTED "soft"},
    {RT_RULE_SAME_NODE,
     START START,
     {{0, 0, "1,Start,100,b|2,One,300"},
      {1, 0, "1,Start,100,b|2,Saving,300"},
      {1, 1300, "3,Start,100,b"}},
     STARTED "tap Start#3; passed"},
    {RT_RULE_ORDER,
     START "- tapOn: {text: Row.*, index: 0}",
     {START_PAGE, {1, 0, "2,Row 1,300,b"}, {1, 400, "3,Row 0,300,b|2,Row 1,400,b"}},
     STARTED "tap Row 0#3; passed"},
    {RT_RULE_HOLD,
     START "- assertVisible: Two",
     {{0, 0, "1,Start,100,b|2,None,300"},
      {1, 800, "1,Start,100,b|2,Two,300"},
      {1, 1200, "1,Start,100,b|2,Three,300"}},
     STARTED "soft"},
    {RT_RULE_REST,
     START "- tapOn: {point: '500,750'}",
     {START_PAGE, {1, 0, "2,Claim,200,bm"}, {1, 2000, "2,Claim,700,b"}},
     STARTED "tap Claim#2; passed"},
    {RT_RULE_ENDLESS,
     "- assertNotVisible: Declined\n" START "- assertNotVisible: Declined",
     {{0, 0, "1,Start,100,b|2,Clock,300,t"},
      {1, 1300, "1,Start,100,b|2,Clock,300,t|3,Declined,500"}},
     STARTED "soft"},
    {RT_RULE_BUSY,
     START "- assertNotVisible: Declined",
     {START_PAGE, {1, 100, "1,Start,100,b|2,,300,p"}, {1, 5000, "1,Start,100,b|3,Declined,300"}},
     STARTED "soft"},
    {RT_RULE_BUSY,
     START "- tapOn: Invoice",
     {START_PAGE,
      {1, 0, "2,,0,l|3,Invoice,300,brx|4,,900,p"},
      {1, 3000, "2,,0,l|5,New,300,br|3,Invoice,400,br"}},
     STARTED "tap Invoice#3; passed"},
    {RT_RULE_BLANK,
     START "- assertNotVisible: Declined",
     {START_PAGE, {1, 100, ""}, {1, 3000, "2,Declined,300"}},
     STARTED "soft"},
    {RT_RULE_STABLE,
     START "- tapOn: Claim",
     {START_PAGE, {1, 0, "2,Claim,200,bm"}, {1, 2000, "2,Claim,700,b"}},
     STARTED "tap Claim#2; passed"},
    {RT_RULE_FLING,
     "- scroll\n- tapOn: Far",
     {{0, 0, "1,,0,l|2,Near,300,br"},
      {1, 0, "1,,0,l|3,Far,302,brx"},
      {1, 20, "1,,0,l|3,Far,300,brx"},
      {1, 110, "1,,0,l|3,Far,300,br"}},
     "swipe; tap Far#3; passed"},
    {RT_RULE_ENABLED,
     START "- tapOn: Pay",
     {START_PAGE, {1, 0, "2,Pay,300,bd"}, {1, 2000, "2,Pay,300,b"}},
     STARTED "tap Pay#2; passed"},
    {RT_RULE_UNCOVERED,
     START "- tapOn: Pay",
     {START_PAGE, {1, 0, "2,Pay,300,b|3,Scrim,0,bw"}, {1, 2000, "2,Pay,300,b"}},
     STARTED "tap Pay#2; passed"},
    {RT_RULE_UNCOVERED,
     START "- tapOn: Pay",
     {START_PAGE, {1, 0, "2,Pay,1500,b|3,Keys,1510,k"}},
     STARTED "tap Pay#2; passed"},
    {RT_RULE_OPENING,
     START "- tapOn: Pay",
     {START_PAGE, {1, 0, "2,Pay,300,bo"}, {1, 300, "2,Pay,300,b"}},
     STARTED "tap Pay#2; passed"},
    {RT_RULE_FOCUS,
     "- tapOn: City\n- inputText: Oslo",
     {{0, 0, "1,Name,100,ef|2,City,300,e"}, {1, 900, "1,Name,100,e|2,City,300,ef"}},
     "tap City#2; field 2=Oslo; passed"},
    {RT_RULE_READ_BACK,
     "- inputText: '42'",
     {{0, 0, "1,,100,ef1|2,,300,e1"}, {1, 400, "1,,100,e1|2,,300,ef1"}},
     "field 1=4; field 2=2; passed"},
    {RT_RULE_ABSENCE,
     START "- assertNotVisible: Declined",
     {{0, 0, "1,Start,100,b|2,Declined,300"},
      {1, 700, "1,Start,100,b|2,Trying,300"},
      {1, 1100, "1,Start,100,b|2,Declined,300"}},
     STARTED "soft"},
    {RT_RULE_LINGER,
     START "- stopApp",
     {START_PAGE, {1, 1300, "2,Saved,300"}},
     STARTED "at Saved: stop; passed"},
    {RT_RULE_BARRIER, START, {START_PAGE, {1, 1300, "!boom"}}, STARTED "crash"},
};

static const char *run_trap(const struct trap *trap, struct fake fake) {
    fake.options.lookup_timeout = 6000;
    memcpy(fake.cues, trap->cues, sizeof trap->cues);
    bool passed = fake_run(&fake, trap->flow);
    return rt_arena_printf(test_arena(), "%s%s", fake_log(&fake),
                           passed ? "passed" : rt_failure_name(fake.outcome.fault.kind));
}

static void expect_truth(const struct trap *trap, struct fake fake) {
    const char *outcome = run_trap(trap, fake);
    cr_expect_str_eq(outcome, trap->truth, "%s, with reads of %d ms: %s", rt_rule_names[trap->rule],
                     (int)fake.read_cost, outcome);
}

Test(waiting, every_trap_is_passed_truly_at_any_read_speed) {
    static const rt_ms costs[] = {0, 5, 20, 60, 95, 300};
    for (const struct trap *trap = traps; trap < traps + RT_COUNT(traps); trap++) {
        for (size_t i = 0; i < RT_COUNT(costs); i++)
            expect_truth(trap, (struct fake){.read_cost = costs[i]});
    }
}

Test(waiting, and_whenever_its_last_change_comes) {
    struct rt_random random = {1};
    for (int round = 0; round < 500; round++) {
        struct trap trap = traps[(size_t)round % RT_COUNT(traps)];
        struct cue *last = trap.cues + 1;
        while (last[1].nodes)
            last++;
        last->delay -=
            (rt_ms)rt_random_below(&random, (uint64_t)(last->delay - last[-1].delay + 1));
        expect_truth(&trap, (struct fake){.read_cost = (rt_ms)rt_random_below(&random, 100)});
    }
}

Test(waiting, and_through_stock_commands) {
    for (const struct trap *trap = traps; trap < traps + RT_COUNT(traps); trap++)
        expect_truth(trap, (struct fake){.is_stock = true});
}

Test(waiting, no_tree_proves_no_absence) {
    struct fake fake = {.read_cost = 60};
    assert_fails(&fake, "- assertNotVisible: Declined", RT_FAILURE_SOFT, "gave no tree");
}

Test(waiting, each_rule_is_needed) {
    rt_rule_set tested = 0;
    for (const struct trap *trap = traps; trap < traps + RT_COUNT(traps); trap++) {
        struct fake fake = {.read_cost = 5, .options.rules_off = 1U << trap->rule};
        cr_expect_str_neq(run_trap(trap, fake), trap->truth, "%s", rt_rule_names[trap->rule]);
        tested |= 1U << trap->rule;
    }
    cr_assert_eq(tested, (1U << RT_RULE_COUNT) - 1);
}

Test(waiting, rules_are_named) {
    rt_rule_set set = 0;
    struct rt_error err;
    cr_assert(rt_rules_parse("hold, same-node", &set, &err));
    cr_assert_eq(set, 1U << RT_RULE_HOLD | 1U << RT_RULE_SAME_NODE);
    cr_assert_not(rt_rules_parse("haste", &set, &err));
    assert_has(err.hint, "barrier");
}

static rt_ms between(const struct fake *fake, int action, int later) {
    return fake->action_times[later] - fake->action_times[action];
}

Test(waiting, a_new_target_costs_what_the_app_costs) {
    struct fake fake = {{START_PAGE, {1, 150, "2,Title,0|3,Next,300,b"}}, .read_cost = 5};
    assert_passes(&fake, START "- assertVisible: Title\n- tapOn: Next");
    cr_assert_leq(between(&fake, 1, 2), 230);
}

Test(waiting, a_target_that_eases_to_a_stop_needs_one_more_frame) {
    struct fake fake = {
        {START_PAGE, {1, 0, "2,Next,400,b"}, {1, 16, "2,Next,305,b"}, {1, 32, "2,Next,300,b"}}};
    assert_passes(&fake, START "- tapOn: Next");
    cr_assert_eq(between(&fake, 1, 2), 56);
}

Test(waiting, an_old_target_costs_one_window_and_one_read) {
    struct fake fake = {
        {{0, 0, "1,Start,100,b|2,Next,300,b"}, {1, 20, "1,Started,100,b|2,Next,300,b"}},
        .read_cost = 60};
    assert_passes(&fake, START "- assertVisible: Next\n- tapOn: Next");
    cr_assert_eq(between(&fake, 1, 2), 560);
    cr_assert_gt(fake.outcome.profile.rules[RT_RULE_WINDOW], 400);
    cr_assert_eq(fake.outcome.profile.host, 0);
}

Test(waiting, a_stepper_and_a_typed_field_show_their_effect) {
    struct fake fake = {{{0, 0, "1,More,100,b|2,Items: 9,300|3,Name,500,e"},
                         {1, 20, "1,More,100,b|2,Items: 10,300|3,Name,500,e"},
                         {2, 20, "1,More,100,b|2,Items: 11,300|3,Name,500,e"},
                         {3, 20, "1,More,100,b|2,Items: 11,300|3,Name,500,ef"}},
                        .read_cost = 60};
    assert_passes(&fake, "- tapOn: More\n- tapOn: More\n- tapOn: Name\n- inputText: a\n- back");
    cr_assert_eq(between(&fake, 1, 5), 3 * 560 + 60);
}

Test(waiting, endless_motion_beside_a_target_does_not_delay_it) {
    struct fake fake = {{START_PAGE, {1, 0, "2,Go,0,b|3,Clock,100,t|4,Ad,300,m|5,,200,p"}},
                        .read_cost = 5};
    assert_passes(&fake, START "- tapOn: Go\n- back\n- back");
    cr_assert_leq(between(&fake, 1, 2), 70);
    cr_assert_leq(between(&fake, 3, 4), 1600);
}

Test(waiting, a_state_that_lasts_700_ms_is_seen) {
    for (rt_ms start = 0; start <= 1300; start += 37) {
        struct fake fake = {{{0, 0, "1,Start,100,b|2,Draft,300"},
                             {1, start, "1,Start,100,b|2,Sent,300|3,,500,p"},
                             {1, start + 700, "1,Start,100,b|2,Draft,300"}},
                            .read_cost = 60};
        assert_passes(&fake, START "- assertVisible: Sent");
    }
}

Test(waiting, a_page_that_comes_back_after_an_empty_tree_is_not_new) {
    struct fake fake = {
        {START_PAGE, {1, 50, ""}, {1, 200, "1,Start,100,b"}, {1, 1200, "2,Start,100,b"}},
        .read_cost = 5};
    assert_passes(&fake, START START);
    cr_assert_str_eq(fake_log(&fake), STARTED "tap Start#2; ");
}

Test(waiting, a_target_that_stays_covered_is_touched_with_a_warning) {
    struct fake fake = {{{0, 0, "1,Pay,300,b|2,Scrim,0,bw"}}, .read_cost = 5};
    assert_passes(&fake, "- tapOn: Pay");
    cr_assert_str_eq(fake_log(&fake), "tap Scrim#2; ");
    assert_has(fake.events.data, "\"Pay\" was covered by View \"Scrim\" after 2.1s");
}

Test(waiting, one_slow_read_is_enough_for_a_step) {
    struct fake fake = {
        {{0, 0, "1,Next,100,b|2,One,300"}, {1, 900, "3,Next,100,b|4,Two,300"}, {2, 0, "5,Done,0"}},
        .is_stock = true};
    assert_passes(&fake,
                  "- tapOn: Next\n- assertVisible: Two\n- tapOn: Next\n- assertVisible: Done");
    cr_assert_str_eq(fake_log(&fake), "tap Next#1; tap Next#3; ");
    cr_assert_eq(fake.outcome.profile.read_count, 3);
}

Test(waiting, budgets) {
    static const struct {
        const char *flow;
        rt_ms duration;
    } cases[] = {
        {"- assertVisible: {text: None, optional: true}", 17000},
        {"- tapOn: {text: None, optional: true}", 7000},
        {"- tapOn: {text: None, optional: true}\n- tapOn: {text: None, optional: true}", 7000},
        {"- runFlow: {when: {visible: None}, commands: [back]}", 7000},
        {"appId: a\nabsenceTimeout: 900\n---\n- tapOn: {text: None, optional: true}", 900},
        {"appId: a\nabsenceTimeout: 900\n---\n- tapOn: {text: No, optional: true, timeout: 1_200}",
         1200},
        {"- assertNotVisible: None", 500},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        struct fake fake = {.cues = {START_PAGE}};
        assert_passes(&fake, cases[i].flow);
        cr_expect(fake.outcome.duration >= cases[i].duration &&
                      fake.outcome.duration < cases[i].duration + 20,
                  "%s took %d", cases[i].flow, (int)fake.outcome.duration);
    }
}

Test(waiting, a_short_absence_budget_still_gives_the_action_its_window) {
    struct fake fake = {{START_PAGE, {1, 1200, "2,Later,300,b"}},
                        .options.has_absence_timeout = true};
    assert_passes(&fake, START "- tapOn: {text: Later, optional: true}");
    assert_has(fake_log(&fake), "tap Later");
}

Test(waiting, maestro_pace_keeps_the_pauses) {
    struct fake fake = {.cues = {START_PAGE, {1, 0, "2,Next,300,b"}}};
    assert_passes(&fake, "appId: a\npace: maestro\n---\n" START "- tapOn: Next");
    cr_assert_geq(between(&fake, 1, 2), 1300);
}

Test(waiting, a_failure_tells_its_story) {
    struct fake fake = {{START_PAGE, {1, 100, "2,,0,p"}, {1, 2000, "3,Sign On,300,b"}},
                        .options.lookup_timeout = 3000};
    assert_fails(&fake, START "- tapOn: Sign in", RT_FAILURE_SOFT,
                 "\"Sign in\" was not found within 3.0s");
    cr_assert_eq(fake.outcome.fault.error.code, RT_FAILED);
    cr_assert_eq(fake.outcome.fault.span.line, 4);
    cr_assert_gt(fake.outcome.screenshot.size, 0);
    assert_has(fake.outcome.fault.story, "0.1s  no match, and the tree is empty\n2.0s  no match\n");
    assert_has(fake.outcome.fault.story, "nearest: View \"Sign On\"");
}

Test(waiting, a_live_verb_remembers_the_last_action) {
    struct rt_buf memory = {0};
    struct fake fake = {{START_PAGE, {1, 1300, "2,Start,100,b"}}, .options.memory = &memory};
    assert_passes(&fake, START);
    cr_assert_lt(fake.outcome.duration, 100);
    assert_passes(&fake, START);
    cr_assert_str_eq(fake_log(&fake), "tap Start#2; ");
    for (size_t size = memory.size; size--;) {
        rt_buf_resize(&memory, RT_MIN(size, memory.size));
        assert_passes(&fake, "- assertVisible: Start");
    }
    rt_buf_free(&memory);
}

Test(waiting, a_live_verb_refuses_to_guess) {
    struct rt_buf memory = {0};
    struct fake fake = {{{0, 0, "1,Buy,100,b|2,Buy,300,b"}},
                        .options = {.memory = &memory, .refuse_several = true}};
    assert_fails(&fake, "- tapOn: Buy", RT_FAILURE_SOFT, "2 elements match");
    cr_assert_eq(fake.outcome.fault.error.code, RT_AMBIGUOUS);
    rt_buf_free(&memory);
}

Test(scrolling, every_row_is_reached_whole_and_by_few_drags) {
    for (int row = 1; row <= 70; row += 3) {
        struct fake fake = {.rows = 70, .read_cost = 60};
        const char *flow = "- scrollUntilVisible: {element: Row %d}\n- tapOn: Row %d";
        assert_passes(&fake, rt_arena_printf(test_arena(), flow, row, row));
        assert_has(fake_log(&fake), rt_arena_printf(test_arena(), "tap Row %d#", row));
        assert_lacks(fake_log(&fake), "swipe");
        cr_assert_leq(row * 100, fake.scrolled + 2000);
        cr_assert_leq(fake.actions, 5);
        cr_assert_leq(between(&fake, 0, fake.actions), 200 * fake.actions + 600);
    }
}

Test(scrolling, goes_back_for_rows_that_flew_past) {
    struct fake fake = {.rows = 200, .slip = 5000};
    assert_passes(&fake, "- scrollUntilVisible: {element: Row 22}");
    assert_passes(&fake, "- scrollUntilVisible: {element: Row 120}");
}

Test(scrolling, centres_an_element) {
    struct fake fake = {.rows = 70};
    assert_passes(&fake, "- scrollUntilVisible: {element: Row 18, centerElement: true}");
    cr_assert_lt(1750 - fake.scrolled, 1400);
}

Test(scrolling, stops_at_the_end_of_the_list) {
    for (int stock = 0; stock < 2; stock++) {
        struct fake fake = {.rows = 30, .is_stock = stock};
        assert_fails(&fake, "- scrollUntilVisible: {element: Row 31, timeout: 60000}",
                     RT_FAILURE_SOFT, "before the list ended");
        cr_assert_leq(fake.actions, 5);
    }
}

Test(scrolling, waits_for_a_page_that_is_slow_to_come) {
    struct fake fake = {.cues = {{0, 0, "1,Loading,100"}, {0, 12000, "2,Offer,300"}}};
    assert_passes(&fake, "- scrollUntilVisible: {element: Offer}");
    cr_assert_leq(fake.actions, 3);
}
