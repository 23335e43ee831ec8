%a = arith.constant 213216 : i32
%v = arith.constant 8737 : i32
aiex.npu.write32(%a, %v) {column = 0 : i32, row = 2 : i32}
aiex.npu.write32 {address = 82144 : ui32, column = 0 : i32, row = 2 : i32, value = 5395 : ui32}
