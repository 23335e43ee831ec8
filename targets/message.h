/* Messages and files over a link. Each function fails with ERR_SYSTEM once the link has ended. */
#pragma once

#include "targets/link.h"

/* Takes the caller's reference. NULL, which jansson gives for text that is not UTF-8, is ERR_INPUT. */
bool message_send(struct link *link, json_t *message, struct error *err);
/* *message is NULL if none came in that time. */
bool message_receive(struct link *link, struct arena *arena, json_t **message, double seconds, struct error *err);

/* Sends the text as a file. */
bool message_send_text(struct link *link, const char *text, struct error *err);
/* `name` is for errors. After sending has failed, as it does at Ctrl-C, the link is of no more use. */
bool message_send_file(struct link *link, FILE *from, const char *name, struct error *err);
bool message_receive_file(struct link *link, FILE *to, const char *name, size_t limit, struct error *err);

/* A new object from which message_read_error() restores the error. */
json_t *message_of_error(const struct error *err);
void message_read_error(struct error *err, const json_t *object);
