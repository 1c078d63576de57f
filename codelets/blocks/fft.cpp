#include <telar/codelets/blocks/fft.hpp>

#include <fftw3.h>

#include <map>
#include <mutex>

namespace telar {
namespace {

/// FFTW's planner serves one thread at a time.
std::mutex planner;

auto make_plan(simd::Complex<float>* data, const FftBatch& batch, int size, int sign) {
    auto* values = reinterpret_cast<fftwf_complex*>(data);
    return fftwf_plan_many_dft(3, batch.shape.data(), batch.count, values, nullptr, 1, size, values,
                               nullptr, 1, size, sign, FFTW_ESTIMATE);
}
auto make_plan(simd::Complex<double>* data, const FftBatch& batch, int size, int sign) {
    auto* values = reinterpret_cast<fftw_complex*>(data);
    return fftw_plan_many_dft(3, batch.shape.data(), batch.count, values, nullptr, 1, size, values,
                              nullptr, 1, size, sign, FFTW_ESTIMATE);
}

void execute(fftwf_plan plan, simd::Complex<float>* data) {
    auto* values = reinterpret_cast<fftwf_complex*>(data);
    fftwf_execute_dft(plan, values, values);
}
void execute(fftw_plan plan, simd::Complex<double>* data) {
    auto* values = reinterpret_cast<fftw_complex*>(data);
    fftw_execute_dft(plan, values, values);
}

} // namespace

int smooth_length(int least) {
    for (int length = std::max(least, 1);; ++length) {
        int rest = length;
        for (const int prime : {2, 3, 5, 7}) {
            while (rest % prime == 0) {
                rest /= prime;
            }
        }
        if (rest == 1) {
            return length;
        }
    }
}

template <class T>
void fft(CoreLoops&, simd::Complex<T>* data, const FftBatch& batch) {
    using Plan = decltype(make_plan(data, batch, 0, 0));
    // A plan holds for arrays of the same alignment.
    static std::map<std::pair<FftBatch, std::uintptr_t>, Plan> plans;
    std::unique_lock lock(planner);
    Plan& plan = plans[{batch, std::bit_cast<std::uintptr_t>(data) % 64}];
    if (!plan) {
        plan = make_plan(data, batch, batch.shape[0] * batch.shape[1] * batch.shape[2],
                         batch.inverse ? FFTW_BACKWARD : FFTW_FORWARD);
    }
    lock.unlock();
    execute(plan, data);
}

template void fft(CoreLoops&, simd::Complex<float>*, const FftBatch&);
template void fft(CoreLoops&, simd::Complex<double>*, const FftBatch&);

} // namespace telar
