#!/usr/bin/env bash
# Copies the program, the tests and the examples of the build folder $1, stripped, to the folder $2,
# with StarPU and fmt. They then run on another machine that has Open MPI, hwloc and CUDA, if
# LD_LIBRARY_PATH names that folder. The modules for rasters and pictures stay behind.
set -euo pipefail
build=$1
mkdir -p "$2"
bundle=$(readlink -f "$2")
cd "$build"
mapfile -t files < <(find libtelar.so apps tests examples -maxdepth 1 -type f -executable)
cp --parents -t "$bundle" "${files[@]}"
ldd libtelar.so | awk '/libstarpu|libfmt/ { print $3 }' | xargs cp -t "$bundle"
find "$bundle" -type f \( -executable -o -name '*.so*' \) -exec strip {} +
