/* The collector: an HTTP server that takes runs and serves the site. docs/tracker.md lists its routes. */
#pragma once

#include "base/embedded.h"
#include "base/text.h"

struct collector_settings {
    const char *data_folder;
    const char *address; /* HOST:PORT */
    const struct embedded_file *view;
    FILE *log; /* gets a line for each upload and each failure */
};

struct collector;

/* Serves from threads of its own until collector_stop(). The settings must last as long. On failure *out is NULL. */
bool collector_start(struct collector **out, const struct collector_settings *settings, struct error *err);
const char *collector_url(const struct collector *collector);
/* Lets a run that is being stored finish, and closes every connection. Accepts NULL. */
void collector_stop(struct collector *collector);
