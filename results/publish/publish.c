#include "base/clock.h"
#include "base/random.h"
#include "results/publish/parts.h"
#include "results/site/site.h"

#include <strings.h>

/* Each race has a winner, so this many publishers can start together. A refusal with the tip unmoved is tried again
 * too, since another publisher may only have held the remote's lock. */
enum { MOST_RACES = 50, MOST_REFUSALS = 3 };

struct publisher {
    struct store *store;
    const struct publish_settings *settings;
    struct publication *result;
    struct branch branch;
    const char *folder; /* in the checkout */
};

static bool check_folder(struct arena *arena, const char *folder, struct error *err) {
    struct strings parts = strings_split(arena, folder, "/");
    bool ok = *folder != '/';
    for (size_t i = 0; i < parts.count; i++)
        ok &= !text_equal(parts.items[i], "..") && strcasecmp(parts.items[i], ".git") != 0;
    return ok || fail(err, ERR_INPUT, "--folder: \"%s\" is not a folder inside the branch", folder);
}

static bool take_branch(struct publisher *publisher, struct error *err) {
    struct publication *result = publisher->result;
    result->warnings = (struct strings){0};
    if (!branch_fetch(&publisher->branch, err)) return false;
    result->found = publisher->branch.tip && file_is_folder(publisher->folder);
    return archive_read(publisher->store, publisher->branch.arena, result, publisher->folder, err);
}

static bool begin(struct publisher *publisher, struct arena *arena, struct error *err) {
    const struct publish_settings *settings = publisher->settings;
    *publisher->result = (struct publication){0};
    if (!check_folder(arena, settings->folder, err) ||
        !branch_open(arena, &publisher->branch, settings->data_folder, settings->remote, settings->branch, err))
        return false;
    publisher->result->remote = publisher->branch.shown;
    publisher->folder = path_join(arena, publisher->branch.folder, settings->folder);
    return take_branch(publisher, err);
}

bool publish_fetch(struct store *store, struct arena *arena, struct publication *result,
                   const struct publish_settings *settings, struct error *err) {
    return begin(&(struct publisher){store, settings, .result = result}, arena, err);
}

static bool write_site(const struct publisher *publisher, struct error *err) {
    const struct publish_settings *settings = publisher->settings;
    if (!settings->view || site_write(publisher->store, settings->view, publisher->folder, err)) return true;
    if (err->kind != ERR_INPUT) return false;
    error_add_context(err, "%s on %s", settings->folder, settings->branch);
    return fail_hint(err, "name another place on the branch with --folder");
}

static bool make_commit(struct publisher *publisher, struct error *err) {
    struct branch *branch = &publisher->branch;
    struct archive_counts *sent = &publisher->result->sent;
    struct strings paths = STRINGS(branch->arena, publisher->settings->folder);
    if (!write_site(publisher, err) || !archive_write(publisher->store, sent, publisher->folder, err)) return false;
    /* GitHub Pages then serves the files as they are. A branch that is there already may be a site that needs Jekyll.
     */
    if (!branch->tip) {
        strings_push(branch->arena, &paths, ".nojekyll");
        if (!file_write(path_join(branch->arena, branch->folder, ".nojekyll"), "", 0, err)) return false;
    }
    const char *message = arena_printf(branch->arena, "Publish benchmarks: %zu run%s, %zu record%s", sent->runs,
                                       sent->runs == 1 ? "" : "s", sent->records, sent->records == 1 ? "" : "s");
    return branch_commit(branch, &publisher->result->commit, paths, message, err);
}

bool publish_push(struct store *store, struct arena *arena, struct publication *result,
                  const struct publish_settings *settings, struct error *err) {
    struct publisher publisher = {store, settings, .result = result};
    struct branch *branch = &publisher.branch;
    struct random random = random_from_text(hash_random_hex(arena, 8));
    if (!begin(&publisher, arena, err)) return false;
    for (unsigned races = 0, refusals = 0;;) {
        const char *tip = branch->tip ? branch->tip : "";
        struct error later;
        if (!refusals && !make_commit(&publisher, err)) return false;
        if (!result->commit || branch_push(branch, result->commit, err)) return true;
        if (err->kind == ERR_INTERRUPTED) return false;
        clock_sleep(0.25 * (1 + refusals + races) * random_unit(&random));
        if (!take_branch(&publisher, &later)) break;
        refusals = text_equal(tip, branch->tip ? branch->tip : "") ? refusals + 1 : 0;
        if (refusals == MOST_REFUSALS || (!refusals && ++races == MOST_RACES)) break;
    }
    return fail_hint(err, "nothing is lost from the store, and the next publish sends it all");
}
