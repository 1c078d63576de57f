#pragma once

#include <telar/codelets/blocks/loops.hpp>

namespace telar {

/// C = Aᵀ·B, or C += Aᵀ·B, for complex matrices that lie row after row with no gaps.
template <class T>
struct Gemm {
    const simd::Complex<T>* a; ///< inner × rows.
    const simd::Complex<T>* b; ///< inner × columns.
    simd::Complex<T>* c;       ///< rows × columns.
    int rows, columns, inner;
    bool add;
};

// By OpenBLAS on one thread, and by cuBLAS. Both load on first use.

template <class T>
void gemm(CoreLoops& loops, const Gemm<T>& product);

#ifdef __CUDACC__
template <class T>
void gemm(CardLoops& loops, const Gemm<T>& product);
#endif

} // namespace telar
