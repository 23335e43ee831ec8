#include "harness/code/lines.h"

#include "base/file.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

struct lines {
    struct arena *arena;
    int fd;
    Dwarf *dwarf;
};

static void close_lines(void *object) {
    struct lines *lines = object;
    dwarf_end(lines->dwarf);
    close(lines->fd);
}

struct lines *lines_open(struct arena *arena, const char *path) {
    struct lines *lines = arena_alloc(arena, 1, sizeof *lines);
    *lines = (struct lines){arena, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (lines->fd < 0) return NULL;
    lines->dwarf = dwarf_begin(lines->fd, DWARF_C_READ);
    arena_own(arena, lines, close_lines);
    return lines->dwarf ? lines : NULL;
}

/* Each unit is asked, since LLVM writes no table of their addresses. TVM gives every instruction line 0. */
const char *lines_find(const struct lines *lines, uint64_t address) {
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; lines && dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
        Dwarf_Line *line = dwarf_haspc(&die, address) > 0 ? dwarf_getsrc_die(&die, address) : NULL;
        const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
        int number = 0;
        if (file && dwarf_lineno(line, &number) == 0 && number > 0)
            return arena_printf(lines->arena, "%s:%d", path_name(file), number);
    }
    return NULL;
}
