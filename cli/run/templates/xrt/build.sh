#!/bin/sh
# Leaves final.xclbin and insts.bin in the folder $1. Put your design's build in place of the copy.
set -e
if [ ! -f final.xclbin ] || [ ! -f insts.bin ]; then
    echo "There is no design yet. Copy its final.xclbin and insts.bin into $PWD, or build them in build.sh"
    exit 77
fi
cp final.xclbin insts.bin "$1"
