/* The store's tables, as numbered migrations. */
#pragma once

#include "results/store/store.h"

/* SQLite's application_id of a store: "PLMB". */
enum { SCHEMA_APPLICATION_ID = 0x504c4d42 };

/* Item N takes a store from version N to N + 1. Append only: stores in use have run the earlier ones. */
struct strings schema_migrations(void);

/* Applies the migrations that the store lacks, all or none. A store that is ahead of them is ERR_INPUT. */
bool schema_migrate(struct store *store, struct strings migrations, struct error *err);
