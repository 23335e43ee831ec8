#include "results/site/data.h"
#include "results/site/site.h"
#include "results/sql.h"

static const char *content_type(const char *path) {
    static const struct {
        const char *suffix, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (text_ends(path, types[i].suffix)) return types[i].type;
    return "application/octet-stream";
}

bool site_read(struct store *store, struct arena *arena, struct site_file *file, const struct embedded_file *view,
               const char *path, struct error *err) {
    *file = (struct site_file){.type = content_type(path)};
    for (; view->name; view++) {
        if (!text_equal(view->name, path)) continue;
        file->data = view->data;
        file->length = (size_t)(view->end - view->data);
        return true;
    }
    bool ok =
        sql_begin_reading(store, err) && sql_finish(store, site_data_file(store, arena, &file->data, path, err), err);
    if (file->data) file->length = strlen(file->data);
    return ok;
}
