#include "report/visual/board.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/judge.h"
#include "base/cancel.h"
#include "base/file.h"
#include "base/markup.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/visual.h"
#include "report/visual/listing.h"

#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

enum {
    LARGEST_NOTES = 4 << 20,
    SHEET_TILES = 24,
    JUDGED_PAIRS = 50,
};

struct job {
    const struct rt_args *args;
    struct rt_arena *arena;
    struct rt_cli_visual visual;
    struct rt_comparison videos;
    const char *notes_path;
    struct rt_board board;
};

static const char *notes_text(const struct job *job, struct rt_error *err) {
    bool may_be_absent = !rt_args_has(job->args, "notes") || rt_args_has(job->args, "judge");
    return may_be_absent && access(job->notes_path, F_OK) != 0
               ? ""
               : rt_file_read_text(job->arena, job->notes_path, LARGEST_NOTES, err);
}

static bool read_notes(struct job *job, struct rt_error *err) {
    const char *text = notes_text(job, err);
    if (text)
        job->board.notes = rt_notes_parse(job->arena, rt_path_name(job->notes_path), text,
                                          &job->visual.comparison);
    return text != NULL;
}

/* The file is read anew, since a person may have written in it while the model was at work. */
static bool append_verdicts(const struct job *job, const struct rt_chat *chat,
                            const struct rt_note *verdicts, struct rt_error *err) {
    const char *old = notes_text(job, err);
    if (!old)
        return false;
    struct rt_buf text = {0};
    rt_buf_printf(&text, "%s%s", old, !*old ? "" : rt_ends_with(old, "\n") ? "\n" : "\n\n");
    rt_put_model_notes(&text, rt_arena_printf(job->arena, "%s/%s", chat->provider, chat->model),
                       &job->visual.comparison, verdicts);
    bool ok = rt_file_write(job->notes_path, text.data, text.size, err);
    rt_buf_free(&text);
    return ok;
}

static void notice(void *context, const char *text) {
    (void)context;
    rt_cli_note("", text);
}

static bool ask_model(struct job *job, struct rt_chat *chat, struct rt_error *err) {
    const struct rt_comparison *comparison = &job->visual.comparison;
    const char *intent = rt_args_value(job->args, "intent");
    struct rt_judging judging = {chat, intent ? intent : job->board.notes.prose,
                                 (size_t)rt_args_number(job->args, "judge-limit", JUDGED_PAIRS),
                                 notice};
    struct rt_note *verdicts = RT_NEW_ARRAY(job->arena, struct rt_note, comparison->count);
    bool ok = rt_judge_changes(&judging, comparison, job->arena, verdicts, err), has_any = false;
    for (size_t i = 0; i < comparison->count; i++)
        has_any |= verdicts[i].opinion != RT_OPINION_NONE;
    if (ok && !has_any)
        notice(NULL, "no pair has changed, so the model was not asked");
    return (!has_any || (append_verdicts(job, chat, verdicts, err) && read_notes(job, err))) && ok;
}

static bool judge(struct job *job, struct rt_error *err) {
    struct rt_settings settings = {0};
    struct rt_chat_options options = {rt_args_value(job->args, "provider"),
                                      rt_args_value(job->args, "model"), .needs_vision = true};
    rt_cancel_on_signals();
    struct rt_chat *chat =
        rt_settings_load(&settings, NULL, err) ? rt_chat_open(&settings, &options, err) : NULL;
    bool ok = chat && ask_model(job, chat, err);
    rt_chat_close(chat);
    rt_settings_free(&settings);
    return ok;
}

static bool draw_videos(struct job *job, struct rt_error *err) {
    job->board.videos = &job->videos;
    return rt_compare_frames(job->visual.sheets, (struct rt_compare_options){.draws_frames = true},
                             &job->videos, err);
}

static bool write_board(struct job *job, const char *page_path, const char *sheet_path,
                        struct rt_error *err) {
    struct rt_buf page = {0}, png = {0};
    rt_board_deal(job->arena, &job->board);
    rt_put_board(&page, &job->board);
    struct rt_image sheet =
        rt_board_sheet(&job->board, (size_t)rt_args_number(job->args, "summary-max", SHEET_TILES));
    bool ok = rt_file_write(page_path, page.data, page.size, err) &&
              rt_image_encode(&sheet, &png, err) &&
              rt_file_write(sheet_path, png.data, png.size, err);
    rt_image_free(&sheet);
    rt_buf_free(&page);
    rt_buf_free(&png);
    return ok;
}

static void print(const struct job *job, const char *page_path, const char *sheet_path) {
    struct rt_buf out = {0};
    for (size_t i = 0; i < job->board.notes.warnings.count; i++)
        rt_cli_warn(NULL, job->board.notes.warnings.items[i]);
    for (size_t i = 0; i < job->board.cards.count; i++) {
        const struct rt_card *card = &job->board.cards.items[i];
        if (rt_change_is_trouble(card->change))
            rt_buf_printf(&out, "%s: %s\n", card->change->name,
                          rt_change_words(job->arena, card->change, 0));
        if (!card->verdict.opinion)
            continue;
        rt_buf_printf(&out, "%s%s %s", rt_opinion_names[card->verdict.opinion],
                      card->verdict.by_model ? " (model)" : "", card->change->title);
        rt_buf_printf(&out, *card->devices ? " on %s: " : "%s: ", card->devices);
        rt_put_printable(&out, card->verdict.reason);
        rt_buf_putc(&out, '\n');
    }
    rt_buf_printf(&out, "%s\nboard: ", rt_comparison_words(job->arena, job->board.comparison));
    rt_put_printable(&out, page_path);
    rt_put_line(&out, "\nsheet: ", sheet_path);
    rt_cli_print(&out);
    fflush(stdout);
}

static void open_page(struct rt_arena *arena, const char *path) {
    const char *opener = rt_program_path(arena, OPENER);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    path = *path == '/' ? path : rt_arena_printf(arena, "./%s", path);
    if (!opener || rt_process_start(RT_ARGV(opener, path), nowhere, NULL) < 0)
        rt_cli_warn(NULL, "cannot run " OPENER ", so open the board yourself");
    if (nowhere >= 0)
        close(nowhere);
}

static const char *title_of(const struct job *job) {
    const char *title = rt_args_value(job->args, "title");
    const char *name =
        job->visual.run ? rt_path_name(rt_path_join(job->arena, "", job->visual.run)) : ".";
    return title ? title : *name == '.' ? "Visual check" : rt_frame_decoded(job->arena, name);
}

/* The user names only the folder, which may hold a site's own page. */
static bool may_replace(const char *path, struct rt_error *err) {
    FILE *file = rt_is_file(path) ? fopen(path, "r") : NULL;
    if (!file)
        return true;
    struct rt_buf head = {0};
    rt_put_page_head(&head, "", "");
    const char *next = head.data, *end = strstr(next, "<title>");
    while (next < end && getc(file) == *next)
        next++;
    bool is_ours = next == end;
    rt_buf_free(&head);
    fclose(file);
    if (is_ours)
        return true;
    rt_fail(err, RT_USAGE, "%s is not a board, and the board would replace it", path);
    return rt_hint(err, "give another folder with --out, or remove that file");
}

/* A model that fails still leaves a board. */
static bool make(struct job *job, struct rt_error *err) {
    const struct rt_args *args = job->args;
    if (args->words.count == 2 && !rt_args_has(args, "out"))
        return rt_fail(err, RT_USAGE, "a board of two files or folders needs --out DIR");
    if (!rt_cli_compare(args, true, &job->visual, err))
        return false;
    const char *run = job->visual.run, *out = job->visual.out;
    job->notes_path = rt_args_has(args, "notes")
                          ? rt_args_value(args, "notes")
                          : rt_path_join(job->arena, run ? run : out, "notes.md");
    job->board = (struct rt_board){title_of(job), &job->visual.comparison};
    const char *page_path = rt_path_join(job->arena, out, "index.html");
    if (!may_replace(page_path, err) || !read_notes(job, err) || !draw_videos(job, err))
        return false;
    bool judged = !rt_args_has(args, "judge") || judge(job, err);
    const char *sheet_path = rt_path_join(job->arena, out, "00-summary.png");
    if (!write_board(job, page_path, sheet_path, err))
        return false;
    print(job, page_path, sheet_path);
    if (rt_args_has(args, "open"))
        open_page(job->arena, page_path);
    return judged;
}

static int run(const struct rt_args *args) {
    struct job job = {args, args->arena};
    struct rt_error err;
    int status = make(&job, &err) ? 0 : rt_cli_fail(&err);
    rt_comparison_free(&job.visual.comparison);
    rt_comparison_free(&job.videos);
    return status;
}

const struct rt_cli_command rt_cli_board = {
    .name = "board",
    .usage = "[RUN | BEFORE AFTER]",
    .summary = "Write a page and a contact sheet of the frames of two builds, or of one",
    .flags = RT_FLAGS(
        RT_COMPARE_FLAGS, {"notes", 0, "FILE", "The intent and the verdicts (the run's notes.md)"},
        {"title", 0, "TEXT", "The page's heading (the run's name)"},
        {"summary-max", 0, "N", "At most so many tiles on the sheet (24)", RT_INT(1, 64)},
        {"open", 0, NULL, "Open the page in a browser"},
        {"judge", 0, NULL, "Show a vision model the changed pairs, and note its verdicts"},
        {"intent", 0, "TEXT", "Tell it what the change was meant to be (the notes' own text)"},
        {"judge-limit", 0, "N", "Send it at most so many pairs (50)", RT_INT(1, 100000)},
        {"provider", 0, "NAME", "In place of LLM_PROVIDER"},
        {"model", 0, "NAME", "In place of VISION_MODEL"}),
    .most_words = 2,
    .run = run,
};
