/* programs.py writes this file anew for each side of each cell. */
#include "work.h"

struct work work = {.units = 1000, .block = 1 << 15};
