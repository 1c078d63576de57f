#include <telar/simd/native.hpp>
#include <telar/tuning/rates.hpp>

namespace telar::tuning {

Rates core_rates() {
    // One of two multiply-add units busy at 2.5 GHz; a core's share of a socket's bandwidth.
    return {2.5e9 * 2 * simd::width<simd::Native<double>>, 8e9, 3e-6};
}

Rates card_rates(double peak_flops, double peak_bytes) {
    return {0.7 * peak_flops, 0.8 * peak_bytes, 12e-6};
}

} // namespace telar::tuning
