#!/usr/bin/env bash
# Run by `meson install`: copies the library's headers, laid out as in include/, to the folder $1.
set -euo pipefail
target=$MESON_INSTALL_DESTDIR_PREFIX/$1
mkdir -p "$target"
cd "$MESON_SOURCE_ROOT/include"
find -L telar \( -name core -o -name gdal -o -name cairo -o -name hdf5 \) -prune -o \
    \( -name '*.hpp' -o -name '*.cuh' \) -exec cp --parents -t "$target" {} +
