#include "harness/roof/roof.h"

#include <math.h>

/* A reduction or a matrix-vector product writes less than this part of its buffers. */
static const double FEW_STORES = 1.0 / 16;

struct demand demand_of(const struct bench_case *bench, const struct function *function) {
    double all = 0, written = 0;
    size_t narrowest[2] = {SIZE_MAX, SIZE_MAX}; /* among the floats: of buffers, and of scalars */
    for (const struct arg *arg = function->args; arg < function->args + function->arg_count; arg++) {
        bool is_scalar = arg->role == ROLE_SCALAR || arg->role == ROLE_RETURN;
        if (!dtype_is_integer(arg->type) && arg->role != ROLE_SCRATCH && arg->type->size < narrowest[is_scalar])
            narrowest[is_scalar] = arg->type->size;
        if (is_scalar) continue;
        all += (double)arg_bytes(arg);
        if (arg->role != ROLE_IN) written += (double)arg_bytes(arg);
    }
    size_t size = narrowest[all == 0];
    return (struct demand){
        .flops = size == sizeof(float) || size == sizeof(double) ? bench->flops : 0,
        .precision = size == sizeof(double) ? FLOAT64 : FLOAT32,
        .bytes = bench->bytes,
        .working_set = all == 0      ? bench->bytes
                       : bench->cold ? INFINITY
                                     : fmin(all, bench->bytes),
        .only_reads = written < FEW_STORES * all,
    };
}

static const struct memory_level *level_holding(const struct roof *roof, double bytes) {
    for (const struct memory_level *level = roof->levels; level < roof->levels + roof->level_count; level++)
        if (!level->capacity || bytes <= (double)level->capacity) return level;
    return NULL;
}

json_t *roof_share(struct arena *arena, const struct roof *roof, struct demand demand, double seconds) {
    const struct memory_level *level = demand.bytes > 0 ? level_holding(roof, demand.working_set) : NULL;
    if (seconds <= 0 || (!level && demand.flops <= 0)) return NULL;
    double gflops = roof->gflops[demand.precision];
    double bandwidth = !level ? INFINITY : demand.only_reads ? level->read : level->bandwidth;
    double computing = 1e-9 * demand.flops / gflops, moving = 1e-9 * demand.bytes / bandwidth;
    const char *precision = precision_name(demand.precision);
    json_t *share =
        json_pack("{sfsssi}", "share", fmax(computing, moving) / seconds, "bound",
                  level && moving > computing ? level->name : precision, "threads", hwloc_bitmap_weight(roof->cpus));
    if (demand.flops > 0) json_object_update_new(share, json_pack("{sssf}", "precision", precision, "gflops", gflops));
    if (level) json_object_update_new(share, json_pack("{sssf}", "level", level->name, "bandwidth", bandwidth));
    if (level && demand.flops > 0) json_object_set_new(share, "intensity", json_real(demand.flops / demand.bytes));
    return json_own(arena, share);
}
