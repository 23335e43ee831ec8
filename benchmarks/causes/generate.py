"""Builds one side of each TVM kernel of a half, so that TVM starts once: generate.py SCHEDULES base|head FOLDER"""

import runpy
import sys

from tvm import IRModule, tirx

TARGET = {"kind": "llvm", "mcpu": "x86-64-v3"}


def main(schedules: str, side: str, folder: str) -> None:
    for kernel in runpy.run_path(schedules)["KERNELS"]:
        name = kernel.__name__
        function = kernel(slow=side == "head").mod["main"].with_attr("global_symbol", name)
        tirx.build(IRModule({name: function}), target=TARGET).export_library(f"{folder}/{name}.so")


if __name__ == "__main__":
    main(*sys.argv[1:])
