#include "harness/code/registers.h"

struct value value_of_range(struct int_range range) {
    return (struct value){range, .goal = UNBOUNDED, .pointer = NO_POINTER, .bits = 64};
}

static bool is_pointer(struct value value) {
    return value.pointer != NO_POINTER;
}

/* Its lowest bits. Those cannot serve as an address. */
static struct value lowest(struct value value, unsigned bits) {
    if (bits == 64 && value.bits == 64) return value;
    bool is_kept = !is_pointer(value) && bits <= value.bits && range_fits(value.range, bits);
    struct value part = value_of_range(is_kept ? value.range : range_of_bits(bits));
    part.goal = is_kept ? value.goal : UNBOUNDED;
    part.loaded = value.loaded;
    part.mixed = bits == 64 ? value.mixed : 0;
    return part;
}

struct value value_join(struct value a, struct value b) {
    unsigned bits = a.bits < b.bits ? a.bits : b.bits;
    struct value joined = value_of_range(ANY_NUMBER);
    if (a.pointer == b.pointer) {
        joined = b;
        joined.range = range_join(lowest(a, bits).range, lowest(b, bits).range);
        joined.near = least_of(a.near, b.near);
        joined.goal = b.goal == UNBOUNDED ? a.goal : b.goal;
        joined.bits = bits;
    }
    joined.mixed = a.mixed | b.mixed | (a.pointer == b.pointer ? 0 : pointer_bit(a.pointer) | pointer_bit(b.pointer));
    joined.loaded = a.loaded | b.loaded;
    return joined;
}

static void touch(struct tracking *tracking, struct value address, int64_t size) {
    tracking->escaped |= address.mixed;
    if (!is_pointer(address)) return;
    struct usage *usage = &tracking->usages.items[address.pointer];
    usage->is_accessed |= size > 0;
    usage->low = least_of(usage->low, address.range.low);
    usage->high = greatest_of(usage->high, address.range.high + size);
    usage->near_low = least_of(usage->near_low, address.near);
    usage->near_high = greatest_of(usage->near_high, address.near + size);
}

void value_escape(struct tracking *tracking, struct value value) {
    touch(tracking, value, 0);
    if (is_pointer(value)) tracking->usages.items[value.pointer].escapes = true;
}

/* For an operation that is only followed on numbers. */
static struct value as_number(struct tracking *tracking, struct value value) {
    value_escape(tracking, value);
    value.mixed = 0;
    return is_pointer(value) ? value_of_range(ANY_NUMBER) : value;
}

static struct value value_of(const struct registers *registers, struct step_operand operand, unsigned bits) {
    if (operand.is_constant) return value_of_range(range_of(operand.constant));
    return operand.number == NO_REGISTER ? value_of_range(range_of_bits(bits))
                                         : lowest(registers->values[operand.number], bits);
}

static int64_t nearest_to_zero(struct int_range range) {
    return range.low >= 0 ? range.low : range.high <= 0 ? least_of(range.high, -1) : 0;
}

static struct value add(struct tracking *tracking, struct value a, struct value b) {
    struct value sum = is_pointer(a) || (!is_pointer(b) && !b.range.stride) ? a : b;
    struct value other = as_number(tracking, is_pointer(a) || (!is_pointer(b) && !b.range.stride) ? b : a);
    tracking->escaped |= sum.mixed;
    sum.mixed = 0;
    sum.range = range_add(sum.range, other.range);
    sum.goal = other.range.stride || sum.goal == UNBOUNDED ? UNBOUNDED : range_of(sum.goal + other.range.low).high;
    if (!is_pointer(sum)) return sum;
    struct usage *usage = &tracking->usages.items[sum.pointer];
    usage->is_moved |= other.range.low || other.range.high;
    usage->is_scaled |= other.range.stride > 1;
    usage->is_relative |= (other.loaded & pointer_bit(sum.pointer)) != 0;
    sum.near = least_of(greatest_of(sum.near + nearest_to_zero(other.range), -UNBOUNDED), UNBOUNDED);
    return sum;
}

static struct value multiply(struct tracking *tracking, struct value value, int64_t factor) {
    return factor == 1 ? value : value_of_range(range_multiply(as_number(tracking, value).range, factor));
}

static struct value address_of(struct tracking *tracking, const struct registers *registers,
                               const struct memory_operand *memory, unsigned bits) {
    struct value base = value_of_range(range_of(0)), index = base;
    if (memory->base != NO_REGISTER) base = lowest(registers->values[memory->base], bits);
    if (memory->index != NO_REGISTER)
        index = multiply(tracking, lowest(registers->values[memory->index], bits), memory->scale);
    return add(tracking, add(tracking, base, index), value_of_range(range_of(memory->displacement)));
}

/* Returns the pointer through which it loads a distance, if it does. */
static pointer_set access_memory(struct tracking *tracking, const struct registers *registers,
                                 const struct code_step *step) {
    if (step->distance_at || (!step->memory.size && !step->memory.is_unbounded)) return 0;
    struct value address = address_of(tracking, registers, &step->memory, 64);
    touch(tracking, address, step->memory.size);
    if (step->memory.is_unbounded) value_escape(tracking, address);
    return step->memory.size >= 4 ? pointer_bit(address.pointer) : 0;
}

/* Two pointers, such as the start and the end of an array, can be compared without knowing more than their distance. */
static bool relate(struct tracking *tracking, size_t index, struct value a, struct value b) {
    if (!is_pointer(a) || !is_pointer(b) || a.mixed || b.mixed) return false;
    const struct flow_pointer *pointers = tracking->flow->pointers;
    tracking->usages.distances[index] = (int64_t)(pointers[a.pointer].address - pointers[b.pointer].address);
    return true;
}

static struct value subtract(struct tracking *tracking, size_t index, struct value a, struct value b) {
    if (relate(tracking, index, a, b)) return value_of_range(range_add(a.range, range_multiply(b.range, -1)));
    struct value difference = add(tracking, a, multiply(tracking, b, -1));
    if (is_pointer(difference) && b.range.stride && difference.near == a.near) difference.near--;
    return difference;
}

static struct int_range masked(struct int_range a, struct int_range b) {
    int64_t high = least_of(a.low >= 0 ? a.high : UNBOUNDED, b.low >= 0 ? b.high : UNBOUNDED);
    return high < UNBOUNDED ? (struct int_range){0, high, high > 0} : ANY_NUMBER;
}

static struct int_range shifted_right(struct int_range a, unsigned bits, unsigned shift) {
    if (!range_fits(a, 63)) return range_of_bits(bits - shift);
    return (struct int_range){a.low >> shift, a.high >> shift, a.low >> shift != a.high >> shift};
}

static struct value selected(const struct registers *registers, const struct code_step *step) {
    struct registers taken = *registers, left = *registers;
    registers_assume(&taken, step->condition);
    registers_assume(&left, step->condition ^ 1);
    return value_join(value_of(&left, step->to, step->to.bits), value_of(&taken, step->from, step->to.bits));
}

static struct value result_of(struct tracking *tracking, const struct registers *registers, size_t index,
                              pointer_set loaded) {
    const struct flow_step *place = &tracking->flow->steps[index];
    const struct code_step *step = &place->step;
    unsigned bits = step->to.bits;
    struct value to = value_of(registers, step->to, bits), from = value_of(registers, step->from, step->from.bits);
    from.loaded |= loaded;
    switch (step->action) {
    case ACTION_MOVE: return from;
    case ACTION_EXTEND_SIGN:
        if (!range_fits(from.range, step->from.bits - 1U)) from.range = ANY_NUMBER;
        return from;
    case ACTION_ADD: return add(tracking, to, from);
    case ACTION_SUBTRACT: return subtract(tracking, index, to, from);
    case ACTION_MULTIPLY: return multiply(tracking, from, step->factor);
    case ACTION_AND: return value_of_range(masked(as_number(tracking, to).range, as_number(tracking, from).range));
    case ACTION_SHIFT_RIGHT:
        return value_of_range(shifted_right(as_number(tracking, to).range, bits, (unsigned)step->from.constant));
    case ACTION_SELECT: return selected(registers, step);
    default: break;
    }
    if (place->pointer == NO_POINTER) return address_of(tracking, registers, &step->memory, bits);
    struct value address = value_of_range(range_of((int64_t)step->target));
    address.pointer = place->pointer;
    address.near = address.range.low;
    return address;
}

/* A write of 32 bits clears the rest of the register, and a narrower one leaves it. */
static void assign(struct registers *registers, struct step_operand to, struct value value) {
    struct value *old = &registers->values[to.number];
    value = lowest(value, to.bits);
    if (to.bits < 32) {
        value.bits = to.bits;
        value.mixed = old->mixed | pointer_bit(old->pointer);
    }
    *old = value;
}

static void note_flags(struct registers *registers, const struct code_step *step) {
    bool is_sum = step->action == ACTION_ADD || step->action == ACTION_SUBTRACT;
    if (step->action == ACTION_COMPARE || is_sum) {
        registers->left = step->to;
        registers->right = is_sum ? (struct step_operand){0, NO_REGISTER, 64, true} : step->from;
        registers->tells_only_equality = is_sum;
        return;
    }
    int left = registers->left.number, right = registers->right.number;
    if (step->writes_flags || (left != NO_REGISTER && step->writes >> left & 1) ||
        (right != NO_REGISTER && step->writes >> right & 1))
        registers->left.number = NO_REGISTER;
}

void registers_apply(struct tracking *tracking, struct registers *registers, size_t index) {
    const struct code_step *step = &tracking->flow->steps[index].step;
    pointer_set loaded = access_memory(tracking, registers, step);
    if (step->action >= ACTION_MOVE && step->action <= ACTION_SELECT) {
        assign(registers, step->to, result_of(tracking, registers, index, loaded));
    } else if (step->action == ACTION_COMPARE) {
        struct value a = value_of(registers, step->to, step->to.bits),
                     b = value_of(registers, step->from, step->to.bits);
        if (!step->from.is_constant && !relate(tracking, index, a, b))
            value_escape(tracking, a), value_escape(tracking, b);
    } else {
        for (int i = 0; i < GENERAL_REGISTERS; i++) {
            if (step->action == ACTION_OTHER && step->reads >> i & 1) value_escape(tracking, registers->values[i]);
            if (step->writes >> i & 1) registers->values[i] = value_of_range(ANY_NUMBER);
        }
    }
    note_flags(registers, step);
}

/* Narrows `a`, given that `a condition b` holds. */
static void narrow(struct value *a, struct int_range b, enum condition condition, unsigned bits) {
    bool is_signed = condition >= IF_LESS, is_strict = condition % 2 == 0;
    bool is_upper =
        condition == IF_BELOW || condition == IF_NOT_ABOVE || condition == IF_LESS || condition == IF_NOT_GREATER;
    if (bits < 64 && (!range_fits(b, bits - is_signed) || !range_fits(a->range, bits - is_signed))) return;
    if (condition == IF_EQUAL) {
        a->range = range_limit(a->range, b.low, b.high);
    } else if (condition == IF_UNEQUAL && !b.stride) {
        a->range =
            range_limit(a->range, a->range.low + (a->range.low == b.low), a->range.high - (a->range.high == b.low));
        a->goal = b.low + (a->range.low > b.low ? 1 : -1);
    } else if (condition != IF_UNEQUAL && is_upper && b.high < UNBOUNDED && (is_signed || b.low >= 0)) {
        a->range = range_limit(a->range, is_signed ? -UNBOUNDED : 0, a->goal = b.high - is_strict);
    } else if (condition != IF_UNEQUAL && !is_upper && b.low > -UNBOUNDED &&
               (is_signed || (b.low >= 0 && a->range.low >= 0))) {
        a->range = range_limit(a->range, a->goal = b.low + is_strict, UNBOUNDED);
    }
}

static void narrow_register(struct registers *registers, struct step_operand operand, struct value other,
                            enum condition condition) {
    if (operand.number == NO_REGISTER) return;
    struct value *old = &registers->values[operand.number], value = lowest(*old, operand.bits);
    if (is_pointer(*old) != is_pointer(other) || is_pointer(*old) != is_pointer(value)) return;
    bool is_whole = operand.bits == 64 || (old->bits == 64 && range_fits(old->range, operand.bits));
    narrow(&value, other.range, condition, operand.bits);
    value.bits = is_whole ? 64 : operand.bits;
    value.mixed = old->mixed;
    /* What is known of the whole register is not given up for as much as nothing about a part. */
    if (is_whole || range_fits(range_add(value.range, range_of(1)), operand.bits)) *old = value;
}

void registers_assume(struct registers *registers, enum condition condition) {
    static const enum condition mirrored[] = {
        [IF_EQUAL] = IF_EQUAL,  [IF_UNEQUAL] = IF_UNEQUAL,      [IF_BELOW] = IF_ABOVE,  [IF_NOT_BELOW] = IF_NOT_ABOVE,
        [IF_ABOVE] = IF_BELOW,  [IF_NOT_ABOVE] = IF_NOT_BELOW,  [IF_LESS] = IF_GREATER, [IF_NOT_LESS] = IF_NOT_GREATER,
        [IF_GREATER] = IF_LESS, [IF_NOT_GREATER] = IF_NOT_LESS,
    };
    if (registers->left.number == NO_REGISTER || condition < IF_EQUAL ||
        (registers->tells_only_equality && condition > IF_UNEQUAL))
        return;
    unsigned bits = registers->left.bits;
    struct value left = value_of(registers, registers->left, bits), right = value_of(registers, registers->right, bits);
    narrow_register(registers, registers->left, right, condition);
    narrow_register(registers, registers->right, left, mirrored[condition]);
}
