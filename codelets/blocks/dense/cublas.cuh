#pragma once

#include <telar/runtime/gpu.hpp>
#include <telar/runtime/library.hpp>

#include <cublas_v2.h>

namespace telar {

/// A GPU worker's handle, on its stream.
struct Cublas {
    const Library library{"libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)};
    cublasHandle_t handle = nullptr;
    // The header overloads these names.
    using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                    int, const void*, const void*, cudaDataType, int, const void*,
                                    cudaDataType, int, const void*, void*, cudaDataType, int,
                                    cublasComputeType_t, cublasGemmAlgo_t);
    using Batch = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                 int, const void*, const void*, cudaDataType, int, long long,
                                 const void*, cudaDataType, int, long long, const void*, void*,
                                 cudaDataType, int, long long, int, cublasComputeType_t,
                                 cublasGemmAlgo_t);
    Multiply* gemm = library.find<Multiply>("cublasGemmEx");
    Batch* batch = library.find<Batch>("cublasGemmStridedBatchedEx");

    Cublas() { check(TELAR_FIND(library, cublasCreate_v2)(&handle)); }
    ~Cublas() { TELAR_FIND(library, cublasDestroy_v2)(handle); }

    static const Cublas& of(Gpu& gpu) {
        const Cublas& blas = gpu.resource<Cublas>();
        check(TELAR_FIND(blas.library, cublasSetStream_v2)(blas.handle, gpu.stream));
        return blas;
    }

    static void check(cublasStatus_t status) {
        if (status != CUBLAS_STATUS_SUCCESS) {
            throw Error("cuBLAS failed with code " + std::to_string(status));
        }
    }
};

} // namespace telar
