#include "harness/worker/protocol.h"

static const char *next_word(const char *word) {
    return word + strlen(word) + 1;
}

bool job_add(struct worker_job *job, const char *key, const char *value, struct error *err) {
    size_t used = 0;
    while (job->words[used]) used = (size_t)(next_word(next_word(job->words + used)) - job->words);
    if (used + strlen(key) + strlen(value) + 3 > sizeof job->words)
        return fail(err, ERR_FAILED, "the kernel's names and paths exceed %zu bytes", sizeof job->words);
    stpcpy(stpcpy(job->words + used, key) + 1, value);
    return true;
}

const char *job_get(const struct worker_job *job, const char *key, size_t occurrence) {
    for (const char *word = job->words; *word; word = next_word(next_word(word)))
        if (text_equal(word, key) && occurrence-- == 0) return next_word(word);
    return NULL;
}
