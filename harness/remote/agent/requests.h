/* Inside the agent. */
#pragma once

#include "harness/jobs/session.h"
#include "targets/message.h"

struct agent {
    struct arena *arena;
    struct link *link;
    const char *node;
    const char *folder, *work, *outbox; /* absolute, once opened */
    const char *order;                  /* home's name for the command that this job is part of */
    bool is_stored;                     /* its runs are */
    struct machine_lock lock;           /* held while unpacking, which would disturb a run */
    struct errand errand;
    struct session *session;
};

struct exchange {
    struct arena *arena; /* lasts until it is answered */
    json_t *body, *answer;
};

/* Unpacks the body, as json_unpack() does. */
bool request_read(const struct exchange *request, struct error *err, const char *format, ...);
/* Waits for home's next message. */
bool agent_listen(struct agent *agent, struct arena *arena, json_t **message, struct error *err);

/* workplace.c */
bool agent_open(struct agent *agent, struct exchange *request, struct error *err);
bool agent_examine(struct agent *agent, struct exchange *request, struct error *err);
/* outbox.c */
bool outbox_deliver(void *agent, const struct run *run, struct error *err);
bool outbox_empty(struct agent *agent, struct error *err);
/* parcels.c */
bool agent_list_lacking(struct agent *agent, struct exchange *request, struct error *err);
bool agent_take_files(struct agent *agent, struct exchange *request, struct error *err);
bool agent_receive_file(struct agent *agent, const char *path, struct error *err);
/* repos.c */
bool agent_open_repo(struct agent *agent, struct exchange *request, struct error *err);
bool agent_update_repo(struct agent *agent, struct exchange *request, struct error *err);
bool agent_check_out(struct agent *agent, struct exchange *request, struct error *err);
/* work.c */
bool agent_begin(struct agent *agent, struct exchange *request, struct error *err);
bool agent_build(struct agent *agent, struct exchange *request, struct error *err);
bool agent_measure(struct agent *agent, struct exchange *request, struct error *err);
bool agent_compare(struct agent *agent, struct exchange *request, struct error *err);
bool agent_bisect(struct agent *agent, struct exchange *request, struct error *err);
bool agent_visit(struct agent *agent, struct exchange *request, struct error *err);
