// Preloaded, this shows one card as four, each with its own memory node and worker. It tests
// placement and coherence. It cannot catch a pointer used on the wrong card, and timings mean
// nothing.

#include <cuda_runtime_api.h>
#include <dlfcn.h>

namespace {

constexpr int cards = 4;
thread_local int current = 0;

} // namespace

#define NAME_OF(function) #function
#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, NAME_OF(function)))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetDeviceCount(int* count) {
    const cudaError_t status = REAL(cudaGetDeviceCount)(count);
    *count = cards;
    return status;
}

cudaError_t cudaSetDevice(int device) {
    current = device;
    return REAL(cudaSetDevice)(0);
}

cudaError_t cudaGetDevice(int* device) {
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    const cudaError_t status = REAL(cudaGetDeviceProperties)(properties, 0);
    properties->totalGlobalMem /= cards;
    return status;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
    return REAL(cudaDeviceGetAttribute)(value, attribute, 0);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) {
    *can = 1;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
    return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
    return cudaSuccess;
}

cudaError_t cudaMemcpyPeer(void* to, int, const void* from, int, size_t bytes) {
    return REAL(cudaMemcpyPeer)(to, 0, from, 0, bytes);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int, const void* from, int, size_t bytes,
                                cudaStream_t stream) {
    return REAL(cudaMemcpyPeerAsync)(to, 0, from, 0, bytes, stream);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
