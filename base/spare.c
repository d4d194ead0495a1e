#include "base/spare.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"

bool rt_spares_sources(const char *path, const char *extension, struct rt_error *err) {
    static const struct rt_pair kinds[] = {
        {".yaml", "flow"}, {".yml", "flow"}, {".js", "script"}, {".tape", "tape"}};
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < RT_COUNT(kinds); i++) {
        if (strcasecmp(dot, kinds[i].name) != 0 || rt_equal(extension, kinds[i].name))
            continue;
        rt_fail(err, RT_USAGE, "%s is named like a %s, and the output would replace it", path,
                kinds[i].value);
        return rt_hint(err, "give the output a name that ends in %s", extension);
    }
    return true;
}

bool rt_is_same_file(const char *a, const char *b) {
    struct stat x, y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && S_ISREG(x.st_mode) &&
           x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

bool rt_spares_input(const char *output, const char *input, struct rt_error *err) {
    if (!rt_is_same_file(output, input))
        return true;
    rt_fail(err, RT_USAGE, "%s is an input, and the output would replace it", output);
    return rt_hint(err, "give the output another name");
}
