#include <telar/codelets/blocks/fft.hpp>
#include <telar/runtime/library.hpp>

#include <cufft.h>

namespace telar {
namespace {

void check(cufftResult result) {
    if (result != CUFFT_SUCCESS) {
        throw Error("cuFFT failed with code " + std::to_string(result));
    }
}

template <class T>
struct Plans {
    const Library library{"libcufft.so." + std::to_string(CUFFT_VER_MAJOR)};
    std::map<FftBatch, cufftHandle> handles;

    ~Plans() {
        for (const auto& [batch, handle] : handles) {
            TELAR_FIND(library, cufftDestroy)(handle);
        }
    }

    cufftHandle find(FftBatch batch, cudaStream_t stream) {
        batch.inverse = false;
        if (!handles.contains(batch)) {
            // cuFFT takes no axis of one point before the last.
            std::array<int, 3> shape = batch.shape;
            const auto rank = std::remove(shape.begin(), shape.end(), 1) - shape.begin();
            cufftHandle handle = 0;
            check(TELAR_FIND(library, cufftPlanMany)(
                &handle, std::max<int>(rank, 1), shape.data(), nullptr, 1, 0, nullptr, 1, 0,
                sizeof(T) == 4 ? CUFFT_C2C : CUFFT_Z2Z, batch.count));
            handles[batch] = handle;
            check(TELAR_FIND(library, cufftSetStream)(handle, stream));
        }
        return handles[batch];
    }
};

} // namespace

template <class T>
void fft(CardLoops& loops, simd::Complex<T>* data, const FftBatch& batch) {
    auto& plans = loops.gpu.template resource<Plans<T>>();
    const cufftHandle plan = plans.find(batch, loops.gpu.stream);
    const int direction = batch.inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    if constexpr (sizeof(T) == 4) {
        auto* values = reinterpret_cast<cufftComplex*>(data);
        check(TELAR_FIND(plans.library, cufftExecC2C)(plan, values, values, direction));
    } else {
        auto* values = reinterpret_cast<cufftDoubleComplex*>(data);
        check(TELAR_FIND(plans.library, cufftExecZ2Z)(plan, values, values, direction));
    }
}

template void fft(CardLoops&, simd::Complex<float>*, const FftBatch&);
template void fft(CardLoops&, simd::Complex<double>*, const FftBatch&);

} // namespace telar
