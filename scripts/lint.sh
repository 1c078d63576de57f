#!/usr/bin/env bash
# Checks format and style, with warnings as errors. `./run lint` installs the tools and calls this.
set -euo pipefail

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t sources < <(files '*.cpp' '*.hpp' '*.cu' '*.cuh')
mapfile -t python < <(files '*.py' bench/compare)
mapfile -t python_source < <(files '*.py' bench/compare ':!tests')
mapfile -t scripts < <(files '*.sh' run .ci/run)

tools=$TELAR_CACHE/lint-1
if [[ ! -e $tools/complete ]]; then
    echo "run: installing ruff and mypy in $tools" >&2
    /usr/bin/python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet ruff==0.14.0 mypy==1.18.2
    touch "$tools/complete"
fi

clang-format-19 --dry-run --Werror "${sources[@]}"
shellcheck "${scripts[@]}"
"$tools/bin/ruff" check --quiet "${python[@]}"
"$tools/bin/ruff" format --quiet --diff "${python[@]}"
"$tools/bin/mypy" --no-error-summary "${python_source[@]}"

# clang-tidy passes over a file that it has accepted with the same text, headers and settings.
# It cannot parse this CUDA; nvcc's own warnings cover the kernel files.
tidy() {
    local flags stamp
    read -ra flags <<<"$TIDY_FLAGS"
    stamp=$TELAR_CACHE/tidy/$({
        echo "$1 $TIDY_FLAGS"
        c++ -MM -MG "${flags[@]}" "$1" | tr -d '\\\n' | cut -d: -f2 | xargs cat .clang-tidy 2>/dev/null
    } | sha256sum | cut -c1-32)
    [[ -e $stamp ]] && return
    clang-tidy-19 --quiet "$1" -- "${flags[@]}" 2>&1 | grep -v ' generated\.$'
    ((PIPESTATUS[0] == 0)) && touch "$stamp"
}
export -f tidy
TIDY_FLAGS="-std=c++20 -march=x86-64-v3 -Iinclude -DTELAR_VERSION=\"0\" -DTELAR_CUDA=0 -DOMPI_SKIP_MPICXX"
TIDY_FLAGS+=" $(pkg-config --cflags-only-I starpumpi-1.4 mpi-c gdal cairo hdf5-serial | sed 's/\(^\| \)-I/ -isystem/g')"
export TIDY_FLAGS
unchecked=()
command -v nvcc >/dev/null || unchecked=(':!*/cards_cuda.cpp' ':!*/virtual_gpus.cpp')
mkdir -p "$TELAR_CACHE/tidy"
# shellcheck disable=SC2016 # the inner shell expands it
files '*.cpp' "${unchecked[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$0"'
echo "lint: clean"
