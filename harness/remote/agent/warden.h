/* Sees to it that nothing outlives the agent, however that ends and whatever a build has left behind. */
#pragma once

#include "base/error.h"

/* Forks, and returns in the child. The parent passes signals on, kills all that remains after the child, and exits as
 * that did. Call it before any thread is started. */
bool warden_post(struct error *err);
