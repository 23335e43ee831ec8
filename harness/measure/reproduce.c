#include "harness/measure/reproduce.h"

#include "harness/suite/examples.h"

static bool reproduce(const struct subject *subject, struct lab *lab, const struct bench_case *example,
                      struct error *err) {
    struct arena scratch = {0};
    struct subject moved;
    struct dataset data;
    bool ok = subject_build(&scratch, &moved, lab, subject->builder.origin, example, err) &&
              subject_load_data(&scratch, &data, &moved, lab, err) && subject_check(&scratch, &moved, lab, &data, err);
    arena_free(&scratch);
    return ok;
}

bool reproduce_examples(struct arena *arena, struct subject *subject, struct lab *lab, struct error *err) {
    const struct bench_case *bench = subject->bench;
    const struct subject built = *subject;
    const char *path = bench->examples.file;
    struct bench_case *examples = NULL, *alike = NULL;
    size_t *numbers = NULL, count = 0;
    if (!bundle_keep_file(&subject->builder, &path, err) ||
        !examples_load(arena, &examples, &numbers, &count, bench, path, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!reproduce(subject, lab, &examples[i], err))
            return fail_context(err, "%s, sample %zu", path_name(path), numbers[i]);
        if (!alike && text_equal(examples[i].id, bench->id)) alike = &examples[i];
    }
    if (alike && !subject_build(arena, subject, lab, built.builder.origin, alike, err)) return false;
    subject->build_seconds = built.build_seconds;
    subject->examples = count;
    return true;
}
