#include "compiler/discretion.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/confine.h"
#include "base/file.h"
#include "base/text.h"

const char *rt_work_tree_of(struct rt_arena *arena, const char *path) {
    const char *here = rt_real_path(arena, "."),
               *folder = here ? rt_path_join(arena, here, path) : "/";
    while (!rt_equal(folder, "/")) {
        folder = rt_path_folder(arena, folder);
        if (access(rt_path_join(arena, folder, ".git"), F_OK) == 0)
            return folder;
    }
    return NULL;
}

static bool is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* A work tree also holds files such as `.env` and `.git/config`. */
static bool may_quote(const struct rt_input *input, const char *tree, bool was_asked_for) {
    const char *real = rt_real_path(input->arena, input->path);
    return real && rt_leads_into(tree, real) &&
           (rt_is_source_name(real) || (was_asked_for && !is_link(input->path)));
}

void rt_withhold(struct rt_input *input, const char *tree, bool was_asked_for) {
    if (!tree || !input->text || !input->diagnostics.count || may_quote(input, tree, was_asked_for))
        return;
    input->diagnostics.count = 0;
    input->text = NULL;
    if (!input->errors)
        return;
    input->errors = 0;
    rt_report(input, RT_PROBLEM_UNREADABLE, (struct rt_span){0},
              "this has errors, which are not shown since it is no flow file of the repository");
    rt_advise(input, "to see them, run `retap check` on the file itself, by its real path");
}
