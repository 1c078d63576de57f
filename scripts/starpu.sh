#!/usr/bin/env bash
# Builds StarPU 1.4 with MPI, and with CUDA where nvcc exists, into the prefix $1.
# The source is Debian 13's package, or the tarball that TELAR_STARPU_TARBALL names.
# Further arguments go to StarPU's configure.
set -euo pipefail

prefix=$1
shift
readonly version=1.4.7+dfsg
readonly sha256=3e310ee8742307fec981ca0d83f14a974507f47f5ba589041c9aaf6d0b93b250
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A private list and cache leave the system's apt configuration as it is.
download() {
    local mirror
    # shellcheck disable=SC2016 # apt expands the field
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mkdir -p "$work/parts" "$work/lists/partial"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
        >"$work/parts/starpu.list"
    local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/parts"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$work" && "${apt[@]}" source --download-only starpu)
    echo "$sha256  $work/starpu_$version.orig.tar.gz" | sha256sum --check --quiet
}

patch_source() {
    # CUDA 13 dropped cudaThreadExit and cudaDeviceProp::computeMode.
    sed -i 's/cudaThreadExit()/cudaDeviceReset()/' src/core/perfmodel/perfmodel_bus.c
    sed -i 's/if (props\[devid\]\.computeMode ==/int mode = 0;\n\tcudaDeviceGetAttribute(\&mode, cudaDevAttrComputeMode, devid);\n\tif (mode ==/' \
        src/drivers/cuda/driver_cuda.c
    # Loading cuBLAS takes 0.1 s of every start, and StarPU links it only for optional helpers.
    sed -i 's/#ifdef STARPU_USE_CUDA/#if 0/' src/drivers/cuda/starpu_cublas{,_v2}.c
    sed -i 's/ -lcudart -lcublas"/ -lcudart"/' configure
    # A run without GPU workers should not pay for waking the driver.
    sed -i '/^unsigned _starpu_get_cuda_device_count(void)/{n;s/{/{\n\tif (_starpu_get_machine_config()->conf.ncuda == 0) return 0;/}' \
        src/drivers/cuda/driver_cuda.c
    # Idle workers poll. They should give way to the submitting thread, MPI's thread and other ranks.
    sed -i 's/^\tint delay = worker->spinning_backoff;/&\n\tif (delay >= (int) worker->config->conf.driver_spinning_backoff_max) sched_yield();/' \
        src/drivers/driver_common/driver_common.c
    # No models are installed, and every start would warn of that.
    sed -i '/_perf_model_add_dir(STARPU_SAMPLING_DIR/d' src/core/perfmodel/perfmodel.c
}

options=(--prefix="$prefix" --enable-mpi --enable-maxcpus=256 --enable-maxnumanodes=4
    --enable-maxcudadev=8 --enable-maxbuffers=16 --enable-blas-lib=none)
for feature in opencl hip fortran build-doc build-examples build-tests starpufft socl starpupy \
    static openmp glpk parallel-worker gdb; do
    options+=("--disable-$feature")
done
if nvcc=$(command -v nvcc); then
    cuda=$(dirname "$(dirname "$nvcc")")
    options+=(--enable-cuda --with-cuda-dir="$cuda" "LDFLAGS=-Wl,--as-needed,-rpath,$cuda/lib64"
        ac_cv_lib_cusparse_cusparseCreate=no ac_cv_lib_cusolver_cusolverDnCreate=no)
else
    options+=(--disable-cuda)
fi

[[ -n ${TELAR_STARPU_TARBALL:-} ]] || download
mkdir "$work/source"
tar -xf "${TELAR_STARPU_TARBALL:-$work/starpu_$version.orig.tar.gz}" -C "$work/source" --strip-components=1
cd "$work/source"
patch_source
./configure "${options[@]}" "$@"
make -j"$(nproc)" -C src
make -j"$(nproc)" -C mpi/src
make -C src install
make -C mpi/src install
make -C mpi install-data-am
make install-data-am
