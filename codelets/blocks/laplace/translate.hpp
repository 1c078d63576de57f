#pragma once

// Cartesian expansions of g = (r² + ε²)^−½, and the step from a source's to a target's.
//
// With y from the cell's centre and ρ its radius, the moment k is Σ m (−y/ρ)^k / k!. The local
// term n is the derivative ∂ⁿ Σ m g times ρ^(|n|−1), but for n = 0, which is the sum itself. So all
// terms of a kind are of like size, whatever the cell's.

#include <telar/codelets/blocks/laplace/pair.hpp>

namespace telar::laplace {

struct Power {
    int x, y, z;

    TELAR_PORTABLE constexpr int degree() const { return x + y + z; }
    /// Along the axis of the least power, whose recurrence needs the fewest others.
    TELAR_PORTABLE constexpr Power step_down() const {
        if (z > 0 && (x == 0 || z <= x) && (y == 0 || z <= y)) {
            return {0, 0, -1};
        }
        return y > 0 && (x == 0 || y <= x) ? Power{0, -1, 0} : Power{-1, 0, 0};
    }
    TELAR_PORTABLE constexpr friend Power operator+(Power a, Power b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
};

/// The powers whose z is at most `Cap`, by degree, then by z, then by y.
template <int Cap>
struct Terms {
    TELAR_PORTABLE static constexpr int up_to(int degree) {
        const auto tetrahedron = [](int n) { return n < 0 ? 0 : (n + 1) * (n + 2) * (n + 3) / 6; };
        return tetrahedron(degree) - tetrahedron(degree - Cap - 1);
    }
    TELAR_PORTABLE static constexpr int place(Power k) {
        return up_to(k.degree() - 1) + k.z * (2 * k.degree() + 3 - k.z) / 2 + k.y;
    }
    TELAR_PORTABLE static constexpr Power power(int place) {
        int degree = 0;
        while (up_to(degree) <= place) {
            ++degree;
        }
        Power k{0, place - up_to(degree - 1), 0};
        for (; k.y > degree - k.z; ++k.z) {
            k.y -= degree - k.z + 1;
        }
        return {degree - k.y - k.z, k.y, k.z};
    }
};

/// Expansions whose source and target degrees add up to at most `Order`. Without Plummer softening
/// g is harmonic, and the terms with z⁰ and z¹ give all the others.
template <class Number, int Order, bool Soft>
struct Series {
    using T = Number;
    using Kept = Terms<Soft ? Order : 1>;
    using Derivatives = Terms<Soft ? Order : 2>;

    static constexpr int order = Order;
    static constexpr bool soft = Soft;
    static constexpr int locals = Kept::up_to(Order);
    static constexpr int moments = Kept::up_to(Order - 1);
    static constexpr int quads = (moments + 3) / 4;
};

/// The derivatives of g where r² + ε² = 1, by McMurchie and Davidson's recurrence. Round m turns
/// those of (1/r ∂/∂r)^(m+1) g into those of the m-th.
template <class S, class V>
TELAR_PORTABLE auto derivatives(const Vector<V>& unit) {
    using All = typename S::Derivatives;
    std::array<V, All::up_to(S::order)> d;
    unroll<S::order + 1>([&](auto round) {
        constexpr int count = All::up_to(decltype(round)::value);
        unroll<count - 1>([&](auto back) {
            constexpr int place = count - 1 - decltype(back)::value;
            constexpr Power k = All::power(place);
            constexpr Power down = k.step_down();
            constexpr int rest = -(down.x * k.x + down.y * k.y + down.z * k.z) - 1;
            const V& across = down.y != 0 ? unit.y : unit.x;
            d[place] = (down.z != 0 ? unit.z : across) * std::get<All::place(k + down)>(d);
            if constexpr (rest > 0) {
                d[place] = d[place] + V(rest) * std::get<All::place(k + down + down)>(d);
            }
        });
        typename S::T radial = 1;
        for (int m = 0; m < S::order - round; ++m) {
            radial *= -(2 * m + 1);
        }
        d[0] = V(radial);
    });
    return d;
}

/// A share of a translation, for a GPU whose registers do not hold the whole. The terms fall into
/// so many groups by their power of z, and it takes one group of moments to one of local terms.
template <int Groups = 1, int From = 0, int To = 0>
struct Part {
    TELAR_PORTABLE static constexpr bool reads(Power k) {
        return std::min(k.z, Groups - 1) == From;
    }
    TELAR_PORTABLE static constexpr bool writes(Power k) { return std::min(k.z, Groups - 1) == To; }
};

/// The compiler drops a negative zero from a sum.
template <bool Wanted, class V>
TELAR_PORTABLE V product_if(const V& a, const V& b) {
    return Wanted ? a * b : V(-0.0F);
}

/// Adds to the local terms up to the degree `Out` the field of the moments up to the degree `In`.
/// `ray` runs from the source's centre to the target's; `present` is 1, or 0 in an empty lane.
template <class S, int In, int Out, class P = Part<>, class V, class Moments, class Locals>
TELAR_PORTABLE void translate(Locals& locals, Moments moments, const Vector<V>& ray,
                              V source_radius, V target_radius, typename S::T plummer, V present) {
    using Kept = typename S::Kept;
    const V inverse = simd::rsqrt(dot(ray, ray) + V(plummer));
    auto d = derivatives<S>(inverse * ray);
    std::array<V, S::order + 1> source_powers;
    std::array<V, S::order + 1> target_powers;
    unroll<S::order + 1>([&](auto n) {
        if constexpr (n() < 2) {
            source_powers[n] = n == 0 ? V(1) : source_radius * inverse;
            target_powers[n] = n == 0 ? present * inverse : present * inverse * inverse;
        } else {
            source_powers[n] = source_powers[n - 1] * source_powers[1];
            target_powers[n] = target_powers[n - 1] * (target_radius * inverse);
        }
    });
    unroll<Kept::up_to(In)>([&](auto k) {
        moments[k] = moments[k] * std::get<Kept::power(k()).degree()>(source_powers);
    });
    unroll<Kept::up_to(Out)>([&](auto place) {
        constexpr int n = decltype(place)::value;
        constexpr int degree = Kept::power(n).degree();
        constexpr int count = Kept::up_to(std::min(In, S::order - degree));
        if constexpr (P::writes(Kept::power(n))) {
            const V sum = [&]<int... K>(std::integer_sequence<int, K...>) {
                return (... +
                        product_if<P::reads(Kept::power(K))>(
                            moments[K],
                            std::get<S::Derivatives::place(Kept::power(n) + Kept::power(K))>(d)));
            }(std::make_integer_sequence<int, count>{});
            locals[n] = locals[n] + target_powers[degree] * sum;
        }
    });
}

} // namespace telar::laplace
