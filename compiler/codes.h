/* Every diagnostic's stable code, with the line that docs/check.md gives it. */
#ifndef RT_COMPILER_CODES_H
#define RT_COMPILER_CODES_H

#include "compiler/diagnostic.h"

#define RT_PROBLEMS(X) \
    X(UNREADABLE, "unreadable", ERROR, "The file cannot be opened, is too large or is not text.") \
    X(BAD_BYTECODE, "bad-bytecode", ERROR, "A bytecode file is damaged or from a later release.") \
    X(SYNTAX, "syntax", ERROR, "The file is not YAML.") \
    X(TAB, "tab", ERROR, "A line is indented with a tab.") \
    X(NO_SEPARATOR, "missing-separator", ERROR, "No `---` lies between header and commands.") \
    X(NO_HEADER, "missing-header", ERROR, "The header, or its `appId`, is missing.") \
    X(NO_COMMANDS, "missing-commands", ERROR, "No list of commands follows the header.") \
    X(UNKNOWN_COMMAND, "unknown-command", ERROR, "There is no such command.") \
    X(UNKNOWN_KEY, "unknown-key", ERROR, "The command, selector or condition has no such key.") \
    X(MISSING_KEY, "missing-key", ERROR, "A key or value that the command needs is missing.") \
    X(CONFLICT, "conflicting-keys", ERROR, "Two keys cannot be used together.") \
    X(BAD_VALUE, "bad-value", ERROR, "A value has the wrong type, or is out of range.") \
    X(MISSING_FILE, "missing-file", ERROR, "A subflow, script or media file does not exist.") \
    X(BAD_SUBFLOW, "bad-subflow", ERROR, "JSON only: a file that this one calls has errors.") \
    X(CYCLE, "cycle", ERROR, "A flow calls itself, directly or through others.") \
    X(LIMIT, "limit", ERROR, "Nesting, aliases or calls go past a limit.") \
    X(WORKSPACE, "workspace", ERROR, "Globs, tags or `flowsOrder` leave nothing sound to run.") \
    X(COERCED, "coerced-scalar", WARNING, \
      "An unquoted value turns into other text: `Yes` into `true`, `0123` into `83`.") \
    X(SMART_QUOTES, "smart-quotes", WARNING, \
      "Curly quotes around a value are part of the text, not quoting.") \
    X(NO_BREAK_SPACE, "no-break-space", WARNING, \
      "A no-break space after a key's colon makes one text of the key and its value.") \
    X(CUT_BY_COMMENT, "cut-by-comment", WARNING, "A ` #` cuts an unquoted text short.") \
    X(DUPLICATE_KEY, "duplicate-key", WARNING, "A key is repeated, so its first value is lost.") \
    X(IGNORED_KEY, "ignored-key", WARNING, "A key is accepted but does nothing where it is.") \
    X(IGNORED_DOCUMENT, "ignored-document", WARNING, "Commands after another `---` never run.") \
    X(UNKNOWN_ALIAS, "unknown-alias", WARNING, "`*name` has no anchor, so it is the text `name`.") \
    X(CONSTANT_CONDITION, "constant-condition", WARNING, \
      "A condition is judged as text, so `a == b` outside `${}` is always true.") \
    X(DEAD_SCRIPT, "dead-script", WARNING, "`evalScript` has no `${}`, so nothing runs.") \
    X(UNEXPANDED, "unexpanded", WARNING, "A `${` is left as text, or is cut in the wrong place.") \
    X(SCRIPT_SYNTAX, "script-syntax", WARNING, "JavaScript does not parse.") \
    X(UNSET_VARIABLE, "unset-variable", WARNING, \
      "Nothing sets a variable, so it becomes the word `undefined`.") \
    X(ENV_ORDER, "env-order", WARNING, \
      "An `env` entry reads its sibling, or a subflow's `env` overrides its caller's.") \
    X(REGEX, "regex-mismatch", WARNING, "A pattern cannot match what it spells.") \
    X(EMPTY_SELECTOR, "empty-selector", WARNING, "A selector matches nearly any element.") \
    X(POSITION, "position-only", WARNING, \
      "A tap's selector has only a position, which does not pick the nearest element.") \
    X(NOT_A_NUMBER, "not-a-number", WARNING, "A timeout, index, point or the like is no number.") \
    X(UNBOUNDED, "unbounded-repeat", WARNING, "A `repeat` has no limit.") \
    X(RETRY_CAP, "retry-cap", WARNING, "`maxRetries` is above 3, where it stops, or below 0.") \
    X(PASSWORD, "clear-password", WARNING, "A password is written in the flow.") \
    X(COORDINATES, "coordinates", WARNING, "A tap by coordinates depends on one screen's layout.") \
    X(NO_ASSERTION, "no-assertion", WARNING, "A flow launches an app, acts and checks nothing.") \
    X(CANNOT_FAIL, "cannot-fail", WARNING, "An AI assertion is optional unless told otherwise.") \
    X(SLOW_OPTIONAL, "slow-optional", WARNING, \
      "An optional assertion guards nothing, and costs 17 s when its element is absent.") \
    X(PERMISSIONS, "permissions", WARNING, \
      "A permission is misspelt, or denying one cancels the grant of all the others.") \
    X(CLIPBOARD, "empty-clipboard", WARNING, \
      "`pasteText` has nothing to paste: it never reads the device's clipboard.") \
    X(WILL_FAIL, "will-fail", WARNING, "A step or setting compiles, but always fails on Android.") \
    X(UNKNOWN_FLOW, "unknown-flow", WARNING, "`flowsOrder` names no flow, and ends there.") \
    X(UNKNOWN_CODE, "unknown-code", WARNING, "A `# retap: ignore` comment names no warning.") \
    X(DIFFERS, "differs", NOTE, "With `--migrate`: the line behaves otherwise than in Maestro.") \
    X(ADDITION, "addition", NOTE, "With `--migrate`: Maestro does not have this command or key.")

enum rt_problem {
#define X(NAME, code, severity, doc) RT_PROBLEM_##NAME,
    RT_PROBLEMS(X)
#undef X
    RT_PROBLEM_COUNT
};

struct rt_problem_info {
    const char *code;
    enum rt_severity severity;
    const char *doc;
};
extern const struct rt_problem_info rt_problems[RT_PROBLEM_COUNT];

/* NULL if there is no such code. */
const struct rt_problem_info *rt_problem_named(const char *code);

#endif
