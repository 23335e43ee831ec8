#include "results/notify/notice.h"
#include "results/verdict/wording.h"

#include <math.h>

enum { SHORT_ID = 12 };

struct changes *notices_of(struct arena *arena, size_t *count, struct changes changes) {
    struct change *kept = arena_alloc(arena, changes.count, sizeof *kept);
    struct changes *notices = NULL, *last = NULL;
    *count = 0;
    for (size_t i = 0; i < changes.count; i++) {
        if (changes.items[i].provisional || changes.items[i].layout_only) continue;
        *kept = changes.items[i];
        if (!last || !text_equal(last->items->group, kept->group)) {
            last = ARENA_PUSH(arena, notices, *count);
            last->items = kept;
        }
        last->count++, kept++;
    }
    return notices;
}

static const char *place_of(struct arena *arena, const struct change *change, notice_quote *quote) {
    if (change->kind == CHANGE_MACHINE) return " with a change of the machine";
    if (change->kind == CHANGE_EDIT) return " with an edit of the case";
    if (!change->commit) return "";
    const char *commit = quote(arena, arena_strndup(arena, change->commit, SHORT_ID));
    if (change->blamed && change->subject)
        return arena_printf(arena, " at %s (%s)", commit, quote(arena, change->subject));
    if (change->blamed || !change->from) return arena_printf(arena, " %s %s", change->blamed ? "at" : "by", commit);
    return arena_printf(arena, " between %s and %s", quote(arena, arena_strndup(arena, change->from, SHORT_ID)),
                        commit);
}

/* Without a ratio it names the unit, which is users' text. */
static const char *describe(struct arena *arena, const struct change *change, notice_quote *quote) {
    struct change plain = *change;
    plain.accuracy = NULL;
    if (change->usual_ratio > 0)
        return accuracy_append(arena, arena_printf(arena, "%s in the mean", change_describe(arena, &plain)),
                               change->accuracy);
    return change->unit && isnan(change->ratio) ? quote(arena, change_describe(arena, change))
                                                : change_describe(arena, change);
}

const char *notice_title(struct arena *arena, struct changes notice, notice_quote *quote) {
    const struct change *worst = notice.items;
    return arena_printf(arena, "%s: %s %s%s%s", quote(arena, worst->project), quote(arena, worst->case_id),
                        describe(arena, worst, quote),
                        notice.count > 1 ? arena_printf(arena, ", and %zu more,", notice.count - 1) : "",
                        place_of(arena, worst, quote));
}

static const char *line_of(struct arena *arena, const struct change *change, notice_quote *quote,
                           notice_quote *quote_cause) {
    struct text out = {0};
    text_printf(&out, "%s on %s: ", quote(arena, change->case_id), quote(arena, change->machine));
    if (change->unit) text_printf(&out, "%s ", quote(arena, change->metric));
    text_printf(&out, "%s", describe(arena, change, quote));
    if (change->cause) text_printf(&out, "; %s", quote_cause(arena, change->cause));
    if (change->waiver) text_printf(&out, "; waived: %s", quote(arena, change->waiver));
    if (change->recovered) text_printf(&out, "; has recovered");
    if (change->triage) text_printf(&out, "; %s", triage_state_name(change->triage->state));
    text_printf(&out, " (change %s)", change->id);
    return text_finish(&out, arena);
}

struct strings notice_lines(struct arena *arena, struct changes notice, size_t most, notice_quote *quote,
                            notice_quote *quote_cause) {
    struct strings lines = {0};
    for (size_t i = 0; i < notice.count && i < most; i++)
        strings_push(arena, &lines, line_of(arena, &notice.items[i], quote, quote_cause));
    if (notice.count > most) strings_printf(arena, &lines, "and %zu more", notice.count - most);
    return lines;
}
