#include "base/fake.h"

#include <ctype.h>

#include "base/random.h"
#include "base/text.h"

/* A kind is a choice between `|`. In a choice, `#` is a digit, `?` a letter, `%` a hexadecimal
 * digit, `<kind>` a value of that kind and `[kind]` the same in lower case. Addresses and numbers
 * are in the ranges kept for examples, so that nobody gets a test's mail or call. */
static const struct rt_pair kinds[] = {
    {"name.firstname", "Ada|Amir|Bela|Carmen|Chen|Dara|Elif|Emil|Farah|Hana|Ines|Ivan|Jonas|Kofi|"
                       "Lena|Luis|Maya|Nadia|Noor|Omar|Priya|Rosa|Sana|Theo|Uma|Vera|Yuki|Zoe"},
    {"name.lastname", "Abbott|Baker|Costa|Diaz|Evans|Fischer|Garcia|Hassan|Ito|Jensen|Khan|Lopez|"
                      "Meyer|Novak|Okafor|Patel|Quinn|Rossi|Silva|Tanaka|Varga|Weber|Young"},
    {"name.fullname", "<name.firstname> <name.lastname>"},
    {"name.name", "<name.fullname>"},
    {"name.username", "[name.firstname].[name.lastname]####"},
    {"internet.username", "<name.username>"},
    {"credentials.username", "<name.username>"},
    {"internet.emailaddress", "<name.username>@<internet.domainname>"},
    {"internet.safeemailaddress", "<internet.emailaddress>"},
    {"internet.domainname", "example.com|example.net|example.org"},
    {"internet.url", "https://<internet.domainname>/<lorem.word>"},
    {"internet.password", "<name.firstname>????####"},
    {"credentials.password", "<internet.password>"},
    {"internet.uuid", "%%%%%%%%-%%%%-4%%%-a%%%-%%%%%%%%%%%%"},
    {"address.cityname", "Accra|Austin|Bergen|Cairo|Cusco|Delhi|Dublin|Hanoi|Kyoto|Lagos|Lima|"
                         "Lisbon|Lyon|Nairobi|Oslo|Perth|Prague|Quito|Seoul|Toronto|Turin"},
    {"address.city", "<address.cityname>"},
    {"address.country", "Brazil|Canada|Chile|Egypt|France|Ghana|India|Ireland|Italy|Japan|Kenya|"
                        "Mexico|Nepal|Norway|Peru|Poland|Portugal|Spain|Sweden|Vietnam"},
    {"country.name", "<address.country>"},
    {"address.state", "Alaska|Colorado|Georgia|Maine|Nevada|Ohio|Oregon|Texas|Utah|Vermont"},
    {"address.streetname", "<name.lastname> Street|<name.lastname> Road|<name.lastname> Lane"},
    {"address.streetaddress", "1## <address.streetname>"},
    {"address.zipcode", "#####"},
    {"phonenumber.phonenumber", "202-555-01##"},
    {"phonenumber.cellphone", "<phonenumber.phonenumber>"},
    {"company.name", "<name.lastname> Group|<name.lastname> and <name.lastname>"},
    {"color.name", "amber|azure|black|blue|coral|cyan|gold|green|grey|indigo|ivory|lime|magenta|"
                   "maroon|olive|orange|pink|plum|purple|red|silver|teal|violet|white|yellow"},
    {"lorem.word", "amet|culpa|dolor|elit|enim|ipsum|labore|lorem|magna|nisi|sed|tempor|velit"},
    {"lorem.sentence", "Lorem <lorem.word> <lorem.word> <lorem.word> <lorem.word>."},
    {"lorem.paragraph", "<lorem.sentence> <lorem.sentence> <lorem.sentence>"},
};

static char pick(struct rt_random *random, const char *alphabet) {
    return alphabet[rt_random_below(random, strlen(alphabet))];
}

static char fill(struct rt_random *random, char mark) {
    switch (mark) {
    case '#':
        return pick(random, "0123456789");
    case '%':
        return pick(random, "0123456789abcdef");
    case '?':
        return pick(random, "abcdefghijklmnopqrstuvwxyz");
    default:
        return mark;
    }
}

static const char *choices_of(const char *kind) {
    for (size_t i = 0; i < RT_COUNT(kinds); i++) {
        const char *a = kind, *b = kinds[i].name;
        for (; *a == '_' || (*a && tolower((unsigned char)*a) == *b); a++)
            b += *a != '_';
        if (!*a && !*b)
            return kinds[i].value;
    }
    return NULL;
}

const char *rt_fake(struct rt_random *random, struct rt_arena *arena, const char *kind) {
    const char *choices = choices_of(kind);
    if (!choices)
        return NULL;
    struct rt_strings all = rt_split(arena, choices, '|');
    struct rt_buf out = {0};
    for (const char *at = all.items[rt_random_below(random, all.count)]; *at; at++) {
        if (*at != '<' && *at != '[') {
            rt_buf_putc(&out, fill(random, *at));
            continue;
        }
        size_t size = strcspn(at, ">]");
        const char *part = rt_fake(random, arena, rt_arena_copy(arena, at + 1, size - 1));
        for (; part && *part; part++)
            rt_buf_putc(&out, (char)(*at == '[' ? tolower((unsigned char)*part) : *part));
        at += size;
    }
    return rt_buf_finish(&out, arena);
}

static char *repeated(struct rt_random *random, struct rt_arena *arena, char mark, size_t count) {
    char *text = RT_NEW_ARRAY(arena, char, count + 1);
    for (size_t i = 0; i < count; i++)
        text[i] = fill(random, mark);
    return text;
}

const char *rt_fake_letters(struct rt_random *random, struct rt_arena *arena, size_t count) {
    return repeated(random, arena, '?', count);
}

const char *rt_fake_digits(struct rt_random *random, struct rt_arena *arena, size_t count) {
    char *digits = repeated(random, arena, '#', count);
    if (count)
        digits[0] = pick(random, "123456789");
    return digits;
}
