#include "base/random.h"

struct random random_from_text(const char *seed) {
    struct random random = {0};
    for (; *seed; seed++) random.state = random_next(&random) ^ (unsigned char)*seed;
    return random;
}
