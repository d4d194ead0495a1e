/* A scripted device on a virtual clock, and a way to run a flow on it. */
#ifndef RT_TESTS_VM_FAKE_H
#define RT_TESTS_VM_FAKE_H

#include "base/text.h"
#include "tests/clock.h"
#include "tests/support.h"
#include "vm/vm.h"

/* From `delay` ms after the `after`-th gesture or control on, the screen shows `nodes`.
 *
 * Nodes are separated by `|`, and each is `identity,text,top,flags`; it is 100 high and as wide as
 * the 1000x2000 display. The flags:
 *
 *   b button       d disabled      w fills the display    p progress indicator
 *   e field        f has focus     s password             1 takes one character
 *   m moves down   t ticks         k keyboard window      o its window is opening
 *   l a list, whose rows follow    r such a row           x swallows touches while it coasts
 *
 * "!cause" in place of nodes is a crash, and "" is an empty tree. Before any cue there is none. */
struct cue {
    int after;
    rt_ms delay;
    const char *nodes;
};

enum {
    FAKE_CUES = 12,
    FAKE_IDENTITIES = 16
};

struct fake {
    struct cue cues[FAKE_CUES];
    rt_ms read_cost;
    bool is_stock; /* slow reads, and no identities */
    int rows;      /* in place of cues: a list of so many, "Row 1" and on */
    int slip;      /* how much further than the finger a drag takes that list */
    int fail_call; /* the call with this number loses the device */
    const char *shell_output;
    int shell_status;
    struct rt_run_options options;

    /* What happened: "tap Next; text ab; launch com.shop; ". A touch that did nothing
     * is "tap -". */
    struct rt_buf log;
    struct rt_buf events; /* every text of every event, a line each */
    char fields[FAKE_IDENTITIES][64];
    struct rt_outcome outcome;
    struct rt_control launch; /* only its flags stay valid */
    char command[256];
    int calls;

    struct rt_device device;
    struct test_clock clock;
    struct rt_sink sink;
    rt_ms action_times[64];
    int actions, crashes_taken, scrolled;
    bool dark;
};

/* Runs commands, or a whole flow if `yaml` has a `---`. Returns whether it passed. The results are
 * freed with the test. A fake can run again, and then goes on where it was. */
bool fake_run(struct fake *fake, const char *yaml);
const char *fake_log(const struct fake *fake);

#define assert_has(text, part) cr_assert(strstr(text, part), "no `%s` in:\n%s", part, text)
#define assert_lacks(text, part) cr_assert(!strstr(text, part), "`%s` in:\n%s", part, text)
#define assert_passes(fake, yaml) \
    cr_assert(fake_run(fake, yaml), "%s\n%s", (fake)->outcome.fault.error.message, \
              (fake)->outcome.fault.story)
#define assert_fails(fake, yaml, failure, part) \
    do { \
        cr_assert_not(fake_run(fake, yaml)); \
        assert_has((fake)->outcome.fault.error.message, part); \
        cr_assert_eq((fake)->outcome.fault.kind, failure); \
    } while (0)

#endif
