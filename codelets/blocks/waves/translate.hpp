#pragma once

#include <telar/codelets/blocks/waves/spectrum.hpp>

namespace telar::waves {

/// A far cell, and the row of T for the offset from it.
struct Pair {
    std::uint32_t source = 0;
    Mirrored translator;
};

/// T = w (−jk/16π²) Σ (−j)ˡ (2l+1) hₗ⁽²⁾(k|X|) Pₗ(ξ·X/k|X|) on the sphere, for each offset X.
template <class T>
struct BuildTranslators {
    static constexpr auto name = "translator_build";
    static double cost(Out<T> translators, In<Vector3>, In<double>, Spectrum, double, int degree) {
        return 4.0 * degree * translators.size();
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> translators, In<Vector3> offsets, In<double> waves,
                    Spectrum spectrum, double wavenumber, int degree) {
        using V = simd::Native<double>;
        constexpr double pi = std::numbers::pi;
        const auto step = [=] TELAR_STEP(std::size_t row, std::size_t wave) {
            const double distance = length(offsets[row]);
            const double x = wavenumber * distance;
            const Vector<V> vector = wave_vector<V>(waves, wave);
            std::array<V, Spectrum::images> cosine;
            std::array<V, Spectrum::images> legendre;
            std::array<V, Spectrum::images> before;
            unroll<Spectrum::images>([&](auto image) {
                cosine[image] =
                    dot(vector, mirror(2 * pi / x * offsets[row], image).template as<V>());
                legendre[image] = V(1);
                before[image] = V(0);
            });
            Hankel g(x);
            auto sums = simd::zeros<V, Spectrum::images>();
            for (int l = 0; l <= degree; ++l) {
                const double odd = 2 * l + 1;
                const double inverse = 1.0 / (l + 1);
                unroll<Spectrum::images>([&](auto image) {
                    sums[image].add(legendre[image], (odd * g.value).template as<V>());
                    const V next = V(odd * inverse) * cosine[image] * legendre[image] -
                                   V(l * inverse) * before[image];
                    before[image] = legendre[image];
                    legendre[image] = next;
                });
                g.advance(l);
            }
            const V scale = V(wavenumber / (16 * pi * pi)) * simd::load<V>(&waves(3, wave));
            unroll<Spectrum::images>([&](auto image) {
                T* target = &translators(row, Spectrum::place(wave, image));
                const auto re = simd::spread(scale * sums[image].im);
                const auto im = simd::spread(-scale * sums[image].re);
                for (int lane = 0; lane < simd::width<V>; ++lane) {
                    target[lane] = static_cast<T>(re[lane]);
                    target[lane + Spectrum::block] = static_cast<T>(im[lane]);
                }
            });
        };
        loops.template lanes<V>(translators.rows, spectrum.plane(), step);
    }
};

/// U = Σ T·F over each cell's far cells.
template <class T>
struct Translate {
    static constexpr auto name = "translate_direct";
    static double cost(Out<T> incoming, Across<T>, In<T>, In<std::uint32_t> starts, In<Pair> pairs,
                       Chunk) {
        return 4.0 * incoming.size() * pairs.rows / (starts.rows - 1);
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> incoming, Across<T> outgoing, In<T> translators,
                    In<std::uint32_t> starts, In<Pair> pairs, Chunk chunk) {
        using V = simd::Native<T>;
        // A core's step takes whole cache lines, and so fewer images at a time.
        constexpr int parts =
            Loops::threads > 1 ? 1 : std::min<int>(64 / sizeof(V), Spectrum::images);
        constexpr int images = Spectrum::images / parts;
        const Spectrum spectrum = chunk.spectrum;
        const auto step = [=] TELAR_STEP(std::uint32_t group, std::size_t lane) {
            const std::uint32_t cell = chunk.first + group / chunk.sides;
            const std::uint32_t wave = Spectrum::place(lane * parts);
            const std::size_t place = group % chunk.sides * spectrum.numbers() + wave;
            for (unsigned first = 0; first < Spectrum::images; first += images) {
                auto sums = simd::zeros<V, Spectrum::images>();
                for (std::uint32_t index = starts[cell]; index < starts[cell + 1]; ++index) {
                    const Pair pair = pairs[index];
                    const T* source = outgoing.row(pair.source) + place;
                    const T* translator = &translators(pair.translator.index(), wave);
                    unroll<Spectrum::images>([&](auto k) {
                        const unsigned image = first + k / parts;
                        constexpr int shift = k % parts * simd::width<V>;
                        sums[k].add(
                            Spectrum::load<V>(translator + shift, image ^ pair.translator.image()),
                            Spectrum::load<V>(source + shift, image));
                    });
                }
                unroll<Spectrum::images>([&](auto k) {
                    Spectrum::store<V>(
                        &incoming[group * spectrum.numbers() + wave + k % parts * simd::width<V>],
                        first + k / parts, sums[k]);
                });
            }
        };
        loops.template lanes<V>(incoming.rows * chunk.sides, spectrum.plane() / parts, step,
                                Spectrum::block / parts);
    }
};

} // namespace telar::waves
