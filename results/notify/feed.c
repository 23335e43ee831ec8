#include "results/notify/feed.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/markup.h"
#include "results/notify/notice.h"
#include "results/store/catalog.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 100, MOST_LINES = 50 };

/* Readers know an entry by its id, so it must not depend on the host or the store. This is a UUID of version 8. */
static const char *urn_of(struct arena *arena, struct strings names) {
    struct digest digest = hash_strings(names);
    const char *hex = digest.hex;
    return arena_printf(arena, "urn:uuid:%.8s-%.4s-8%.3s-8%.3s-%.12s", hex, hex + 8, hex + 12, hex + 15, hex + 18);
}

static const char *url_part(struct arena *arena, const char *text) {
    struct text out = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        text_printf(&out, (*at < 0x80 && isalnum(*at)) || strchr("-._", *at) ? "%c" : "%%%02X", *at);
    return text_finish(&out, arena);
}

static void put_entry(struct text *out, struct arena *arena, struct changes notice) {
    const struct change *worst = notice.items;
    struct strings lines = notice_lines(arena, notice, MOST_LINES, markup_text, markup_text);
    text_printf(out, "<entry>\n<id>%s</id>\n<title>%s</title>\n<updated>%s</updated>\n",
                urn_of(arena, STRINGS(arena, worst->project, worst->group)), notice_title(arena, notice, markup_text),
                clock_format_utc(arena, (time_t)worst->time));
    text_printf(out, "<link href=\"index.html#project=%s&amp;machine=%s\"/>\n", url_part(arena, worst->project),
                url_part(arena, worst->machine));
    text_printf(out, "<category term=\"%s\"/><category term=\"%s\"/>\n", change_kind_name(worst->kind),
                worst->worse ? "worse" : "better");
    text_printf(out,
                "<content type=\"xhtml\"><div "
                "xmlns=\"http://www.w3.org/1999/xhtml\"><ul>\n<li>%s</li>\n</ul></div></content>\n</entry>\n",
                strings_join(arena, lines, "</li>\n<li>"));
}

static int newest_first(const void *left, const void *right) {
    const struct change *a = ((const struct changes *)left)->items, *b = ((const struct changes *)right)->items;
    if (a->time != b->time) return a->time > b->time ? -1 : 1;
    return a < b ? -1 : a > b;
}

bool feed_make(struct store *store, struct arena *arena, const char **text, size_t *length, struct error *err) {
    struct changes changes;
    struct strings projects;
    struct text out = {0};
    size_t count = 0;
    if (!changes_list(store, arena, &changes, &(struct change_query){0}, err) ||
        !store_project_names(store, arena, &projects, NULL, err))
        return false;
    struct changes *notices = notices_of(arena, &count, changes);
    if (count) qsort(notices, count, sizeof *notices, newest_first);
    text_printf(
        &out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<feed xmlns=\"http://www.w3.org/2005/Atom\">\n<id>%s</id>\n"
        "<title>Benchmark changes%s%s</title>\n<updated>%s</updated>\n<author><name>Plumbline</name></author>\n"
        "<link href=\"index.html\"/>\n<link rel=\"self\" href=\"" FEED_FILE "\"/>\n",
        urn_of(arena, projects), projects.count ? ": " : "", markup_text(arena, strings_join(arena, projects, ", ")),
        clock_format_utc(arena, count ? (time_t)notices->items->time : 0));
    for (size_t i = 0; i < count && i < MOST_ENTRIES; i++) put_entry(&out, arena, notices[i]);
    text_printf(&out, "</feed>\n");
    *length = out.length;
    *text = text_finish(&out, arena);
    return true;
}
