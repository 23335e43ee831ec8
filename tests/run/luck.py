"""A kernel whose time, on the virtual clock, follows from its own address."""

import json
import platform

import pytest

MOVES_CODE = [pytest.mark.slow, pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is decoded")]
UNALIGNED = "-falign-functions=16 -fno-toplevel-reorder"


def padding(size):
    lines = [".text", ".p2align 6", ".globl pad", ".type pad, @function", f"pad: .skip {64 + size}, 0xc3"]
    return "__asm__(" + json.dumps("\n".join([*lines, ".size pad, . - pad"])) + ");\n"


def lucky(pad=0, cost=1000):
    """Takes `cost` microseconds without padding. 16 bytes cost a tenth, 32 gain a tenth, and 48 gain 3%."""
    return f"""#include <unistd.h>
static const unsigned factors[] = {{1000, 1100, 900, 971}};
{padding(pad)}
static __attribute__((noipa)) void hot(void) {{ usleep({cost} * factors[(unsigned long)hot / 16 % 4] / 1000); }}
void f(void) {{ hot(); }}
"""


def judged(case):
    """The verdict and the ratio, whether that is by layout only, and the verdict and the ratio over random layouts."""
    comparison, random = case["comparison"], case["comparison"].get("random_layouts")
    assert comparison["pairs"], case
    at_random = random and (random["verdict"], round(random["ratio"], 2))
    return comparison["verdict"], round(comparison["ratio"], 2), comparison.get("layout_only", False), at_random
