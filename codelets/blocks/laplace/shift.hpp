#pragma once

// Making the expansions of translate.hpp, moving their centres, and evaluating them.

#include <telar/codelets/blocks/laplace/translate.hpp>

/// Before a loop of known length whose arrays should stay in registers.
#if defined(__CUDA_ARCH__)
#define TELAR_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TELAR_UNROLL
#else
#define TELAR_UNROLL _Pragma("GCC unroll 12")
#endif

namespace telar::laplace {

/// A number for each power up to a degree.
template <class T, int Degree>
struct Cube {
    std::array<std::array<std::array<T, Degree + 1>, Degree + 1>, Degree + 1> terms;

    TELAR_PORTABLE T& operator[](Power k) { return terms[k.z][k.y][k.x]; }
    TELAR_PORTABLE const T& operator[](Power k) const { return terms[k.z][k.y][k.x]; }

    /// Calls `step(k)` for the powers whose z runs from one value to another, up or down.
    template <int From = 0, int To = Degree, class Step>
    TELAR_PORTABLE static void for_each(Step step) {
        constexpr int turns = std::max(From - To, To - From);
        TELAR_UNROLL
        for (int turn = 0; turn <= turns; ++turn) {
            const int z = From < To ? From + turn : From - turn;
            TELAR_UNROLL
            for (int y = 0; y <= Degree - z; ++y) {
                TELAR_UNROLL
                for (int x = 0; x <= Degree - z - y; ++x) {
                    step(Power{x, y, z});
                }
            }
        }
    }

    /// Horner's shift along each axis. A polynomial's coefficients become those about the point t;
    /// the sums Σ m w^k, which shift by the transpose, become Σ m (w + t)^k.
    template <bool Sums>
    TELAR_PORTABLE void shift(const Vector<T>& t) {
        along<Sums>(t.x, [](int n, int a, int b) { return Power{n, a, b}; });
        along<Sums>(t.y, [](int n, int a, int b) { return Power{a, n, b}; });
        along<Sums>(t.z, [](int n, int a, int b) { return Power{a, b, n}; });
    }

private:
    template <bool Sums, class At>
    TELAR_PORTABLE void along(T t, At at) {
        TELAR_UNROLL
        for (int round = 0; round < Degree; ++round) {
            const int steps = Sums ? round + 1 : Degree - round;
            TELAR_UNROLL
            for (int step = 0; step < steps; ++step) {
                const int n = Sums ? Degree - 1 - round + step : Degree - 1 - step;
                TELAR_UNROLL
                for (int b = 0; b < Degree - n; ++b) {
                    TELAR_UNROLL
                    for (int a = 0; a < Degree - n - b; ++a) {
                        (*this)[at(Sums ? n + 1 : n, a, b)] +=
                            t * (*this)[at(Sums ? n : n + 1, a, b)];
                    }
                }
            }
        }
    }
};

/// ratioⁿ / n!, or ratioⁿ · n!, along each axis.
template <class T, int Degree>
struct Weights {
    std::array<T, Degree + 1> along;

    TELAR_PORTABLE Weights(T ratio, bool over_factorials) {
        along[0] = 1;
        TELAR_UNROLL
        for (int n = 1; n <= Degree; ++n) {
            along[n] = along[n - 1] * ratio * (over_factorials ? T(1) / T(n) : T(n));
        }
    }
    TELAR_PORTABLE T operator[](Power k) const { return along[k.x] * (along[k.y] * along[k.z]); }
};

/// A cell's moments while they are summed, without their factorials.
template <class S>
class Moments {
    using T = typename S::T;
    using Sums = Cube<T, S::order - 1>;
    using Factors = Weights<T, S::order - 1>;
    static constexpr int top = S::soft ? S::order - 1 : 1;

public:
    using Kept = std::array<T, 4 * S::quads>;

    TELAR_PORTABLE Moments() {
        Sums::for_each([&](Power k) { sums_[k] = 0; });
    }

    /// `to_centre` is in radii of this cell.
    TELAR_PORTABLE void add(T mass, const Vector<T>& to_centre) {
        T with_z = mass;
        TELAR_UNROLL
        for (int z = 0; z < S::order; ++z, with_z *= to_centre.z) {
            T with_y = with_z;
            TELAR_UNROLL
            for (int y = 0; y < S::order - z; ++y, with_y *= to_centre.y) {
                T term = with_y;
                TELAR_UNROLL
                for (int x = 0; x < S::order - z - y; ++x, term *= to_centre.x) {
                    sums_[{x, y, z}] += term;
                }
            }
        }
    }

    /// Adds a child whose radius is `ratio` of this cell's.
    TELAR_PORTABLE void add(const Kept& child, const Vector<T>& to_centre, T ratio) {
        const Factors factors(ratio, false);
        Sums moved;
        Sums::for_each(
            [&](Power k) { moved[k] = k.z <= top ? child[S::Kept::place(k)] * factors[k] : 0; });
        moved.template shift<true>(to_centre);
        Sums::for_each([&](Power k) { sums_[k] += moved[k]; });
    }

    TELAR_PORTABLE Kept finish() {
        const Factors factors(1, true);
        Sums::for_each([&](Power k) { sums_[k] *= factors[k]; });
        if constexpr (!S::soft) {
            Sums::template for_each<S::order - 1, 2>([&](Power k) {
                sums_[k + Power{2, 0, -2}] -= sums_[k];
                sums_[k + Power{0, 2, -2}] -= sums_[k];
            });
        }
        Kept kept{};
        Sums::template for_each<0, top>([&](Power k) { kept[S::Kept::place(k)] = sums_[k]; });
        return kept;
    }

private:
    Sums sums_;
};

template <class S>
struct alignas(16) Locals : std::array<typename S::T, S::locals> {};

/// A cell's local terms as a polynomial in the offset from its centre, in radii.
template <class S>
class Polynomial {
    using T = typename S::T;
    using Coefficients = Cube<T, S::order>;

public:
    TELAR_PORTABLE Polynomial(const Locals<S>& locals, T radius)
        : constant_(locals[0]), radius_(radius) {
        Coefficients::for_each([&](Power k) {
            c_[k] = S::soft || k.z < 2 ? locals[S::Kept::place(k)]
                                       : -(c_[k + Power{2, 0, -2}] + c_[k + Power{0, 2, -2}]);
        });
        const Weights<T, S::order> factors(1, true);
        Coefficients::for_each([&](Power k) { c_[k] *= factors[k]; });
        c_[{0, 0, 0}] = 0;
    }

    /// Adds this field to the terms of a child whose centre is at `offset`. That uses it up.
    TELAR_PORTABLE void pass_down(const Vector<T>& offset, T child_radius, Locals<S>& child) {
        c_.template shift<false>(1 / radius_ * offset);
        child[0] += constant_ + radius_ * c_[{0, 0, 0}];
        const Weights<T, S::order> factorials(1, false);
        std::array<T, S::order + 1> ratios{0, 1};
        TELAR_UNROLL
        for (int n = 2; n <= S::order; ++n) {
            ratios[n] = ratios[n - 1] * (child_radius / radius_);
        }
        Coefficients::template for_each<0, S::soft ? S::order : 1>([&](Power k) {
            child[S::Kept::place(k)] += c_[k] * factorials[k] * ratios[k.degree()];
        });
    }

    template <class V>
    TELAR_PORTABLE Field<V> at(const Vector<V>& offset) const {
        Vector<V> w = V(1 / radius_) * offset;
        Field<V> in_z = Field<V>::zero();
        TELAR_UNROLL
        for (int z = S::order; z >= 0; --z) {
            Field<V> in_y = Field<V>::zero();
            TELAR_UNROLL
            for (int y = S::order - z; y >= 0; --y) {
                V value(c_[{S::order - z - y, y, z}]);
                V slope(0);
                TELAR_UNROLL
                for (int x = S::order - z - y - 1; x >= 0; --x) {
                    slope = slope * w.x + value;
                    value = value * w.x + V(c_[{x, y, z}]);
                }
                in_y = {{in_y.pull.x * w.y + slope, in_y.pull.y * w.y + in_y.depth, V(0)},
                        in_y.depth * w.y + value};
            }
            in_z = {w.z * in_z.pull + Vector<V>{in_y.pull.x, in_y.pull.y, in_z.depth},
                    in_z.depth * w.z + in_y.depth};
        }
        return {in_z.pull, V(constant_) + V(radius_) * in_z.depth};
    }

private:
    Coefficients c_;
    T constant_, radius_;
};

} // namespace telar::laplace
