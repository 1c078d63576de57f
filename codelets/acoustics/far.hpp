#pragma once

// From the panels to a cell's outgoing plane waves, and from its incoming ones to the receivers.
// A wave and its opposite share their sine and cosine.

#include <telar/codelets/acoustics/integrals.hpp>
#include <telar/codelets/blocks/waves/spectrum.hpp>

namespace telar::acoustics {

using waves::Spectrum;

/// The order for panels across which the phase runs so far from the centre, and whose radius is
/// `size` times the distance to the nearest far cell.
inline int form_factor_order(double phase, double size, double accuracy) {
    int order = 3;
    while (order < 21 && std::pow(phase, order + 1) * inverse_factorial(order + 3) +
                                 0.5 * std::pow(size, order + 1) >
                             accuracy) {
        order += 2;
    }
    return order;
}

struct FarWork {
    waves::Chunk chunk;
    Lattice lattice;
    std::uint32_t level = 0;
    int order = 3;    ///< Of the panels' form factor.
    Run strips{};     ///< Those of the tile of results.
    double items = 0; ///< The sources or the targets that the task meets.
};

/// F(ξ) = Σ ∫ (jξ·n p − q) e^{jξ·(y − centre)} over each cell's own panels.
template <class T, int Sides>
struct Aggregate {
    static constexpr auto name = "aggregate";
    static double cost(Out<T>, FarWork work, auto...) {
        return work.items * work.chunk.spectrum.waves() * (40.0 / Sides + 8) * work.chunk.sides;
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> outgoing, FarWork work, In<Complex<T>> x, In<Cell> cells,
                    In<T> vectors, In<Panel<T>> panels, In<Coupling<T>> couplings) {
        using V = simd::Native<T>;
        const Spectrum spectrum = work.chunk.spectrum;
        const std::uint32_t passes = divide_up(x.columns, Sides);
        const auto step = [=] TELAR_STEP(std::uint32_t group, std::uint32_t lane) {
            const std::uint32_t sides = Sides == 1 ? 1 : x.columns;
            const Cell& cell = cells[work.chunk.first + group / passes];
            const std::uint32_t side = group % passes * Sides;
            const unsigned image = lane < spectrum.plane() ? 0 : 1;
            const std::uint32_t wave = lane - image * spectrum.plane();
            const Vector<V> turns = waves::mirror(waves::wave_vector<V>(vectors, wave), image);
            const Vector<V> xi = V(T(2 * pi)) * turns;
            const auto centre = Site<T>::of(work.lattice.centre(cell));
            // The parts of F that are even and odd in ξ; the second lacks its factor j.
            auto even = simd::zeros<V, Sides>();
            auto odd = simd::zeros<V, Sides>();
            for (std::uint32_t source = cell.sources.begin; source < cell.own_end; ++source) {
                const Panel<T>& panel = panels[source];
                const Complex<V> pattern =
                    simd::phasor(dot(turns, (panel.centre - centre).template as<V>())) *
                    form_factor(dot(xi, panel.first.template as<V>()),
                                dot(xi, panel.second.template as<V>()), work.order);
                const Complex<V> dipole = dot(xi, panel.normal.template as<V>()) * pattern;
                const Coupling<T>& coupling = coupling_of(couplings, source);
                const bool monopole = coupling.gradient.re != 0 || coupling.gradient.im != 0;
                unroll<Sides>([&](auto s) {
                    const Complex<T> strength =
                        panel.area * x[std::size_t{source} * sides + std::min(side + s, sides - 1)];
                    const auto p = (strength * coupling.pressure).template as<V>();
                    even[s].add(-dipole.im, p);
                    odd[s].add(dipole.re, p);
                    if (monopole) {
                        const auto q = (strength * coupling.gradient).template as<V>();
                        even[s].add(-pattern.re, q);
                        odd[s].add(-pattern.im, q);
                    }
                });
            }
            unroll<Sides>([&](auto s) {
                if (side + s < sides) {
                    T* target = &outgoing(group / passes,
                                          (side + s) * spectrum.numbers() + Spectrum::place(wave));
                    const Complex<V> turned{-odd[s].im, odd[s].re};
                    Spectrum::store<V>(target, image, even[s] + turned);
                    Spectrum::store<V>(target, image ^ Spectrum::opposite, even[s] - turned);
                }
            });
        };
        loops.template lanes<V>(outgoing.rows * passes, 2 * spectrum.plane(), step);
    }
};

/// Adds Σ (1 − ξ·slant) e^{−jξ·(x − centre)} U(ξ) to the strips of one level.
template <class T, int Sides>
struct Disaggregate {
    static constexpr auto name = "disaggregate";
    static double cost(InOut<Complex<T>>, FarWork work, auto...) {
        return work.items * work.chunk.spectrum.waves() * (24.0 / Sides + 12) * work.chunk.sides;
    }

    template <class Loops>
    static void run(Loops& loops, InOut<Complex<T>> y, FarWork work, Across<T> incoming,
                    In<Cell> cells, In<T> vectors, In<Strip> strips, In<Receiver<T>> receivers) {
        using V = simd::Narrow<T>;
        const Spectrum spectrum = work.chunk.spectrum;
        const std::uint32_t passes = divide_up(y.columns, Sides);
        const auto step = [=] TELAR_STEP(std::uint32_t group, int lane) {
            const std::uint32_t sides = Sides == 1 ? 1 : y.columns;
            const Strip strip = strips[work.strips.begin + group / passes];
            if (strip.level != work.level) {
                return;
            }
            const std::uint32_t side = group % passes * Sides;
            const Receiver<V> receiver = strip.lanes<V>(receivers, lane);
            const Vector<V> at =
                receiver.at - Site<T>::of(work.lattice.centre(cells[strip.cell])).template as<V>();
            const Vector<V> slant = V(T(2 * pi)) * receiver.slant;
            const T* values = incoming.row(strip.cell);
            const std::size_t plane = spectrum.plane();
            auto sums = simd::zeros<V, Sides>();
            for (std::uint32_t wave = 0; wave < plane; ++wave) {
                const V xi_x(vectors(0, wave));
                const V xi_y(vectors(1, wave));
                const V xi_z(vectors(2, wave));
                const V across = xi_x * at.x + xi_y * at.y;
                const V leaning = xi_x * slant.x + xi_y * slant.y;
                unroll<2>([&](auto image) {
                    const Complex<V> e =
                        simd::phasor(xi_z * at.z + (image == 0 ? across : -across));
                    const V g = xi_z * slant.z + (image == 0 ? leaning : -leaning);
                    const Complex<V> forth = (V(1) - g) * conjugate(e);
                    const Complex<V> back = (V(1) + g) * e;
                    unroll<Sides>([&](auto s) {
                        const T* u = values + std::min(side + s, sides - 1) * spectrum.numbers() +
                                     Spectrum::place(wave);
                        const auto incoming_at = [&](unsigned which) {
                            const T* number = u + Spectrum::place(0, which);
                            return Complex<V>{V(number[0]), V(number[Spectrum::block])};
                        };
                        Complex<V> both = forth * incoming_at(image);
                        both.add(back, incoming_at(image ^ Spectrum::opposite));
                        sums[s] = sums[s] + both;
                    });
                });
            }
            unroll<Sides>([&](auto s) {
                if (side + s < sides) {
                    strip.for_rows(lane, sums[s], [&](std::size_t row, auto sum) {
                        y(row, side + s) = y(row, side + s) + sum;
                    });
                }
            });
        };
        loops.template lanes<V>(std::size_t{work.strips.size()} * passes, simd::narrow, step);
    }
};

} // namespace telar::acoustics
