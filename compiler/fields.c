/* Every key of the language. */
#include "compiler/fields.h"

#include <ctype.h>

#include "base/random.h"
#include "base/text.h"
#include "bytecode/ops.h"
#include "screen/selector.h"

enum {
    REQUIRED = RT_FIELD_REQUIRED,
    EXPANDED = RT_FIELD_EXPANDED,
    REPRINTED = RT_FIELD_REPRINTED,
    LONE = RT_FIELD_LONE,
    ADDITION = RT_FIELD_ADDITION,
    UNUSED = RT_FIELD_UNUSED,
    NUMBER = RT_FIELD_NUMERIC | EXPANDED,
    ANY_SCALAR = RT_FIELD_STRICT | REPRINTED | EXPANDED,
};

static const struct rt_choice directions[] = {
    {"UP", RT_UP}, {"DOWN", RT_DOWN}, {"LEFT", RT_LEFT}, {"RIGHT", RT_RIGHT}, {0}};
static const struct rt_choice traits[] = {
    {"text", RT_TRAIT_TEXT}, {"long-text", RT_TRAIT_LONG_TEXT}, {"square", RT_TRAIT_SQUARE}, {0}};
static const struct rt_choice platforms[] = {{"Android"}, {"iOS"}, {"Web"}, {0}};
static const struct rt_choice switches[] = {
    {"enabled", RT_SWITCH_ON}, {"disabled", RT_SWITCH_OFF}, {0}};
static const struct rt_choice paces[] = {{"fast", false}, {"maestro", true}, {0}};
const struct rt_choice rt_orientations[] = {
    {"PORTRAIT"}, {"LANDSCAPE_LEFT"}, {"UPSIDE_DOWN"}, {"LANDSCAPE_RIGHT"}, {0}};

/* With Android's key codes. */
static const struct rt_choice keys[] = {
    {"Enter", 66},
    {"Backspace", 67},
    {"Back", 4},
    {"Home", 3},
    {"Lock", 276},
    {"Power", 26},
    {"Escape", 111},
    {"Tab", 61},
    {"Volume Up", 24},
    {"Volume Down", 25},
    {"Remote Dpad Up", 19},
    {"Remote Dpad Down", 20},
    {"Remote Dpad Left", 21},
    {"Remote Dpad Right", 22},
    {"Remote Dpad Center", 23},
    {"Remote Media Play Pause", 85},
    {"Remote Media Stop", 86},
    {"Remote Media Next", 87},
    {"Remote Media Previous", 88},
    {"Remote Media Rewind", 89},
    {"Remote Media Fast Forward", 90},
    {"Remote System Navigation Up", 280},
    {"Remote System Navigation Down", 281},
    {"Remote Button A", 96},
    {"Remote Button B", 97},
    {"Remote Menu", 82},
    {"TV Input", 178},
    {"TV Input HDMI 1", 243},
    {"TV Input HDMI 2", 244},
    {"TV Input HDMI 3", 245},
    {0},
};

/* clang-format off */
#define LABEL {"label", RT_TYPE_TEXT, EXPANDED, NULL, "What reports call the step."}
#define SETTLE {"waitToSettleTimeoutMs", RT_TYPE_INT, 0, NULL, \
    "The longest wait for the screen to rest afterwards, in ms; at most 30000."}
#define APP {"appId", RT_TYPE_TEXT, EXPANDED, NULL, "The app's package; by default the file's."}
#define APP_URL {"url", RT_TYPE_TEXT, EXPANDED, NULL, "Another name for `appId`."}
#define CROP {"cropOn", RT_TYPE_SELECTOR, 0, NULL, "Keep only this element's part of the screen."}
#define WHEN {"when", RT_TYPE_RECORD, 0, NULL, "Skip the step unless this holds.", \
    .shape = &rt_condition_shape}
#define ENV {"env", RT_TYPE_MAP, EXPANDED, NULL, "Variables that last for this step."}
#define FILE_OR {"file", RT_TYPE_FLOW, 0, NULL, "The flow to run, in place of `commands`."}
#define OR_COMMANDS {"commands", RT_TYPE_COMMANDS, 0, NULL, "What to run, in place of `file`."}

const struct rt_field rt_common_fields[] = {
    {"optional", RT_TYPE_BOOL, 0, "false", "Only warn if an element or assertion is missed."},
    LABEL,
    {0}};

const struct rt_field rt_model_fields[] = {
    {"optional", RT_TYPE_BOOL, 0, "true", "Only warn if the step fails."},
    LABEL,
    {0}};

const struct rt_field rt_match_fields[] = {
    {"id", RT_TYPE_TEXT, EXPANDED | REPRINTED, NULL,
     "A regex for the whole resource id, or for what follows its last `/`."},
    {"text", RT_TYPE_TEXT, EXPANDED | REPRINTED, NULL,
     "A regex for the whole text, hint or description, in any case; or exactly that text."},
    {"css", RT_TYPE_TEXT, EXPANDED | REPRINTED, NULL, "For web flows; never matches on Android."},
    {"ocr", RT_TYPE_TEXT, EXPANDED | REPRINTED | ADDITION, NULL,
     "Like `text`, for a phrase read from the pixels."},
    {"like", RT_TYPE_TEXT, EXPANDED | REPRINTED | ADDITION, NULL,
     "Plain text: the label that equals it, else the shortest that holds it, else a hint or id."},
    {"traits", RT_TYPE_TRAITS, 0, NULL, "Traits that all hold, with spaces between.", traits},
    {"enabled", RT_TYPE_BOOL, 0, NULL, "Whether it is enabled."},
    {"selected", RT_TYPE_BOOL, 0, NULL, "Whether it is selected."},
    {"checked", RT_TYPE_BOOL, 0, NULL, "Whether it is checked."},
    {"focused", RT_TYPE_BOOL, 0, NULL, "Whether it has the focus."},
    {"width", RT_TYPE_INT, 0, NULL, "Its width in pixels."},
    {"height", RT_TYPE_INT, 0, NULL, "Its height in pixels."},
    {"tolerance", RT_TYPE_INT, 0, "0", "How far `width` and `height` may be off."},
    {"below", RT_TYPE_SELECTOR, 0, NULL, "Its top edge is lower than that element's."},
    {"above", RT_TYPE_SELECTOR, 0, NULL, "Its top edge is higher than that element's."},
    {"leftOf", RT_TYPE_SELECTOR, 0, NULL, "Its left edge is further left than that element's."},
    {"rightOf", RT_TYPE_SELECTOR, 0, NULL, "Its left edge is further right than that element's."},
    {"containsChild", RT_TYPE_SELECTOR, 0, NULL, "That element is its direct child."},
    {"containsDescendants", RT_TYPE_SELECTORS, 0, NULL, "Each of those elements lies inside it."},
    {"childOf", RT_TYPE_SELECTOR, 0, NULL, "It is that element, or lies inside it."},
    {"index", RT_TYPE_TEXT, NUMBER | REPRINTED, NULL,
     "Which match, from 0, by top edge and then left edge; -1 is the last."},
    {0}};

const struct rt_field rt_touch_fields[] = {
    {"point", RT_TYPE_TEXT, EXPANDED | REPRINTED, NULL,
     "Where to touch, as `x,y` or `x%,y%`: within the element, or alone on the screen."},
    {"repeat", RT_TYPE_INT, 0, "1", "How many times `tapOn` taps."},
    {"delay", RT_TYPE_INT, 0, "100", "Milliseconds from one tap to the next."},
    {"retryTapIfNoChange", RT_TYPE_BOOL, 0, "false", "Tap once more if the screen stays the same."},
    {"waitUntilVisible", RT_TYPE_BOOL, 0, "false", "Give a covered element 10 s to come clear."},
    SETTLE,
    {"timeout", RT_TYPE_TEXT, NUMBER | REPRINTED | ADDITION, NULL,
     "How long to look for the element, in ms."},
    {"start", RT_TYPE_TEXT, UNUSED, NULL, "Does nothing."},
    {"end", RT_TYPE_TEXT, UNUSED, NULL, "Does nothing."},
    {0}};

const struct rt_shape rt_selector_shape = {{rt_match_fields, rt_touch_fields, rt_common_fields}};

static const struct rt_field condition_fields[] = {
    {"platform", RT_TYPE_CHOICE, 0, NULL, "The flow runs on this platform.", platforms},
    {"true", RT_TYPE_TEXT, EXPANDED, NULL,
     "This expands to anything but blank, `false`, `null`, `undefined` or zero."},
    {"visible", RT_TYPE_SELECTOR, 0, NULL, "This element appears."},
    {"notVisible", RT_TYPE_SELECTOR, 0, NULL, "This element is absent, or goes."},
    {"timeout", RT_TYPE_TEXT, NUMBER | ADDITION, NULL,
     "How long to wait for each, in ms; by default `absenceTimeout`."},
    {"optional", RT_TYPE_BOOL, UNUSED, NULL, "Does nothing."},
    {"label", RT_TYPE_TEXT, EXPANDED, NULL, "What reports call the condition."},
    {0}};

const struct rt_shape rt_condition_shape = {{condition_fields}};

static const struct rt_field header_fields[] = {
    {"appId", RT_TYPE_TEXT, EXPANDED, NULL, "The package that this file's commands act on."},
    {"url", RT_TYPE_TEXT, 0, NULL, "Makes it a web flow, which compiles but does not run."},
    {"name", RT_TYPE_TEXT, 0, NULL, "For reports and `flowsOrder`; by default the file's stem."},
    {"tags", RT_TYPE_TEXTS, 0, NULL, "For `--include-tags` and `--exclude-tags`."},
    {"properties", RT_TYPE_MAP, 0, NULL, "Copied to reports."},
    {"env", RT_TYPE_MAP, EXPANDED, NULL, "Variables. They beat `-e` and a caller's `env`."},
    {"secrets", RT_TYPE_TEXTS, ADDITION, NULL, "Variables whose values are never shown or stored."},
    {"allowCrash", RT_TYPE_BOOL, ADDITION, "false", "Only warn if the app crashes or hangs."},
    {"absenceTimeout", RT_TYPE_INT, ADDITION, "7000",
     "How long conditions and optional taps look for an element, in ms."},
    {"pace", RT_TYPE_CHOICE, ADDITION, "fast", "`maestro` keeps Maestro's pauses.", paces},
    {"androidWebViewHierarchy", RT_TYPE_ANY, 0, NULL, "`devtools` reads WebViews through their DOM."},
    {"jsEngine", RT_TYPE_ANY, 0, NULL, "`rhino` fails the flow; any other value does nothing."},
    {"onFlowStart", RT_TYPE_COMMANDS, 0, NULL, "Runs before the commands."},
    {"onFlowFailure", RT_TYPE_COMMANDS, ADDITION, NULL,
     "Runs after a failure, before `onFlowComplete`."},
    {"onFlowComplete", RT_TYPE_COMMANDS, 0, NULL, "Runs last, even after a failure."},
    {0}};

const struct rt_shape rt_header_shape = {{header_fields}, .is_lax = true};

static const struct rt_field order_fields[] = {
    {"flowsOrder", RT_TYPE_TEXTS, 0, NULL, "Names of flows that run first, in this order."},
    {"continueOnFailure", RT_TYPE_BOOL, 0, "true", "If false, a failure drops the rest of those."},
    {0}};

static const struct rt_shape order_shape = {{order_fields}, .is_lax = true};

static const struct rt_field workspace_fields[] = {
    {"flows", RT_TYPE_TEXTS, LONE, "*", "Globs that pick the flows; a leading `!` excludes."},
    {"includeTags", RT_TYPE_TEXTS, LONE, NULL, "Run only flows with one of these tags."},
    {"excludeTags", RT_TYPE_TEXTS, LONE, NULL, "Run no flow with one of these tags."},
    {"executionOrder", RT_TYPE_RECORD, 0, NULL, "`flowsOrder` and `continueOnFailure`.",
     .shape = &order_shape},
    {"testOutputDir", RT_TYPE_TEXT, 0, NULL, "Where a run's files go."},
    {"platform", RT_TYPE_ANY, UNUSED, NULL, "Does nothing."},
    {"baselineBranch", RT_TYPE_ANY, UNUSED, NULL, "Does nothing."},
    {"notifications", RT_TYPE_ANY, UNUSED, NULL, "Does nothing."},
    {"disableRetries", RT_TYPE_ANY, UNUSED, NULL, "Does nothing."},
    {0}};

const struct rt_shape rt_workspace_shape = {{workspace_fields}, .is_lax = true};

const struct rt_field rt_long_press_fields[] = {
    {"duration", RT_TYPE_INT, ADDITION, "3000", "How long to hold, in ms."},
    {0}};

const struct rt_field rt_swipe_fields[] = {
    {"from", RT_TYPE_SELECTOR, 0, NULL, "With `direction`: start on this element."},
    {"direction", RT_TYPE_CHOICE, 0, NULL, "Which way the finger moves.", directions},
    {"start", RT_TYPE_TEXT, 0, NULL, "In place of `direction`: `x,y` or `x%,y%`."},
    {"end", RT_TYPE_TEXT, 0, NULL, "Where it ends, in the same unit."},
    {"duration", RT_TYPE_INT, 0, "400", "In ms."},
    SETTLE,
    {0}};

const struct rt_field rt_scroll_until_fields[] = {
    {"element", RT_TYPE_SELECTOR, REQUIRED, NULL, "What to look for."},
    {"direction", RT_TYPE_CHOICE, 0, "DOWN", "Where it lies; the finger moves the other way.",
     directions},
    {"timeout", RT_TYPE_TEXT, NUMBER, "20000", "In ms."},
    {"speed", RT_TYPE_TEXT, NUMBER, "40", "From 0 to 100."},
    {"visibilityPercentage", RT_TYPE_INT, 0, "100", "How much of the element must show."},
    {"centerElement", RT_TYPE_BOOL, 0, "false", "Go on until it is near the middle."},
    SETTLE,
    {0}};

const struct rt_field rt_drag_fields[] = {
    {"from", RT_TYPE_SELECTOR, REQUIRED, NULL, "The element or `point` to pick up."},
    {"to", RT_TYPE_SELECTOR, REQUIRED, NULL, "The element or `point` to drop it on."},
    {"hold", RT_TYPE_INT, 0, "600", "How long to press before moving, in ms."},
    {"duration", RT_TYPE_INT, 0, "600", "How long the move takes, in ms."},
    {0}};

const struct rt_field rt_pinch_fields[] = {
    {"element", RT_TYPE_SELECTOR, 0, NULL, "The element or `point`; by default the screen's middle."},
    {"scale", RT_TYPE_FLOAT, REQUIRED, NULL, "2 zooms in to twice the size, and 0.5 out to half."},
    {"duration", RT_TYPE_INT, 0, "400", "In ms."},
    {0}};

const struct rt_field rt_input_fields[] = {
    {"text", RT_TYPE_TEXT, ANY_SCALAR, "", "What to type."},
    {0}};

const struct rt_field rt_random_fields[] = {
    {"length", RT_TYPE_INT, 0, "8", "How many characters."},
    {0}};

const struct rt_field rt_erase_fields[] = {
    {"charactersToErase", RT_TYPE_INT, 0, "50", "How many times to press backspace."},
    {0}};

const struct rt_field rt_clipboard_fields[] = {
    {"text", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "What `pasteText` will type."},
    {0}};

const struct rt_field rt_key_fields[] = {
    {"key", RT_TYPE_CHOICE, REQUIRED | RT_FIELD_CODED, NULL,
     "The key's name, or in retap only its Android key code.", keys},
    {0}};

const struct rt_field rt_wait_fields[] = {
    {"visible", RT_TYPE_SELECTOR, 0, NULL, "Wait for this element to appear."},
    {"notVisible", RT_TYPE_SELECTOR, 0, NULL, "Then for this one to go."},
    {"timeout", RT_TYPE_TEXT, NUMBER, "17000", "For both together, in ms."},
    {0}};

const struct rt_field rt_assert_true_fields[] = {
    {"condition", RT_TYPE_TEXT, ANY_SCALAR, "", "An expression in `${}`."},
    {0}};

const struct rt_field rt_animation_fields[] = {
    {"timeout", RT_TYPE_TEXT, NUMBER, "15000", "When to go on anyway, in ms."},
    {0}};

const struct rt_field rt_assert_screenshot_fields[] = {
    {"path", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "The reference image."},
    {"thresholdPercentage", RT_TYPE_TEXT, NUMBER, "95", "How many pixels must agree."},
    CROP,
    {0}};

const struct rt_field rt_assert_crash_fields[] = {
    {"matching", RT_TYPE_TEXT, EXPANDED, NULL, "A regex that the crash report must contain."},
    {"timeout", RT_TYPE_TEXT, NUMBER, "17000", "How long to wait for the crash, in ms."},
    {0}};

const struct rt_field rt_assert_ai_fields[] = {
    {"assertion", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "What must be true, in plain words."},
    {0}};

const struct rt_field rt_extract_fields[] = {
    {"query", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "What to read, in plain words."},
    {"outputVariable", RT_TYPE_TEXT, 0, "aiOutput", "The variable that gets the answer."},
    {0}};

const struct rt_field rt_launch_fields[] = {
    APP,
    APP_URL,
    {"clearState", RT_TYPE_BOOL, 0, "false", "Clear its data first."},
    {"clearKeychain", RT_TYPE_BOOL, UNUSED, NULL, "For iOS; does nothing."},
    {"stopApp", RT_TYPE_BOOL, 0, "true", "Stop it first."},
    {"permissions", RT_TYPE_MAP, EXPANDED, NULL,
     "As for `setPermissions`. Without this key, all are granted."},
    {"arguments", RT_TYPE_ARGUMENTS, EXPANDED, NULL, "Intent extras, typed as they are written."},
    {0}};

const struct rt_field rt_app_fields[] = {APP, {0}};

const struct rt_field rt_permission_fields[] = {
    APP,
    APP_URL,
    {"permissions", RT_TYPE_MAP, REQUIRED | EXPANDED, NULL,
     "`allow`, `deny` or `unset` for `all`, a short name such as `camera`, or a full name."},
    {0}};

const struct rt_field rt_link_fields[] = {
    {"link", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "The address."},
    {"browser", RT_TYPE_BOOL, 0, "false", "Open it in Chrome, or else Firefox."},
    {"autoVerify", RT_TYPE_BOOL, 0, "false", "Accept the chooser once, and pass Chrome's welcome."},
    {0}};

const struct rt_field rt_location_fields[] = {
    {"latitude", RT_TYPE_TEXT, REQUIRED | NUMBER, NULL, "In degrees."},
    {"longitude", RT_TYPE_TEXT, REQUIRED | NUMBER, NULL, "In degrees."},
    {0}};

const struct rt_field rt_travel_fields[] = {
    {"points", RT_TYPE_TEXTS, REQUIRED, NULL, "The route, each as `latitude,longitude`."},
    {"speed", RT_TYPE_FLOAT, 0, "4", "In metres a second."},
    {0}};

const struct rt_field rt_orientation_fields[] = {
    {"orientation", RT_TYPE_CHOICE, REQUIRED | EXPANDED, NULL, "How to turn it.", rt_orientations},
    {0}};

const struct rt_field rt_switch_fields[] = {
    {"value", RT_TYPE_CHOICE, REQUIRED, NULL, "The new state.", switches},
    {0}};

const struct rt_field rt_media_fields[] = {
    {"files", RT_TYPE_MEDIA, REQUIRED, NULL, "PNG, JPEG, GIF or MP4 files."},
    {0}};

const struct rt_field rt_screenshot_fields[] = {
    {"path", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "Its name in the run's folder, less `.png`."},
    CROP,
    {0}};

const struct rt_field rt_recording_fields[] = {
    {"path", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "Its name in the run's folder, less `.mp4`."},
    {0}};

const struct rt_field rt_shell_fields[] = {
    {"run", RT_TYPE_TEXT, REQUIRED | EXPANDED, NULL, "The command. Each `${}` is one word of text."},
    {"exitCode", RT_TYPE_INT, 0, "0", "The exit code that it must give."},
    {"stdout", RT_TYPE_TEXT, EXPANDED, NULL, "A regex for the whole of its trimmed output."},
    {"outputVariable", RT_TYPE_TEXT, 0, NULL, "The variable that gets that output."},
    {0}};

const struct rt_field rt_run_flow_fields[] = {WHEN, FILE_OR, ENV, OR_COMMANDS, {0}};

const struct rt_field rt_repeat_fields[] = {
    {"times", RT_TYPE_TEXT, NUMBER, NULL, "The most passes."},
    {"while", RT_TYPE_RECORD, 0, NULL, "Tested before each pass.", .shape = &rt_condition_shape},
    {"commands", RT_TYPE_COMMANDS, REQUIRED, NULL, "What to repeat."},
    {0}};

const struct rt_field rt_retry_fields[] = {
    {"maxRetries", RT_TYPE_TEXT, NUMBER, "1", "How many more runs a failure earns; at most 3."},
    FILE_OR,
    ENV,
    OR_COMMANDS,
    {0}};

const struct rt_field rt_run_script_fields[] = {
    WHEN,
    {"file", RT_TYPE_SCRIPT, REQUIRED, NULL, "The JavaScript file."},
    ENV,
    {0}};

const struct rt_field rt_eval_fields[] = {
    {"script", RT_TYPE_TEXT, ANY_SCALAR, "", "JavaScript in `${}`."},
    {0}};
/* clang-format on */

const struct rt_field *rt_shape_field(const struct rt_shape *shape, const char *name) {
    RT_FOR_FIELDS(field, shape) {
        if (*field->name == *name && strcmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

static bool same_choice(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

const struct rt_choice *rt_choice_named(const struct rt_choice *choices, const char *name) {
    for (; choices->name; choices++)
        if (same_choice(choices->name, name))
            return choices;
    return NULL;
}
