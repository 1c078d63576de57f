#pragma once

#ifdef __SSE3__
#include <pmmintrin.h>
#endif

namespace telar::simd {

/// While it lives, this thread takes subnormal numbers as 0. A core is many times slower with them.
class FlushToZero {
#ifdef __SSE3__
public:
    FlushToZero() { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
    ~FlushToZero() { _mm_setcsr(before_); }
    FlushToZero(const FlushToZero&) = delete;
    FlushToZero& operator=(const FlushToZero&) = delete;

private:
    unsigned before_ = _mm_getcsr();
#endif
};

} // namespace telar::simd
