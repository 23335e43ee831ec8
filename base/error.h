/* Errors. A function that can fail returns false and fills the caller's `struct error`; only the programs print. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum error_kind {
    ERR_NONE,
    ERR_INPUT,       /* bad usage or a bad file: the user can mend it */
    ERR_SYSTEM,      /* the machine, the disk or the network failed */
    ERR_INTERRUPTED, /* the user asked to stop */
    /* The rest end one case, not the run. */
    ERR_SKIPPED,
    ERR_FAILED,
    ERR_WRONG,
    ERR_CRASHED,
    ERR_TIMEOUT,
};

/* Holds no pointers, so it can cross a worker's socket. Text that does not fit is cut. */
struct error {
    enum error_kind kind;
    char context[512]; /* what was being done */
    char cause[3072];
    char hint[512]; /* the next step */
};

/* In place of `err`, where the caller does not care why a call fails. */
#define ERROR_IGNORED (&(struct error){0})

/* Starts a new error, dropping any earlier context and hint. The arguments may point into `err`. */
void error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
/* The same for a failed system call: ERR_SYSTEM, with the text of errno appended. */
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* For a file that could not be used: ERR_SYSTEM if errno blames the machine and not the file, else `otherwise`. */
enum error_kind error_kind_of_errno(enum error_kind otherwise);
/* Puts "text: " before the context so far. */
void error_add_context(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_set_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* What error_print() prints, without the last newline. */
void error_format(char *text, size_t size, const struct error *err);
void error_print(const struct error *err, FILE *stream);

static inline bool error_ends_one_case(const struct error *err) {
    return err->kind >= ERR_SKIPPED;
}

/* Has bad input end only the case that it belongs to. A failure of the system still ends the run. Returns false. */
static inline bool fail_one_case(struct error *err) {
    if (err->kind == ERR_INPUT) err->kind = ERR_FAILED;
    return false;
}

/* The setters as expressions that are false, for `return fail(...)`. */
static inline bool error_false(void) {
    return false;
}
#define fail(...) (error_set(__VA_ARGS__), error_false())
#define fail_errno(...) (error_set_errno(__VA_ARGS__), error_false())
#define fail_context(...) (error_add_context(__VA_ARGS__), error_false())
#define fail_hint(...) (error_set_hint(__VA_ARGS__), error_false())
