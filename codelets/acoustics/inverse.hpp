#pragma once

// A sparse approximate inverse. The rows of a strip share one pattern, the panels nearest to them,
// and are rows of the inverse of the matrix among those panels.

#include <telar/codelets/acoustics/near.hpp>

namespace telar::acoustics {

inline constexpr int widest_pattern = 96;

/// Fills a pattern for which there are too few panels.
inline constexpr std::uint32_t no_panel = ~0U;

/// A row of `patterns` ends with its strip's own panels, the first one last. `places` has each
/// receiver's panel.
template <class T>
struct FindPatterns {
    static constexpr auto name = "precond_pattern";
    static double cost(Out<std::uint32_t>, NearWork work, auto...) { return 200 * work.columns; }

    template <class Loops>
    static void run(Loops& loops, Out<std::uint32_t> patterns, NearWork work, In<Strip> strips,
                    In<Run> runs, In<Panel<T>> panels, In<std::uint32_t> places) {
        const int width = static_cast<int>(patterns.columns);
        loops.each(patterns.rows, [=] TELAR_STEP(std::size_t index) {
            const Strip strip = strips[work.strips.begin + index];
            const Site<T> origin = panels[places[strip.first]].centre;
            std::array<std::array<T, simd::narrow>, 3> own;
            std::array<std::uint32_t, widest_pattern> nearest;
            std::array<T, widest_pattern> distances;
            for (int lane = 0; lane < simd::narrow; ++lane) {
                nearest[lane] = places[strip.first + std::min(lane, strip.count - 1)];
                const Vector<T> at = panels[nearest[lane]].centre - origin;
                own[0][lane] = at.x;
                own[1][lane] = at.y;
                own[2][lane] = at.z;
                distances[lane] = 0;
            }
            int found = strip.count;
            for_each_near(strip, runs, [&](std::uint32_t source) {
                const Vector<T> at = panels[source].centre - origin;
                T distance = std::numeric_limits<T>::max();
                for (int lane = 0; lane < simd::narrow; ++lane) {
                    const Vector<T> gap = at - Vector<T>{own[0][lane], own[1][lane], own[2][lane]};
                    distance = std::min(distance, dot(gap, gap));
                }
                if (distance == 0 || (found == width && distance >= distances[width - 1])) {
                    return;
                }
                found = std::min(found + 1, width);
                int rank = found - 1;
                for (; distances[rank - 1] > distance; --rank) {
                    distances[rank] = distances[rank - 1];
                    nearest[rank] = nearest[rank - 1];
                }
                distances[rank] = distance;
                nearest[rank] = source;
            });
            for (int rank = 0; rank < width; ++rank) {
                patterns(index, width - 1 - rank) = rank < found ? nearest[rank] : no_panel;
            }
        });
    }
};

/// Square matrices side by side, so that a lane has one of its own.
template <class T>
struct Interleaved {
    T* data;
    std::size_t count;
    int order;

    TELAR_PORTABLE T* at(int row, int column) const {
        return data + 2 * count * (row * order + column);
    }
    template <class V>
    TELAR_PORTABLE Complex<V> load(int row, int column) const {
        return simd::load<V>(at(row, column), count);
    }

    /// Sets some rows of one matrix in a column. A row with no panel is the identity's.
    template <class V>
    TELAR_PORTABLE void set(int row, int column, const Complex<V>& entries,
                            const std::uint32_t* pattern) const {
        const auto re = simd::spread(entries.re);
        const auto im = simd::spread(entries.im);
        for (int l = 0; l < simd::width<V>; ++l) {
            const bool absent = pattern[row + l] == no_panel;
            at(row + l, column)[0] = absent ? T(row + l == column) : re[l];
            at(row + l, column)[count] = absent ? 0 : im[l];
        }
    }

    /// Σ left(row, k)·a(k, column) for k from `begin` to `end`, for four columns.
    template <class V>
    TELAR_PORTABLE std::array<Complex<V>, 4> products(int row, int column, int begin,
                                                      int end) const {
        auto sums = simd::zeros<V, 4>();
        for (int k = begin; k < end; ++k) {
            const Complex<V> left = load<V>(row, k);
            unroll<4>([&](auto c) { sums[c].add(left, load<V>(k, column + c)); });
        }
        return sums;
    }

    /// Overwrites a row with its part of L and U, and a pivot with its inverse, given the rows
    /// above. Pivots are taken as they come: the diagonal leads in these matrices.
    template <class V>
    TELAR_PORTABLE void eliminate(int row) const {
        const int above = std::min(row, order);
        for (int first = 0; first < order; first += 4) {
            const auto sums = products<V>(row, first, 0, std::min(above, first));
            unroll<4>([&](auto c) {
                const int column = first + c;
                Complex<V> value = load<V>(row, column) - sums[c];
                for (int k = first; k < std::min(above, column); ++k) {
                    value = value - load<V>(row, k) * load<V>(k, column);
                }
                if (column < row) {
                    value = value * load<V>(column, column);
                } else if (column == row) {
                    const V squared = value.re * value.re + value.im * value.im;
                    value = V(1) / simd::max(squared, V(T(1e-12))) * conjugate(value);
                }
                simd::store<V>(at(row, column), count, value);
            });
        }
    }

    /// Writes a row of the inverse, e·U⁻¹L⁻¹, to a row below the square.
    template <class V>
    TELAR_PORTABLE void substitute(int row, int unit) const {
        for (int column = 0; column < order; ++column) {
            Complex<V> value{V(T(column == unit)), V(0)};
            for (int k = unit; k < column; ++k) {
                value = value - load<V>(row, k) * load<V>(k, column);
            }
            simd::store<V>(at(row, column), count, value * load<V>(column, column));
        }
        for (int first = order - 4; first >= 0; first -= 4) {
            const auto sums = products<V>(row, first, first + 4, order);
            unroll<4>([&](auto step) {
                const int column = first + 3 - step;
                Complex<V> value = load<V>(row, column) - sums[3 - step];
                for (int k = column + 1; k < first + 4; ++k) {
                    value = value - load<V>(row, k) * load<V>(k, column);
                }
                simd::store<V>(at(row, column), count, value);
            });
        }
    }
};

/// A row of `inverse` has a strip's columns, as the near matrix has them.
template <class T>
struct BuildInverse {
    static constexpr auto name = "precond_build";
    static double cost(Out<T>, In<std::uint32_t> patterns, auto...) {
        const auto width = static_cast<double>(patterns.columns);
        return static_cast<double>(patterns.rows) * width * width * (2 * entry_flops + 4 * width);
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> inverse, In<std::uint32_t> patterns, In<Panel<T>> panels,
                    In<Coupling<T>> couplings, In<Vector3> vertices, In<Indices> triangles,
                    double wavenumber, BurtonMiller beta) {
        using V = simd::Narrow<T>;
        constexpr int narrow = simd::narrow;
        const Sources<T> sources{panels, couplings, {vertices, triangles}, T(wavenumber)};
        const int order = static_cast<int>(patterns.columns);
        const std::size_t numbers = std::size_t{2} * order * (order + narrow);
        const std::size_t batch =
            narrow * std::clamp<std::size_t>(Loops::batch_bytes / (narrow * numbers * sizeof(T)), 1,
                                             divide_up(patterns.rows, narrow));
        const Interleaved<T> all{loops.template workspace<T>(batch * numbers), batch, order};
        for (std::size_t first = 0; first < patterns.rows; first += batch) {
            const std::uint32_t count =
                narrow * divide_up(std::min(batch, patterns.rows - first), narrow);
            const auto fill = [=] TELAR_STEP(std::uint32_t group, int lane) {
                const std::uint32_t matrix = group % count;
                const int row = static_cast<int>(group / count) * narrow + lane;
                const std::uint32_t* pattern =
                    &patterns(std::min(first + matrix, patterns.rows - 1), 0);
                const Receiver<V> receiver = in_lanes<V>([&](int l) {
                    const std::uint32_t panel = pattern[row + l];
                    return collocation_point(panels[panel == no_panel ? pattern[order - 1] : panel],
                                             beta);
                });
                for (int column = 0; column < order; ++column) {
                    const Complex<V> entries = pattern[column] == no_panel
                                                   ? Complex<V>::zero()
                                                   : sources.entry(receiver, pattern[column]);
                    Interleaved<T>{all.data + matrix, batch, order}.set(row, column, entries,
                                                                        pattern);
                }
            };
            loops.template lanes<V>(count * (order / narrow), narrow, fill);
            const auto factor = [=] TELAR_STEP(std::size_t, std::size_t matrix) {
                const Interleaved<T> own{all.data + matrix, batch, order};
                for (int row = 0; row < order; ++row) {
                    own.template eliminate<V>(row);
                }
            };
            loops.template lanes<V>(1, count, factor);
            const auto solve = [=] TELAR_STEP(int lane, std::size_t matrix) {
                const Interleaved<T> own{all.data + matrix, batch, order};
                const int row = order + lane;
                own.template substitute<V>(row, order - 1 - lane);
                for (int l = 0; l < simd::width<V> && first + matrix + l < patterns.rows; ++l) {
                    T* target = &inverse(first + matrix + l, lane);
                    for (int column = 0; column < order; ++column, target += column_numbers) {
                        target[0] = own.at(row, column)[l];
                        target[narrow] = own.at(row, column)[batch + l];
                    }
                }
            };
            loops.template lanes<V>(narrow, count, solve);
        }
    }
};

template <class T>
struct ApplyInverse {
    static constexpr auto name = "precond_apply";
    static double cost(Out<Complex<T>> y, In<Complex<T>>, In<T> inverse, auto...) {
        return 4.0 * inverse.size() * y.columns;
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> y, In<Complex<T>> x, In<T> inverse,
                    In<std::uint32_t> patterns, In<Strip> strips, NearWork work) {
        using V = simd::Narrow<T>;
        const std::uint32_t sides = x.columns;
        const auto step = [=] TELAR_STEP(std::uint32_t group, int lane) {
            const std::uint32_t index = group / sides;
            const std::uint32_t side = group % sides;
            auto sum = Complex<V>::zero();
            for (std::size_t column = 0; column < patterns.columns; ++column) {
                const std::uint32_t panel = patterns(index, column);
                sum.add(
                    simd::load<V>(&inverse(index, column * column_numbers + lane), simd::narrow),
                    x(panel == no_panel ? 0 : panel, side).template as<V>());
            }
            strips[work.strips.begin + index].for_rows(
                lane, sum, [&](std::size_t row, auto value) { y(row, side) = value; });
        };
        loops.template lanes<V>(patterns.rows * sides, simd::narrow, step);
    }
};

} // namespace telar::acoustics
