/* The instruction set. This one list yields the enum, the verifier's operand checks, the listing
 * and the table in docs/bytecode.md.
 *
 * The machine has a stack of frames (step, handler, failure, scope, counter, call) and these
 * registers:
 *
 *   flag       the outcome of the last WAIT, TEST_*, SIGHT or SCROLL_ON
 *   deadline   when the present lookup gives up
 *   selector   what is looked for, expanded
 *   element    the node that was found; valid after REQUIRE
 *   point      where the next gesture lands or ends
 *   start      where a swipe or drag starts
 *   crop       the part of the screen that a screenshot keeps; BEGIN resets it to all
 *   result     the exit code and output of the last SHELL
 *
 * The verifier proves that each op finds the frames it pops and the registers it reads, and that
 * no register is used across BEGIN, END, CALL or a handler's entry. Waiting always comes before an
 * action, never after it, so each wait knows what it is waiting for. */
#ifndef RT_BYTECODE_OPS_H
#define RT_BYTECODE_OPS_H

#include <stddef.h>

#include "base/random.h"

/* Operands are written one letter each. An upper-case letter also allows RT_NONE.
 *
 *   t  template: a string whose `${}` the VM expands when the op runs
 *   l  literal string, never expanded
 *   n  number, at least 0         i  any number             b  0 or 1
 *   s  selector                   m  map                    f  source file
 *   a  address in this procedure  p  a later procedure      e  step
 *   c  enum rt_catch              u  enum rt_budget         w  enum rt_need
 *   q  enum rt_quiet              d  enum rt_direction      r  enum rt_random_kind
 *   g  enum rt_setting            v  enum rt_switch
 *
 * The doc calls them A, B and C. Failures are soft where it says so, and otherwise hard. */
#define RT_OPS(X) \
    X(BEGIN, begin, "e", "Push a step frame: step A starts.") \
    X(END, end, "", "Pop the step: it completed, unless it was marked skipped or warned.") \
    X(SKIP, skip, "", "Mark the innermost step as skipped.") \
    X(JUMP, jump, "a", "Go to A.") \
    X(JUMP_IF, jump_if, "a", "Go to A if the flag is set.") \
    X(JUMP_UNLESS, jump_unless, "a", "Go to A if the flag is clear.") \
    X(CALL, call, "p", "Push a call frame and go to procedure A.") \
    X(RETURN, return, "", "Pop the call frame and go back; in procedure 0, the flow has passed.") \
    X(TRY, try, "ca", \
      "Push a handler. A failure of class A pops every frame down to and including it (steps " \
      "fail, scopes close), pushes a failure frame and goes to B.") \
    X(END_TRY, end_try, "", "Pop the handler.") \
    X(WARN, warn, "", "Pop the failure, and mark the innermost step as warned with it.") \
    X(RETHROW, rethrow, "", "Pop the failure and raise it again.") \
    X(MERGE, merge, "", \
      "Pop the failure. It replaces the failure under it only if that one is soft and it is not.") \
    X(FAIL, fail, "l", "Fail with message A.") \
    X(OPEN_SCOPE, open_scope, "", "Push a scope, which inherits every variable.") \
    X(CLOSE_SCOPE, close_scope, "", "Pop the scope; the variables are as they were before it.") \
    X(BIND, bind, "m", "Expand every value of A, and only then set them as variables.") \
    X(TIMES, times, "T", \
      "Push a counter of A passes, read as a float and truncated; unbounded if A is absent or " \
      "not a number.") \
    X(ATTEMPTS, attempts, "T", \
      "Push a counter of 1 + A passes, and at most 4. A is 1 if absent or not an integer.") \
    X(NEXT, next, "a", "Take a pass from the counter on top, or go to A if none is left.") \
    X(RETRY, retry, "a", \
      "Pop the failure. Take a pass from the counter under it and go to A, or raise the failure " \
      "again if none is left.") \
    X(END_LOOP, end_loop, "", \
      "Pop the counter. If no pass was taken, mark the innermost step as skipped.") \
    X(TEST_TRUE, test_true, "t", "Set the flag if the text A is true, by Maestro's rule.") \
    X(TEST_PLATFORM, test_platform, "l", "Set the flag if A is `android`.") \
    X(TEST_CHANGED, test_changed, "", \
      "Wait for the last gesture's effect; set the flag if the screen has changed since just " \
      "before it.") \
    X(ASSERT_TRUE, assert_true, "t", "Fail softly unless the text A is true.") \
    X(DEADLINE, deadline, "uT", \
      "Set the deadline from budget A, or from B milliseconds (`_` is ignored; a bad number is " \
      "a soft failure).") \
    X(RESOLVE, resolve, "s", "Expand selector A into the selector register.") \
    X(WAIT, wait, "w", \
      "Look until the selector meets need A, at least once; clear the flag if the deadline " \
      "passes first.") \
    X(REQUIRE, require, "", \
      "Fail softly, telling what the lookup saw, unless the flag is set. What WAIT found " \
      "becomes the element.") \
    X(SIGHT, sight, "dnb", \
      "Look at the screen once it rests. Set the flag if B percent of the selector's node " \
      "shows and, with C, it has come near the middle while scrolling towards A.") \
    X(SCROLL_ON, scroll_on, "dT", \
      "Swipe from the middle to show what lies towards A, at speed B (0 to 100, default 40), " \
      "and set the flag. Clear it instead if the deadline has passed or the list has ended.") \
    X(SETTLE, settle, "q", "Wait until the screen is quiet enough for A. Never fails.") \
    X(LIMIT_SETTLE, limit_settle, "n", \
      "Wait at most A ms for rest after the gestures of this step.") \
    X(WAIT_STILL, wait_still, "T", \
      "Compare pixels until they rest, for at most A ms (default 15000). Timing out passes.") \
    X(BARRIER, barrier, "", \
      "Wait out the reaction window and rest, catch up with the log, and end any recording.") \
    X(AIM, aim, "T", \
      "Set the point to the element's centre, or to A (`x,y` or `x%,y%`) within it. Outside " \
      "is a soft failure.") \
    X(AIM_SCREEN, aim_screen, "t", \
      "Set the point to A on the screen. A percentage outside 0 to 100 is a soft failure.") \
    X(AIM_EDGE, aim_edge, "d", "Move the point towards A, until 10% of the screen is left.") \
    X(MARK, mark, "", "Copy the point to the start.") \
    X(TAP, tap, "nn", "Tap the point A times, B ms from start to start.") \
    X(LONG_PRESS, long_press, "n", "Hold the point for A ms.") \
    X(SWIPE, swipe, "n", "Swipe from the start to the point in A ms.") \
    X(DRAG, drag, "nn", "Hold the start for A ms, move to the point in B ms, rest and lift.") \
    X(PINCH, pinch, "nn", \
      "Move two fingers about the point in B ms, until they are A percent as far apart.") \
    X(TYPE, type, "t", "Type A at the cursor and read it back.") \
    X(TYPE_RANDOM, type_random, "rn", "Type made-up data of kind A; text and digits are B long.") \
    X(ERASE, erase, "n", "Press backspace A times.") \
    X(KEY, key, "n", "Press the key with Android code A.") \
    X(HIDE_KEYBOARD, hide_keyboard, "", "Close the keyboard if it is up; soft if it stays.") \
    X(COPY, copy, "", \
      "Put the element's text, else hint, else description on the flow's clipboard.") \
    X(SET_CLIPBOARD, set_clipboard, "t", "Put A on the flow's clipboard.") \
    X(PASTE, paste, "", "Type the flow's clipboard, if it is set.") \
    X(LAUNCH, launch, "tM", "Start app A with the typed extras B; soft if it is not installed.") \
    X(STOP, stop, "t", "Force-stop app A.") \
    X(KILL, kill, "t", "Kill app A's background processes.") \
    X(CLEAR, clear, "t", "Clear app A's data, if it is installed.") \
    X(PERMIT, permit, "tm", \
      "Grant (`allow`) or revoke the permissions B of app A, if it is installed; `all` first.") \
    X(OPEN_LINK, open_link, "tbb", "Open link A; B: in a browser; C: accept the dialogs.") \
    X(LOCATE, locate, "tt", "Mock the location: latitude A, longitude B.") \
    X(TRAVEL, travel, "lll", "Move from the mocked location to A, B at C metres a second.") \
    X(ORIENT, orient, "t", "Turn the display to orientation A; case and `_` are ignored.") \
    X(SWITCH, switch, "gv", "Turn setting A off, on or over.") \
    X(ASSERT_DARK, assert_dark, "b", "Fail softly unless dark mode is A.") \
    X(ADD_MEDIA, add_media, "l", "Add file A, relative to the program's folder, to the gallery.") \
    X(CROP, crop, "", "Set the crop to the element's bounds.") \
    X(SCREENSHOT, screenshot, "t", "Save the crop as A.png in the run's folder.") \
    X(ASSERT_SCREENSHOT, assert_screenshot, "tT", \
      "Fail softly unless B percent (default 95) of the crop is like image A, which is sought " \
      "beside this op's source first.") \
    X(START_RECORDING, start_recording, "t", "Start recording the screen to A.mp4.") \
    X(STOP_RECORDING, stop_recording, "", "End the recording, if there is one.") \
    X(EVALUATE, evaluate, "t", "Expand A and drop the result.") \
    X(SCRIPT, script, "f", "Run source A as JavaScript.") \
    X(SHELL, shell, "t", \
      "Run A in the device's shell, each `${}` as one word of text, and set the result.") \
    X(ASSERT_EXIT, assert_exit, "i", "Fail softly unless the result's exit code is A.") \
    X(ASSERT_OUTPUT, assert_output, "t", \
      "Fail softly unless pattern A matches the whole trimmed output, as `text` would.") \
    X(STORE_OUTPUT, store_output, "l", "Set variable A to the trimmed output.") \
    X(EXPECT_CRASH, expect_crash, "", \
      "From here to the next ASSERT_CRASH or BARRIER, hold a crash back instead of raising it.") \
    X(ASSERT_CRASH, assert_crash, "T", \
      "Wait until the deadline for a crash; soft if none comes. One whose report has no match " \
      "for pattern A is raised as a crash.") \
    X(ASK_ASSERT, ask_assert, "t", "Fail softly unless a model finds A true of the screen.") \
    X(ASK_DEFECTS, ask_defects, "", "Fail softly unless a model finds no defect on the screen.") \
    X(ASK_TEXT, ask_text, "tl", \
      "Set variable B to a model's answer to A about the screen; soft if there is no model.")

enum rt_op {
#define X(NAME, name, operands, doc) RT_OP_##NAME,
    RT_OPS(X)
#undef X
    RT_OP_COUNT
};

enum rt_catch {
    RT_CATCH_SOFT,
    RT_CATCH_ALL, /* soft, hard and crash; never a lost device or cancellation */
};

/* All but the last count from the end of the last interaction, as does a timeout in their place. */
enum rt_budget {
    RT_BUDGET_LOOKUP,  /* 17 s */
    RT_BUDGET_ABSENCE, /* 7 s, or `absenceTimeout`: a condition, or an optional step's target */
    RT_BUDGET_SCROLL,  /* 20 s from now, also in place of a negative timeout */
};

/* What the step that follows needs of the selector. */
enum rt_need {
    RT_NEED_VISIBLE,   /* a match that is newer than the last action's effect */
    RT_NEED_ABSENT,    /* no match, for long enough */
    RT_NEED_STABLE,    /* visible and no longer moving: it is read or photographed */
    RT_NEED_TOUCHABLE, /* stable, enabled and uncovered, or 2 s have passed */
    RT_NEED_UNCOVERED, /* touchable, but a cover gets 10 s to clear */
};

/* What a step without a target needs of the screen. */
enum rt_quiet {
    RT_QUIET_REST,     /* keys, swipes, points, screenshots */
    RT_QUIET_WINDOW,   /* the reaction window too: the step stops the app or looks behind it */
    RT_QUIET_FOCUS,    /* a focused field */
    RT_QUIET_KEYBOARD, /* a keyboard, or the window without one */
};

enum rt_direction {
    RT_UP,
    RT_DOWN,
    RT_LEFT,
    RT_RIGHT
};

enum rt_random_kind {
    RT_RANDOM_TEXT,
    RT_RANDOM_NUMBER,
    RT_RANDOM_EMAIL,
    RT_RANDOM_PERSON,
    RT_RANDOM_CITY,
    RT_RANDOM_COUNTRY,
    RT_RANDOM_COLOR,
};

enum rt_setting {
    RT_SETTING_AIRPLANE,
    RT_SETTING_DARK
};
enum rt_switch {
    RT_SWITCH_OFF,
    RT_SWITCH_ON,
    RT_SWITCH_TOGGLE
};

struct rt_op_info {
    const char *name, *operands, *doc;
};
extern const struct rt_op_info rt_ops[RT_OP_COUNT];

/* The names of the values of an enum operand, ending with NULL; NULL for other letters. */
const char *const *rt_operand_names(char letter);

#endif
