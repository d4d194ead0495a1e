#include "agent/goal/actions.h"

#include <ctype.h>

#include "agent/goal/turn.h"

const char *const rt_argument_names[RT_ARG_COUNT] = {
#define X(name, word) word,
    RT_ARGUMENTS(X)
#undef X
};

#define LINK \
    .pattern = "\\A[A-Za-z][A-Za-z0-9+.-]*:", .like = "https://example.com", .is_long = true

const struct rt_argument_rule rt_argument_rules[RT_ARG_COUNT] = {
    [RT_ARG_ELEMENT] = {RT_TAKES_ELEMENT},
    [RT_ARG_COORDINATES] = {RT_TAKES_POINT},
    [RT_ARG_PACKAGE] = {.pattern = RT_PACKAGE_PATTERN, .like = "com.example.shop"},
    [RT_ARG_ACTIVITY] = {.pattern = "\\A[A-Za-z0-9_.$]+\\z", .like = ".MainActivity"},
    [RT_ARG_URI] = {LINK},
    [RT_ARG_URL] = {LINK},
    [RT_ARG_EXTRAS] = {RT_TAKES_MAP},
    [RT_ARG_DIRECTION] = {RT_CHOICES("up", "down", "left", "right")},
    [RT_ARG_SETTING] = {.choices = rt_settings_pages},
    [RT_ARG_TEXT] = {.is_long = true},
    [RT_ARG_COMMAND] = {.is_long = true},
    [RT_ARG_CODE] = {RT_TAKES_KEY_CODE},
};

#define PLACE RT_ARG_PLACE
#define WANDERS RT_ACTION_WANDERS
#define ANYWHERE RT_ACTION_ANYWHERE

/* clang-format off */
const struct rt_agent_action rt_agent_actions[] = {
    {"tap", rt_do_tap, PLACE, 0, "Tap it."},
    {"longpress", rt_do_longpress, PLACE, 0, "Hold it for a second."},
    {"type", rt_do_type, RT_ARG(TEXT), PLACE, "Type at the cursor, after tapping the field if you name one."},
    {"clear", rt_do_clear, 0, PLACE, "Empty that field, or the focused one."},
    {"enter", rt_do_enter, 0, 0, "Press Enter."},
    {"back", rt_do_back, 0, 0, "Go back, or close the keyboard.", WANDERS | ANYWHERE},
    {"home", rt_do_home, 0, 0, "Go to the home screen.", WANDERS | RT_ACTION_LEAVES},
    {"scroll", rt_do_scroll, 0, RT_ARG(DIRECTION), "Show what lies that way (down).", WANDERS},
    {"swipe", rt_do_swipe, 0, RT_ARG(DIRECTION), "Move a finger that way (up).", WANDERS},
    {"keyevent", rt_do_keyevent, RT_ARG(CODE), 0, "Press the key with that Android key code."},
    {"wait", rt_do_wait, 0, 0, "Wait up to 2 s for the screen to change.", WANDERS | ANYWHERE},
    {"launch", rt_do_launch, 0, RT_ARG(PACKAGE) | RT_ARG(ACTIVITY) | RT_ARG(URI) | RT_ARG(EXTRAS),
     "Start an app, one of its activities, or a link in it.", ANYWHERE},
    {"switch_app", rt_do_launch, RT_ARG(PACKAGE), 0, "Bring an app to the front.", ANYWHERE},
    {"open_url", rt_do_open_url, RT_ARG(URL), 0, "Open a web page or a deep link.", ANYWHERE},
    {"open_settings", rt_do_open_settings, RT_ARG(SETTING), 0, "Open that page of Settings.", ANYWHERE,
     .app = "com.android.settings"},
    {"notifications", rt_do_notifications, 0, 0, "List the notifications.", ANYWHERE},
    {"clipboard_get", rt_do_clipboard_get, 0, 0, "Read the clipboard."},
    {"clipboard_set", rt_do_clipboard_set, RT_ARG(TEXT), 0, "Put text on the clipboard."},
    {"paste", rt_do_paste, 0, PLACE, "Paste into that field, or the focused one."},
    {"screenshot", rt_do_screenshot, 0, RT_ARG(FILENAME), "Save a picture of the screen."},
    {"shell", rt_do_shell, RT_ARG(COMMAND), 0, "Run a command on the device.", 0, RT_PERMIT_SHELL},
    {"pull_file", rt_do_pull_file, RT_ARG(PATH), 0, "Copy a file from the device.", 0, RT_PERMIT_FILES},
    {"push_file", rt_do_push_file, RT_ARG(SOURCE) | RT_ARG(DEST), 0, "Copy a file to the device.", 0, RT_PERMIT_FILES},
    {"uninstall", rt_do_uninstall, RT_ARG(PACKAGE), 0, "Remove an app.", 0, RT_PERMIT_UNINSTALL},

    {"find_and_tap", rt_do_find_and_tap, RT_ARG(QUERY), 0, "Scroll down to a label with that text, and tap it."},
    {"read_screen", rt_do_read_screen, 0, 0, "Scroll through the page, and return and copy all its text."},
    {"copy_visible_text", rt_do_copy_visible_text, 0, RT_ARG(QUERY), "Copy the labels, or those that hold the query."},
    {"wait_for_content", rt_do_wait_for_content, 0, 0, "Wait up to 15 s for new text, such as an answer."},
    {"submit_message", rt_do_submit_message, 0, 0, "Tap the Send button, and wait for new text."},
    {"compose_email", rt_do_compose_email, 0, RT_ARG(QUERY) | RT_ARG(TEXT),
     "Begin a mail to the address in query, with text as its body.", ANYWHERE},

    {"done", rt_do_done, 0, RT_ARG(EVIDENCE) | RT_ARG(REASON),
     "The goal is reached. As evidence, copy the one label on this screen that best proves it.", ANYWHERE},
    {"give_up", rt_do_give_up, 0, RT_ARG(REASON), "The goal cannot be reached.", ANYWHERE},
    {0},
};
/* clang-format on */

static bool is_spelling_of(const char *given, const char *name) {
    for (;; given++, name++) {
        given += strspn(given, "_- ");
        name += strspn(name, "_");
        if (tolower((unsigned char)*given) != *name)
            return false;
        if (!*name)
            return true;
    }
}

const struct rt_agent_action *rt_agent_action_named(const char *name) {
    for (const struct rt_agent_action *action = rt_agent_actions; action->name; action++)
        if (is_spelling_of(name, action->name))
            return action;
    return NULL;
}
