"""What the xrt kind is tested on: Debian's XRT in its noop mode, and a fake one."""

import platform
import struct
from pathlib import Path

from running import CODE, compile_library, write

SYSTEM_LIBRARIES = Path(f"/usr/lib/{platform.machine()}-linux-gnu")
NPU_ARGUMENTS = [("uint64_t", 8), ("char*", 8), ("uint32_t", 4), *[("void*", 8)] * 5]


def noop_xrt(folder):
    """The variables under which the real XRT runs without a device."""
    folder.mkdir()
    (folder / "lib").symlink_to(SYSTEM_LIBRARIES)
    return {"XILINX_XRT": str(folder), "XCL_EMULATION_MODE": "noop"}


def fake_xrt(folder):
    headers = ["bo", "device", "kernel", "hw_context"]
    names = [*(f"xrt_{name}" for name in headers), *(f"experimental/xrt_{name}" for name in ("elf", "ext", "module"))]
    write(folder, {f"include/xrt/{name}.h": f'#include "{CODE}/fake_xrt.hpp"\n' for name in names})
    compile_library(folder / "lib/libxrt_coreutil.so", "")
    return {"XILINX_XRT": str(folder)}


def xclbin(kernel="MLIR_AIE", arguments=NPU_ARGUMENTS):
    """The sections that XRT needs to open one kernel, laid out as in its xclbin.h."""
    described, links, offset = "", [], 0
    for index, (ctype, size) in enumerate(arguments):
        described += (
            f'<arg name="a{index}" id="{index}" addressQualifier="{int("*" in ctype)}" size="{size:#x}" '
            f'offset="{offset:#x}" hostOffset="0x0" hostSize="{size:#x}" type="{ctype}"/>'
        )
        links += [struct.pack("<3i", index, 0, ctype == "char*")] if "*" in ctype else []
        offset += size
    core = f'<core><kernel name="{kernel}" language="c" type="dpu">{described}<instance name="unit"/></kernel></core>'
    banks = [struct.pack("<BB6xQQ16s", 2, 1, 1 << 16, 1 << 26, tag) for tag in (b"HOST", b"SRAM")]
    sections = {
        2: f"<project><platform><device>{core}</device></platform></project>".encode(),
        6: struct.pack("<i4x", len(banks)) + b"".join(banks),
        7: struct.pack("<i", len(links)) + b"".join(links),
        8: struct.pack("<i4xIIQ64s", 1, 1, 0, 0x80000, f"{kernel}:unit".encode()),
    }
    start, table, bodies = 456 + 40 * len(sections), b"", b""
    for kind, body in sections.items():
        table += struct.pack("<I20xQQ", kind, start + len(bodies), len(body))
        bodies += body + bytes(-len(body) % 8)
    header = struct.pack(
        "<8si292xQ18xBB84x16s16xI4x", b"xclbin2", -1, start + len(bodies), 2, 1, b"u" * 16, len(sections)
    )
    return header + table + bodies
