#pragma once

#include <telar/codelets/blocks/loops.hpp>

namespace telar {

/// `count` arrays of this shape, one after the other, whose last axis is the fastest.
struct FftBatch {
    std::array<int, 3> shape{};
    int count = 1;
    bool inverse = false;

    auto operator<=>(const FftBatch&) const = default;
};

/// The least length of at least this one that has no prime factor above 7.
int smooth_length(int least);

// Complex transforms in place, without scaling: by FFTW, and by cuFFT, which loads on first use.

template <class T>
void fft(CoreLoops& loops, simd::Complex<T>* data, const FftBatch& batch);

#ifdef __CUDACC__
template <class T>
void fft(CardLoops& loops, simd::Complex<T>* data, const FftBatch& batch);
#endif

} // namespace telar
