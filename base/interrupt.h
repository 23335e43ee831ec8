/* Ctrl-C and its kin, as a flag that every wait looks at, so that finished work can be saved first. */
#pragma once

#include "base/error.h"

/* Catches SIGINT, SIGTERM and SIGHUP, unless they were ignored, as under nohup. Ignores SIGPIPE. */
void interrupt_install(void);
/* The signal that came, or 0. */
int interrupt_signal(void);
/* Fails with ERR_INTERRUPTED once a signal has come. */
bool interrupt_check(struct error *err);
/* If a signal came, dies of it, so that a calling shell stops too. */
void interrupt_reraise(void);
