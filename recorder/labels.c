#include "recorder/labels.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "screen/pattern.h"

#define LONG_LABEL 48 /* characters */
#define DIGITS "0123456789"

/* What each way of naming costs. */
enum {
    NAMED_ID = 100,
    LABEL = 150,
    PHRASE_WITH_NUMBER = 240,
    LABEL_START = 260,
    BARE_NUMBER = 280,
    COMMON_ID = 300,
    ANY_NUMBER = 320,
    LONG_LABEL_WHOLE = 420,
    CHANGING_LABEL = RT_FRAGILE_COST + 300,
    GENERATED_ID = RT_FRAGILE_COST + 500,
};

/* Ids that layouts everywhere use, and that say nothing of an element's purpose. */
static const char *const common_ids[] = {
    "button", "card",   "container", "content", "icon",    "image", "item",  "label",
    "layout", "parent", "root",      "row",     "summary", "text",  "title", "view"};

static const char *const calendar_words[] = {
    "january",   "february",  "march",   "april",    "may",      "june",   "july",
    "august",    "september", "october", "november", "december", "monday", "tuesday",
    "wednesday", "thursday",  "friday",  "saturday", "sunday"};

static void add(struct rt_wordings *list, const char *pattern, int cost, const char *weakness) {
    list->items[list->count++] = (struct rt_wording){pattern, cost, weakness};
}

/* Long numbers, hashes, UUIDs, React's `:r1:`, and the names that obfuscators leave. */
static bool is_generated(const char *id) {
    int runs = 0;
    size_t digits = 0;
    for (const char *at = id; *(at += strcspn(at, DIGITS)); runs++) {
        size_t run = strspn(at, DIGITS);
        if (run >= 4)
            return true;
        digits += run;
        at += run;
    }
    size_t size = strlen(id);
    return runs >= 3 || digits * 2 >= size || size > 60 || *id == ':' ||
           (size <= 3 && !strpbrk(id, "aeiouAEIOU")) || strstr(id, "obfuscated") ||
           strstr(id, "name removed") || strstr(id, "autogen") || strstr(id, "autoid") ||
           rt_starts_with(id, "ember");
}

static bool is_common(const struct rt_node *node) {
    const char *id = rt_node_short_id(node);
    size_t stem = strcspn(id, DIGITS);
    for (size_t i = 0; i < RT_COUNT(common_ids); i++)
        if (stem == strlen(common_ids[i]) && strncasecmp(id, common_ids[i], stem) == 0)
            return true;
    /* Android's own, and the likes of `textView2` that a layout editor makes up. */
    return rt_starts_with(node->id, "android:id/") ||
           (id[stem] && stem > 4 && !strncmp(id + stem - 4, "View", 4));
}

struct rt_wordings rt_id_wordings(struct rt_arena *arena, const struct rt_node *node) {
    struct rt_wordings list = {0};
    const char *id = rt_node_short_id(node);
    if (!*id || strstr(node->id, "${"))
        return list;
    bool generated = is_generated(id);
    int cost = generated ? GENERATED_ID : is_common(node) ? COMMON_ID : NAMED_ID;
    const char *weakness = generated ? "the id looks generated" : NULL;
    const char *forms[] = {id, node->id};
    for (int i = 0; i < (id == node->id ? 1 : 2); i++)
        add(&list,
            strpbrk(forms[i], "\\^$|?*+()[{") ? rt_pattern_escape(arena, forms[i]) : forms[i],
            cost + 200 * i, weakness);
    return list;
}

static bool names_a_day_or_month(const char *text) {
    while (*text) {
        size_t size = 0;
        while (isalpha((unsigned char)text[size]))
            size++;
        for (size_t i = 0; size >= 3 && i < RT_COUNT(calendar_words); i++)
            if ((size == 3 || size == strlen(calendar_words[i])) &&
                strncasecmp(text, calendar_words[i], size) == 0)
                return true;
        text += size ? size : 1;
    }
    return false;
}

/* Times, dates, prices and counts change; the number that ends "Item 17" or "Android 15" is a name,
 * and so is one inside a word. */
static bool has_changing_number(const char *text) {
    const char *number = text + strcspn(text, DIGITS);
    if (!*number)
        return false;
    size_t size = strspn(number, DIGITS);
    bool in_word = number > text && isalpha((unsigned char)number[-1]);
    bool ends_name = number - text >= 2 && number[-1] == ' ' && !strchr(":,-", number[-2]) &&
                     !number[size] && size < 4;
    if (names_a_day_or_month(text))
        return true;
    return in_word ? has_changing_number(number + size) : !ends_name;
}

/* Maestro also accepts a text that equals the pattern, so "Why?" needs no backslash. */
static const char *literal(struct rt_arena *arena, const char *text) {
    return strpbrk(text, "\\^|*[{") ? rt_pattern_escape(arena, text) : text;
}

static const char *with_any_numbers(struct rt_arena *arena, const char *text) {
    struct rt_buf pattern = {0};
    for (const char *at = rt_pattern_escape(arena, text); *at;) {
        size_t digits = strspn(at, DIGITS);
        rt_buf_add(&pattern, digits ? "\\d+" : at, digits ? 3 : 1);
        at += digits ? digits : 1;
    }
    return rt_buf_finish(&pattern, arena);
}

/* The part of a label that names it: its first line, up to what changes, and not too long. */
static const char *start_of(struct rt_arena *arena, const char *label) {
    size_t size = RT_MIN(strcspn(label, "\n"), rt_utf8_prefix(label, LONG_LABEL * 2 / 3));
    if (has_changing_number(rt_arena_copy(arena, label, size)))
        size = strcspn(label, DIGITS);
    size_t word_end = size;
    while (word_end > 0 && label[word_end] && !strchr(" \n,", label[word_end]))
        word_end--;
    size = word_end > 0 ? word_end : size;
    while (size > 0 && strchr(" ,:(-", label[size - 1]))
        size--;
    return rt_arena_copy(arena, label, size);
}

static bool has_word(const char *text) {
    size_t letters = 0;
    for (uint32_t character; (character = rt_utf8_next(&text)) != 0;)
        letters += character < 0x80
                       ? isalpha((int)character) != 0
                       : character >= 0xc0 && (character < 0x2000 || character > 0x3000);
    return letters >= 3;
}

struct rt_wordings rt_label_wordings(struct rt_arena *arena, const char *label) {
    struct rt_wordings list = {0};
    if (!label[strspn(label, " \t\n")] || strstr(label, "${"))
        return list;
    char *line = rt_arena_strdup(arena, label);
    for (char *at = line; (at = strchr(at, '\n')) != NULL;)
        *at = ' ';
    int length = (int)rt_utf8_length(line);
    if (!line[strspn(line,
                     DIGITS)]) { /* a key of a dial or a day of a month, as often as a count */
        add(&list, line, length <= 2 ? BARE_NUMBER : CHANGING_LABEL, "the number may change");
        return list;
    }
    bool changes = has_changing_number(line), is_long = length > LONG_LABEL;
    if (!changes && !is_long) {
        add(&list, literal(arena, line), LABEL + length / 2, NULL);
        return list;
    }
    const char *start = start_of(arena, label);
    const char *rest = line + strcspn(line, DIGITS);
    rest += strspn(rest, DIGITS);
    bool is_phrase = *rest == ' ' && !strpbrk(rest, DIGITS); /* "Show 12 results" */
    bool is_dated = changes && names_a_day_or_month(line);
    if (changes && !is_long && !is_dated && has_word(line))
        add(&list, with_any_numbers(arena, line), is_phrase ? PHRASE_WITH_NUMBER : ANY_NUMBER,
            NULL);
    if (has_word(start) && !(is_dated && names_a_day_or_month(start)))
        add(&list, rt_arena_printf(arena, "%s.*", rt_pattern_escape(arena, start)), LABEL_START,
            NULL);
    add(&list, literal(arena, line),
        (changes ? CHANGING_LABEL : LONG_LABEL_WHOLE) + RT_MIN(length / 4, 70),
        changes ? "the label holds a time, a date or a count" : NULL);
    return list;
}

bool rt_text_is_state(const struct rt_node *node) {
    if (rt_node_is(node, RT_NODE_EDITABLE | RT_NODE_PASSWORD))
        return !rt_node_is(node, RT_NODE_SHOWING_HINT);
    return rt_node_is(node, RT_NODE_CHECKABLE) &&
           (strcasecmp(node->text, "on") == 0 || strcasecmp(node->text, "off") == 0);
}

bool rt_is_list(const struct rt_node *node) {
    return rt_ends_with(node->class_name, "RecyclerView") ||
           rt_ends_with(node->class_name, "ListView") || rt_ends_with(node->class_name, "GridView");
}
