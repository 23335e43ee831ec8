// Kernels that reach code through the tables of C++. See mutant.h.
#include "mutant.h"

namespace {

struct Shape {
    virtual long area(long x) const {
        return x;
    }
};
struct Square : Shape {
    long area(long x) const override {
        return x * x + 5 + EDIT(virtual_call);
    }
};

struct Small {
    long value;
};
struct Large : Small {
    explicit Large(long value) : Small{value} {}
};
struct Other {};

template <bool, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };

struct Guard {
    long &count;
    ~Guard() {
        count += 30 + EDIT(exception__cleanup);
    }
};

APART void raise(long x) {
    if (x & 1) throw Large(x + 8 + EDIT(thrown));
}

APART void guarded(long x, long &count) {
    const Guard guard{count}; // NOLINT(clang-analyzer-deadcode.DeadStores)
    raise(x);
    __builtin_unreachable();
}

struct Global {
    long value;
    APART Global() noexcept : value(81 + EDIT(global_object)) {
        __asm__ volatile("" : : "r"(this) : "memory");
    }
} global;

} // namespace

APART const Shape *shape_for(long x) {
    static const Shape shape;
    static const Square square;
    return x & 1 ? &square : &shape;
}

extern "C" long plain(long x) {
    return x * x + 3 + EDIT(plain);
}
extern "C" long virtual_call(long x) {
    return shape_for(x)->area(x);
}
extern "C" long global_object(long x) {
    return global.value + x;
}

extern "C" long exception(long x) {
    long count = 0;
    try {
        guarded(x | 1, count);
    } catch (const Choice<EDIT(exception__type), Other, Small>::Type &) {
        return count + 100 + EDIT(exception__handler);
    } catch (...) {
        return count;
    }
    return 0;
}

extern "C" long thrown(long x) {
    try {
        raise(x);
    } catch (const Small &small) {
        return small.value;
    }
    return 0;
}
