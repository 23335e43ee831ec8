/* Files compiled into a program by embed_files() in cmake/embed.cmake. */
#pragma once

/* A table of these ends with a NULL name. The content runs from `data` to `end`, and a NUL follows it. */
struct embedded_file {
    const char *name;
    const char *data;
    const char *end;
};

#define EMBED_BLOB(symbol, path)                                                                                       \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n" #symbol "_end: .byte 0\n.popsection");         \
    extern const char(symbol)[] __attribute__((visibility("hidden")));                                                 \
    extern const char symbol##_end[] __attribute__((visibility("hidden")))
