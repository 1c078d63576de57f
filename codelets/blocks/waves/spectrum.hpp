#pragma once

// The plane-wave multipole method writes the Helmholtz kernel between two cells as
//
//   G(X + x − y) ≈ Σ T(ξ, X) e^{−jξ·x} e^{+jξ·y}
//
// over a fixed set of wave vectors ξ. Large cells take them from the sphere |ξ| = k. Small ones,
// where that series breaks down, take a cubic lattice. Only the tables differ.

#include <telar/codelets/blocks/loops.hpp>
#include <telar/geometry/cell.hpp>

namespace telar::waves {

using simd::Complex;

/// How a cell's values lie in memory. The wave vectors are a quadrant of rings × columns, and its
/// three mirror images: bit 0 of an image negates x and y, and bit 1 negates z. A block of
/// 16 waves has the real and then the imaginary parts of each image in turn, so that all of a
/// wave's numbers lie at fixed distances.
struct Spectrum {
    static constexpr int images = 4;
    static constexpr int opposite = 3; ///< The image that holds −ξ.
    static constexpr int block = 16;

    std::uint32_t rings = 0;
    std::uint32_t columns = 0; ///< A multiple of `simd::narrow`; and the quadrant is whole blocks.

    TELAR_PORTABLE std::uint32_t plane() const { return rings * columns; }
    TELAR_PORTABLE std::uint32_t waves() const { return images * plane(); }
    /// In whole blocks, which the shapes between two levels need not fill.
    TELAR_PORTABLE std::size_t numbers() const {
        return place((plane() + block - 1) / block * block);
    }

    /// The real part of a wave of the quadrant. The loads and stores below take that address.
    TELAR_PORTABLE static std::uint32_t place(std::uint32_t wave, unsigned image = 0) {
        return wave / block * (2 * images * block) + 2 * block * image + wave % block;
    }

    template <class V>
    TELAR_PORTABLE static Complex<V> load(const simd::Scalar<V>* at, unsigned image) {
        return simd::load<V>(at + place(0, image), block);
    }
    template <class V>
    TELAR_PORTABLE static void store(simd::Scalar<V>* at, unsigned image, const Complex<V>& value) {
        simd::store<V>(at + place(0, image), block, value);
    }
    template <class V>
    TELAR_PORTABLE static void store(simd::Scalar<V>* at,
                                     const std::array<Complex<V>, images>& values) {
        unroll<images>([&](auto image) { store<V>(at, image, values[image]); });
    }
    template <class V>
    TELAR_PORTABLE static std::array<Complex<V>, images> load(const simd::Scalar<V>* at) {
        std::array<Complex<V>, images> values;
        unroll<images>([&](auto image) { values[image] = load<V>(at, image); });
        return values;
    }
};

/// An index, and the mirror image in which to read what it names.
struct Mirrored {
    std::uint32_t bits = 0;

    TELAR_PORTABLE static Mirrored of(std::size_t index, unsigned image) {
        return {static_cast<std::uint32_t>(index * Spectrum::images + image)};
    }
    TELAR_PORTABLE std::uint32_t index() const { return bits / Spectrum::images; }
    TELAR_PORTABLE unsigned image() const { return bits % Spectrum::images; }
};

template <class V>
TELAR_PORTABLE Vector<V> mirror(const Vector<V>& vector, unsigned image) {
    const V across((image & 1) != 0 ? -1 : 1);
    return {across * vector.x, across * vector.y, V((image & 2) != 0 ? -1 : 1) * vector.z};
}

/// A table of wave vectors has a row for x, y and z, in turns per length, and one of weights.
template <class V>
TELAR_PORTABLE Vector<V> wave_vector(In<simd::Scalar<V>> table, std::size_t wave) {
    return {simd::load<V>(&table(0, wave)), simd::load<V>(&table(1, wave)),
            simd::load<V>(&table(2, wave))};
}

/// gₗ = (−j)ˡ hₗ⁽²⁾(x), for l = 0, 1, … It obeys g(l+1) = g(l−1) − j (2l+1)/x g(l), with g(−1) =
/// g(0).
struct Hankel {
    TELAR_PORTABLE explicit Hankel(double x)
        : x(x), value{std::sin(x) / x, std::cos(x) / x}, before(value) {}

    /// From degree l to the next.
    TELAR_PORTABLE void advance(int l) {
        const Complex<double> next = before + Complex<double>{0, -(2 * l + 1) / x} * value;
        before = value;
        value = next;
    }

    double x;
    Complex<double> value, before;
};

/// A tile of expansions has a row for each cell from `first` on, and in it one spectrum for each
/// right-hand side.
struct Chunk {
    Spectrum spectrum;
    std::uint32_t first = 0;
    std::uint32_t sides = 1;
};

} // namespace telar::waves
