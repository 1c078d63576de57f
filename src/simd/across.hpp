#pragma once

// What crosses the lanes of a vector, or the threads of a warp, which must then all take part.

#include <telar/simd/lanes.hpp>

#include <cstdint>
#include <cstring>

namespace telar::simd {

/// Four numbers that one instruction loads.
template <class T>
struct alignas(16) Quad : std::array<T, 4> {};

// Both halves below give:
//   breadth<V>              the lanes that `total` spans
//   total(v)                their sum
//   lane_total(v)           the sum of the lanes of v alone, which on a GPU is one
//   gather<V, Stride>(quads, indices)  lane l of vector k is quads[Stride · indices[l]][k]
// and a core has:
//   bits(mask)              a bit for each lane
//   append<V>(to, values, bits)  copies the values whose bits are set, may write as many as V has
//                           lanes, and returns the new end

#ifdef __CUDACC__

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = ~0U;

template <class V>
inline constexpr int breadth = warp_size;

template <class V>
TELAR_PORTABLE V total(V value) {
    TELAR_ON_GPU(for (int step = warp_size / 2; step > 0;
                      step /= 2) { value += __shfl_xor_sync(whole_warp, value, step); })
    return value;
}

template <class V>
TELAR_PORTABLE V lane_total(V value) {
    return value;
}

template <class V, std::size_t Stride = 1>
TELAR_PORTABLE Quad<V> gather(const Quad<V>* quads, const std::uint32_t* indices) {
    return quads[Stride * *indices];
}

#else

template <class V>
inline constexpr int breadth = width<V>;

namespace detail {

template <class T, int Lanes>
struct Raw {
    typedef T Type __attribute__((vector_size(Lanes * sizeof(T)))); // NOLINT(modernize-use-using)
};

/// The vector whose lane l is lane `From(l)` of a and b laid end to end.
template <int Lanes, auto From, class R>
auto pick(R a, R b) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
        return __builtin_shufflevector(a, b, From(Lane)...);
    }(std::make_integer_sequence<int, Lanes>{});
}

template <int First>
constexpr int onwards(int lane) {
    return First + lane;
}

/// Within each four lanes, runs of so many from a and from b in turn, out of one half of the four.
template <int Lanes, int Run, int Half>
constexpr int zipped(int lane) {
    const int turn = lane % 4 / Run;
    return turn % 2 * Lanes + lane / 4 * 4 + 2 * Half + turn / 2 + lane % Run;
}

template <int Lanes, class R>
auto total(R value) {
    if constexpr (Lanes == 2) {
        return value[0] + value[1];
    } else {
        return total<Lanes / 2>(pick<Lanes / 2, onwards<0>>(value, value) +
                                pick<Lanes / 2, onwards<Lanes / 2>>(value, value));
    }
}

/// The quads of every fourth index, end to end.
template <int Lanes, std::size_t Stride, class T>
auto joined(const Quad<T>* quads, const std::uint32_t* indices) {
    if constexpr (Lanes == 4) {
        typename Raw<T, 4>::Type quad;
        std::memcpy(&quad, &quads[Stride * *indices], sizeof quad);
        return quad;
    } else {
        return pick<Lanes, onwards<0>>(joined<Lanes / 2, Stride>(quads, indices),
                                       joined<Lanes / 2, Stride>(quads, indices + Lanes / 2));
    }
}

} // namespace detail

template <class V>
Scalar<V> total(V value) {
    return detail::total<width<V>>(
        std::bit_cast<typename detail::Raw<Scalar<V>, width<V>>::Type>(value));
}

template <class V>
Scalar<V> lane_total(V value) {
    return total(value);
}

template <class V, std::size_t Stride = 1>
std::array<V, 4> gather(const Quad<Scalar<V>>* quads, const std::uint32_t* indices) {
    using namespace detail;
    constexpr int lanes = width<V>;
    std::array<V, 4> columns;
    if constexpr (lanes < 4) {
        unroll<4>([&](int k) {
            columns[k] = by_lane<V>([&](int lane) { return quads[Stride * indices[lane]][k]; });
        });
    } else {
        const auto row = [&](int index) { return joined<lanes, Stride>(quads, indices + index); };
        unroll<2>([&](auto half) {
            const auto a = pick<lanes, zipped<lanes, 1, half()>>(row(0), row(1));
            const auto b = pick<lanes, zipped<lanes, 1, half()>>(row(2), row(3));
            columns[2 * half] = std::bit_cast<V>(pick<lanes, zipped<lanes, 2, 0>>(a, b));
            columns[2 * half + 1] = std::bit_cast<V>(pick<lanes, zipped<lanes, 2, 1>>(a, b));
        });
    }
    return columns;
}

template <class T, class Arch>
unsigned bits(xsimd::batch_bool<T, Arch> mask) {
#ifdef __AVX512F__
    return mask.data;
#elif defined(__AVX__)
    if constexpr (sizeof(T) == 4) {
        return _mm256_movemask_ps(mask);
    } else {
        return _mm256_movemask_pd(mask);
    }
#else
    using V = Native<T>;
    V values = by_lane<V>([](int lane) { return 1 << lane; });
    return static_cast<unsigned>(total(select(mask, values, V(0))));
#endif
}

template <class V>
std::uint32_t* append(std::uint32_t* to, const std::uint32_t* values, unsigned bits) {
#ifdef __AVX512F__
    constexpr auto lanes = static_cast<__mmask16>((1U << width<V>)-1);
    _mm512_mask_storeu_epi32(
        to, lanes, _mm512_maskz_compress_epi32(bits, _mm512_maskz_loadu_epi32(lanes, values)));
    return to + std::popcount(bits);
#else
    unroll<width<V>>([&](int lane) {
        *to = values[lane];
        to += bits >> lane & 1;
    });
    return to;
#endif
}

#endif

} // namespace telar::simd
