/* Files and paths. Failures name the path. */
#pragma once

#include "base/text.h"

#include <sys/stat.h>

/* `name` itself if it is absolute. */
char *path_join(struct arena *arena, const char *folder, const char *name);
char *path_parent(struct arena *arena, const char *path);
const char *path_name(const char *path);
/* The absolute path without links, or NULL with errno set if nothing is there. */
char *path_resolve(struct arena *arena, const char *path);
/* For a path that need not exist: resolves the folders that do, and appends the rest. A link to a file stays. */
const char *path_resolve_partly(struct arena *arena, const char *path);
/* The part of `path` below `folder`: "" if they are equal, NULL if it lies elsewhere. Compares text only. */
const char *path_below(const char *folder, const char *path);
/* The folder that an XDG variable names, or else `usual` in the home folder. */
const char *path_of_user(struct arena *arena, const char *variable, const char *usual);
/* An absolute path with "." and ".." worked out by its text, whatever is a link. */
const char *path_without_dots(struct arena *arena, const char *path);
/* The first folder on the way from `folder` to `name` in it that is really a link or a file, as a name; else NULL. */
const char *path_obstacle(struct arena *arena, const char *folder, const char *name);

/* Both are false where the system cannot tell, so ask the one whose false answer is safe. */
bool file_exists(const char *path);
bool file_is_absent(const char *path);
bool file_is_folder(const char *path);

/* Reads a whole file and puts a NUL after it. `length` may be NULL.
 * A file that cannot be opened or is longer than `limit` is ERR_INPUT, unless the machine is at fault. */
bool file_read(struct arena *arena, char **data, size_t *length, const char *path, size_t limit, struct error *err);
/* The trimmed content of a small file such as those in /sys, or NULL. */
char *file_read_value(struct arena *arena, const char *path);

/* Replaces `path` in one step, so that no reader sees half a file. After a failure the old one is still there. */
bool file_write(const char *path, const void *data, size_t length, struct error *err);
/* The same, and returns only once the file and its name would survive a power cut. */
bool file_write_durably(const char *path, const void *data, size_t length, struct error *err);
/* Copies the content and the permissions, replacing `to` in one step. */
bool file_copy(const char *from, const char *to, struct error *err);

/* Makes the folder and any missing parents. */
bool folder_make(const char *path, struct error *err);
/* The names in a folder, sorted. */
bool folder_list(struct arena *arena, struct strings *names, const char *path, struct error *err);
/* Appends the names in a folder that have the suffix and are not hidden, without it. A missing folder has none. */
bool folder_list_stems(struct arena *arena, struct strings *stems, const char *path, const char *suffix,
                       struct error *err);
/* Appends the paths of the files at any depth under a folder, in order. Leaves out hidden names, Python's bytecode,
 * linked folders and the folder `except`, which may be NULL. More than 100,000 files is ERR_FAILED. */
bool folder_list_files(struct arena *arena, struct strings *files, const char *path, const char *except,
                       struct error *err);
/* Removes a file, or a folder with all that it holds, following no link. Nothing there is no error. */
bool file_remove_tree(const char *path, struct error *err);
/* Has arena_free() remove the file, and gives the path back. */
const char *file_remove_later(struct arena *arena, const char *path);
/* Makes the --data folder, marked so that git ignores it, and gives its absolute path. */
bool folder_make_data(struct arena *arena, const char **absolute, const char *path, struct error *err);
