#include "base/random.h"
#include "results/runfile/read.h"

#include "tests/unit/test.h"

#define HEAD "{'format':1,'id':'r','machine':{'name':'m'},"
#define CASE(members) HEAD "'cases':[{'id':'a'," members "}]}"
#define TIME(members) CASE("'status':'ok','metrics':{'time':{" members "}}")

/* The texts here have ' in place of ", to be legible. */
static bool parse(struct arena *arena, struct run *run, const char *sketch, struct error *err) {
    char *text = arena_strdup(arena, sketch);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return run_parse(arena, run, text, strlen(text), err);
}

TEST(the_minimal_file_is_enough_and_unknown_fields_are_skipped) {
    struct arena arena = {0};
    struct error err;
    struct run run;
    const char *text = TIME("'value':2,'unit':'s','better':'lower','samples':[1,2.0,3],'new':[{}]");
    assert_ok(parse(&arena, &run, text, &err), &err);
    assert_string_equal(run.project, "default");
    assert_null(run.commit.id);
    assert_null(run.started);
    const struct metric *time = case_metric(&run.cases[0], "time");
    assert_true(time->value == 2 && time->sample_count == 3 && time->samples[2] == 3);
    arena_free(&arena);
}

TEST(a_case_that_is_not_ok_has_no_time) {
    struct arena arena = {0};
    struct error err;
    struct run run;
    const char *text = CASE("'status':'wrong','metrics':{'time':{'value':1,'unit':'s','better':'lower'},"
                            "'size':{'value':9,'unit':'B','better':'lower'}}");
    assert_ok(parse(&arena, &run, text, &err), &err);
    assert_null(case_metric(&run.cases[0], "time"));
    assert_non_null(case_metric(&run.cases[0], "size"));
    arena_free(&arena);
}

TEST(a_mistake_names_its_field) {
    static const char *const rows[][2] = {
        {"", "run file:1:0"},
        {"[]", "one JSON object"},
        {"{}", "format is missing"},
        {"{'format':2}", "format is 2, which is newer"},
        {"{'format':'1'}", "format must be a number, not a string"},
        {"{'format':1,'type':'note'}", "type must be \"run\""},
        {"{'format':1,'id':'../x'}", "id must be 1 to 128"},
        {"{'format':1,'id':'r','machine':'m'}", "machine must be an object"},
        {"{'format':1,'id':'r','machine':{'name':''}}", "machine.name is empty"},
        {HEAD "'project':'a\\nb','cases':[]}", "project holds a control character"},
        {HEAD "'started':'2026-01-31 12:00','cases':[]}", "started must be a time"},
        {HEAD "'commit':{'id':'c','depth':1.5},'cases':[]}", "commit.depth must be a count"},
        {HEAD "'commit':{'id':'c','parents':[1]},'cases':[]}", "commit.parents[0] must be a string"},
        {HEAD "'cases':null}", "cases is missing"},
        {HEAD "'cases':[3]}", "cases[0] must be an object"},
        {CASE("'status':'fine'"), "cases[0].status must be ok, wrong"},
        {CASE("'status':'ok'},{'id':'a','status':'ok'"), "cases[1].id repeats \"a\""},
        {CASE("'status':'ok','checked':1"), "cases[0].checked must be a boolean"},
        {TIME("'unit':'s','better':'lower'"), "cases[0].metrics.time.value is missing"},
        {TIME("'value':-1,'unit':'s','better':'lower'"), "time.value is negative"},
        {TIME("'value':1e300,'unit':'s','better':'lower'"), "time.value is beyond the limit"},
        {TIME("'value':1,'unit':'ms','better':'lower'"), "time.unit must be \"s\""},
        {TIME("'value':1,'unit':'s','better':'less'"), "time.better must be"},
        {TIME("'value':1,'unit':'s','better':'lower','samples':[1,null]"), "time.samples[1] must be a number"},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct arena arena = {0};
        struct error err = {0};
        struct run run;
        if (parse(&arena, &run, rows[i][0], &err)) fail_msg("accepted %s", rows[i][0]);
        assert_int_equal(err.kind, ERR_INPUT);
        assert_contains(err.cause, rows[i][1]);
        arena_free(&arena);
    }
}

TEST(times_may_have_fractions_and_offsets) {
    double seconds = 0;
    assert_true(run_parse_time(&seconds, "1970-01-02T00:00:00Z") && seconds == 86400);
    assert_true(run_parse_time(&seconds, "1970-01-02 02:00:00.5+02:00") && seconds == 86400.5);
    assert_false(run_parse_time(&seconds, "1970-01-02T00:00:00"));
    assert_false(run_parse_time(&seconds, "1970-13-02T00:00:00Z"));
}

static const char *random_name(struct arena *arena, struct random *random) {
    static const char *const pieces[] = {"a", "/n=1", "\"", "\\", "<b>", "行列", "%2F", " ", "'"};
    const char *name = "x";
    for (uint64_t left = random_below(random, 5); left; left--)
        name = arena_printf(arena, "%s%s", name, pieces[random_below(random, ARRAY_LEN(pieces))]);
    return name;
}

static json_t *random_description(struct arena *arena, struct random *random) {
    return random_below(random, 2) ? NULL : json_own(arena, json_pack("{s:[i]}", random_name(arena, random), 7));
}

static void add_random_case(struct arena *arena, struct random *random, struct run *run) {
    struct case_result *result = ARENA_PUSH(arena, run->cases, run->case_count);
    result->id = arena_printf(arena, "%zu%s", run->case_count, random_name(arena, random));
    result->status = random_below(random, 2) ? CASE_OK : (enum case_status)random_below(random, CASE_STATUS_COUNT);
    result->checked = random_below(random, 2);
    if (random_below(random, 2)) result->notes = STRINGS(arena, random_name(arena, random));
    json_t **descriptions[] = {&result->params, &result->absent, &result->sampling};
    result->artifact = artifact_read(arena, random_description(arena, random));
    result->toolchain = toolchain_read(arena, random_description(arena, random));
    result->placement = placement_read(arena, random_description(arena, random));
    for (size_t i = 0; i < ARRAY_LEN(descriptions); i++) *descriptions[i] = random_description(arena, random);
    double samples[] = {random_unit(random) * 1e-9, random_unit(random), random_unit(random) * 1e12};
    if (result->status == CASE_OK)
        case_add_metric(arena, result, (struct metric_def){"time", .unit = "s"}, samples, 1 + random_below(random, 3));
    else
        result->message = random_name(arena, random);
    case_add_metric(arena, result, (struct metric_def){random_name(arena, random), .unit = "B"}, samples, 3)
        ->def.higher_is_better = random_below(random, 2);
}

static char *random_run_text(struct arena *arena, struct random *random) {
    struct run run = {.id = "20260131T120000Z-0a", .started = "2026-01-31T12:00:00Z", .version = "1.2"};
    run.project = random_name(arena, random);
    run.machine = random_name(arena, random);
    run.duration = random_unit(random);
    run.interrupted = random_below(random, 2);
    run.environment = random_description(arena, random);
    if (random_below(random, 3)) {
        run.commit = (struct run_commit){"c", STRINGS(arena, "a", "b"), .author = "Ada", .time = run.started};
        run.commit.subject = random_name(arena, random);
        run.commit.branch = random_name(arena, random);
        run.commit.depth = (int64_t)random_below(random, 3);
        run.commit.dirty = random_below(random, 2);
    }
    for (uint64_t left = random_below(random, 4); left; left--) add_random_case(arena, random, &run);
    return run_format(arena, &run);
}

TEST(what_is_written_is_read_back) {
    struct random random = {1};
    for (int round = 0; round < 300; round++) {
        struct arena arena = {0};
        struct error err;
        struct run run;
        const char *text = random_run_text(&arena, &random);
        assert_ok(run_parse(&arena, &run, text, strlen(text), &err), &err);
        assert_string_equal(run_format(&arena, &run), text);
        arena_free(&arena);
    }
}

TEST(a_damaged_file_is_refused_or_can_be_written_and_read_again) {
    static const char bytes[] = "\"{}[],:-e019 tx\\\xff";
    struct random random = {2};
    int accepted = 0;
    for (int round = 0; round < 3000; round++) {
        struct arena arena = {0};
        struct error err = {0};
        struct run run, again;
        char *text = random_run_text(&arena, &random);
        size_t length = strlen(text), at = random_below(&random, length);
        text[at] = bytes[random_below(&random, sizeof bytes)];
        if (run_parse(&arena, &run, text, length, &err)) {
            text = run_format(&arena, &run);
            assert_ok(run_parse(&arena, &again, text, strlen(text), &err), &err);
            accepted++;
        } else {
            assert_int_equal(err.kind, ERR_INPUT);
        }
        arena_free(&arena);
    }
    assert_in_range(accepted, 100, 2900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_minimal_file_is_enough_and_unknown_fields_are_skipped),
        cmocka_unit_test(a_case_that_is_not_ok_has_no_time),
        cmocka_unit_test(a_mistake_names_its_field),
        cmocka_unit_test(times_may_have_fractions_and_offsets),
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(a_damaged_file_is_refused_or_can_be_written_and_read_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
