#include "harness/build/fingerprint.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>

struct timespec fingerprint_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static bool is_before(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

struct timespec fingerprint_mark_time(void) {
    struct timespec exact, mark;
    clock_gettime(CLOCK_REALTIME, &exact);
    for (int naps = 0; !is_before(exact, mark = fingerprint_clock()) && naps < 50; naps++) clock_sleep(0.001);
    return mark;
}

bool fingerprint_is_since(const struct stat *info, struct timespec time) {
    return !is_before(info->st_ctim, time);
}

bool fingerprint_changed_since(const char *path, struct timespec time) {
    struct stat info;
    return stat(path, &info) == 0 && fingerprint_is_since(&info, time);
}

static struct digest unknown_digest(void) {
    SCRATCH_ARENA(arena);
    struct digest digest = hash_strings(STRINGS(&arena, hash_random_hex(&arena, 16)));
    digest.hex[0] = UNREADABLE_MARK;
    return digest;
}

/* Returns false, with the digest set, if there is no file or folder to read. */
static bool take_stamp(struct fingerprint *print, struct stat *info, const char *path) {
    *print = (struct fingerprint){"", {""}};
    if (stat(path, info) != 0) {
        if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG && errno != ELOOP)
            print->digest = unknown_digest();
        return false;
    }
    if (!S_ISREG(info->st_mode) && !S_ISDIR(info->st_mode)) return false;
    /* A second change within the clock's tick would leave the same stamp. */
    if (is_before(info->st_ctim, fingerprint_clock()))
        snprintf(print->stamp, sizeof print->stamp, "%jx:%jx:%jx:%jx.%lx", (uintmax_t)info->st_dev,
                 (uintmax_t)info->st_ino, (uintmax_t)info->st_size, (uintmax_t)info->st_ctim.tv_sec,
                 (unsigned long)info->st_ctim.tv_nsec);
    return true;
}

static struct digest digest_of(const char *path, mode_t mode) {
    SCRATCH_ARENA(arena);
    struct strings names;
    struct digest digest;
    if (S_ISDIR(mode)) return folder_list(&arena, &names, path, ERROR_IGNORED) ? hash_strings(names) : unknown_digest();
    if (!hash_file(&digest, path, ERROR_IGNORED)) return unknown_digest();
    /* A kept copy has the mode of its original, so chmod +x must count as a change. */
    return mode & S_IXUSR ? hash_strings(STRINGS(&arena, digest.hex, "executable")) : digest;
}

struct fingerprint fingerprint_take(struct fingerprints *known, const char *path) {
    struct fingerprint print;
    struct stat info;
    if (!take_stamp(&print, &info, path)) return print;
    struct digest *digest = print.stamp[0] ? map_get(&known->by_stamp, print.stamp) : NULL;
    if (!digest) {
        digest = arena_alloc(known->arena, 1, sizeof *digest);
        *digest = digest_of(path, info.st_mode);
        map_put(known->arena, &known->by_stamp, print.stamp, digest);
    }
    print.digest = *digest;
    return print;
}

const char *fingerprint_text(struct arena *arena, struct fingerprints *known, const char *path) {
    struct fingerprint print = fingerprint_take(known, path);
    return arena_strdup(arena, print.digest.hex);
}

bool fingerprints_add(struct fingerprints *known, json_t *list, const char *path, const char *original) {
    struct fingerprint print = fingerprint_take(known, original ? original : path), copy;
    struct stat info;
    if (original) take_stamp(&copy, &info, path);
    const char *stamp = original ? copy.stamp : print.stamp;
    return json_array_append_new(list, json_pack("[sss]", path, stamp, print.digest.hex)) == 0;
}

const char *fingerprints_path(const json_t *list, size_t index) {
    const char *path = json_string_value(json_array_get(json_array_get(list, index), 0));
    return path ? path : "";
}

bool fingerprints_match(struct fingerprints *known, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *path = NULL, *stamp = NULL, *digest = NULL;
        struct fingerprint print;
        struct stat info;
        if (json_unpack(json_array_get(list, i), "[sss]", &path, &stamp, &digest) != 0) return false;
        if (take_stamp(&print, &info, path) && *stamp && text_equal(print.stamp, stamp)) continue;
        print = fingerprint_take(known, path);
        if (!text_equal(print.digest.hex, digest)) return false;
    }
    return json_is_array(list);
}
