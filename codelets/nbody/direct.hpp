#pragma once

// Sums over all pairs. direct.cpp has the SIMD loops, and direct.cu the CUDA ones.

#include <telar/codelets/blocks/laplace/pair.hpp>
#include <telar/runtime/codelet.hpp>

namespace telar::nbody {

using laplace::Field, laplace::Law, laplace::Mass, laplace::Pull, laplace::Softening;

enum class Precision {
    single, ///< Positions are rounded to single precision.
    mixed,  ///< They are the sums of two such numbers, so that differences keep their digits.
    full
};

struct Pairing {
    Law law;
    Precision precision = Precision::full;
    bool planar = false;  ///< Every z is the same.
    bool depth = true;    ///< Whether the potential is wanted.
    bool ordered = false; ///< A GPU adds a target's sources in their order.

    /// In the engine's measure.
    double flops() const {
        return std::array{11.0, 13.0, 26.0}[static_cast<int>(precision)] *
               (law.support > 0 ? 1.3 : 1);
    }
};

/// The arithmetic of a pair, as compile-time choices.
template <class Number, bool Split, bool Spline, int Axes, bool Depth>
struct Form {
    using T = Number;
    static constexpr int axes = Axes;
    static constexpr bool depth = Depth;

    template <class V>
    struct Body {
        std::conditional_t<Split, Site<V>, Vector<V>> at;
        V mass;

        template <class To>
        TELAR_PORTABLE Body<To> as() const {
            return {at.template as<To>(), To(mass)};
        }
    };

    TELAR_PORTABLE static Body<T> framed(const Mass& body) {
        const auto mass = static_cast<T>(Spline ? body.mass : simd::monic_factor<T> * body.mass);
        if constexpr (Split) {
            return {Site<T>::of(body.at), mass};
        } else {
            return {body.at.template as<T>(), mass};
        }
    }
    /// What fills a spare row, with a side of 1, or a spare column, with −1.
    TELAR_PORTABLE static Body<T> padding(double side) {
        const double far = side * laplace::remote * (sizeof(T) == 4 ? 1 : 1e80);
        return framed({{far, far, far}, 0});
    }

    /// From a to b.
    template <class V>
    struct Link {
        Vector<V> d;
        V squared;
    };
    template <class V>
    TELAR_PORTABLE static Link<V> link(const Body<V>& a, const Body<V>& b,
                                       const Softening<T>& softening) {
        Vector<V> d = b.at - a.at;
        return {d, softening.template squared<Axes>(d)};
    }

    /// Each pulls the other.
    template <class V>
    TELAR_PORTABLE static void mutual(const Link<V>& link, V mass_a, V mass_b, Field<V>& on_a,
                                      Field<V>& on_b, const Softening<T>& softening) {
        auto strength = softening.template strength<Spline, !Spline>(link.squared);
        laplace::add<Axes, Depth>(on_a, link.d, strength, mass_b);
        laplace::add<Axes, Depth, -1>(on_b, link.d, strength, mass_a);
    }

    /// b pulls a, where it is another body.
    template <class V, class Mask>
    TELAR_PORTABLE static void one_way(const Body<V>& a, const Body<V>& b, Field<V>& on_a,
                                       Mask other, const Softening<T>& softening) {
        Vector<V> d = b.at - a.at;
        laplace::add<Axes, Depth>(
            on_a, d,
            softening.template guarded<Spline, !Spline>(softening.template squared<Axes>(d), other),
            b.mass);
    }
};

/// Calls `use(form)`. Only a `Mutual` sum has the forms that leave out z or the potential.
template <bool Mutual, class Use>
void with_form(const Pairing& pairing, Use use) {
    const auto in = [&]<class T, bool Split>(T, std::bool_constant<Split>) {
        if (pairing.law.support > 0) {
            use(Form<T, Split, true, 3, true>{});
        } else if (!Mutual || pairing.depth) {
            use(Form<T, Split, false, 3, true>{});
        } else if (pairing.planar) {
            use(Form<T, Split, false, Mutual ? 2 : 3, !Mutual>{});
        } else {
            use(Form<T, Split, false, 3, !Mutual>{});
        }
    };
    if (pairing.precision == Precision::full) {
        in(0.0, std::false_type{});
    } else if (pairing.precision == Precision::mixed) {
        in(0.0F, std::true_type{});
    } else {
        in(0.0F, std::false_type{});
    }
}

/// Sets the pulls of a tile's first `count` bodies on each other, and zeros on the rest.
struct Within {
    static constexpr auto name = "pairs_within";
    static double cost(Out<Pull>, In<Mass>, std::size_t count, Pairing pairing) {
        return pairing.flops() * static_cast<double>(count * count) / 2;
    }
    static void cpu(Out<Pull> pulls, In<Mass> bodies, std::size_t count, Pairing pairing);
    static void cuda(Gpu& gpu, Out<Pull> pulls, In<Mass> bodies, std::size_t count,
                     Pairing pairing);
};

/// Adds the pulls between some bodies of one tile and some of another.
struct Between {
    static constexpr auto name = "pairs_between";
    static double cost(InOut<Pull>, InOut<Pull>, In<Mass>, In<Mass>, Range rows, Range columns,
                       Pairing pairing) {
        return pairing.flops() * static_cast<double>(rows.size() * columns.size());
    }
    static void cpu(InOut<Pull> on_a, InOut<Pull> on_b, In<Mass> a, In<Mass> b, Range rows,
                    Range columns, Pairing pairing);
    static void cuda(Gpu& gpu, InOut<Pull> on_a, InOut<Pull> on_b, In<Mass> a, In<Mass> b,
                     Range rows, Range columns, Pairing pairing);
};

/// Row r of a result is the body `first + r·stride`.
struct Targets {
    std::size_t first = 0;
    std::size_t stride = 1;
    Range rows;
};

/// Adds the pull of the first `sources` bodies to each target's. On a core, and on a GPU if
/// `ordered`, no target's bits depend on the others.
struct OneWay {
    static constexpr auto name = "pairs_one_way";
    static double cost(InOut<Pull>, const Across<Mass>&, Targets targets, std::size_t sources,
                       Pairing pairing) {
        return 0.8 * pairing.flops() * static_cast<double>(targets.rows.size() * sources);
    }
    static void cpu(InOut<Pull> pulls, Across<Mass> bodies, Targets targets, std::size_t sources,
                    Pairing pairing);
    static void cuda(Gpu& gpu, InOut<Pull> pulls, Across<Mass> bodies, Targets targets,
                     std::size_t sources, Pairing pairing);
};

struct ClearPulls {
    static constexpr auto name = "clear_pulls";
    static double cost(Out<Pull>) { return 0; }
    TELAR_PORTABLE static void run(Team team, Out<Pull> pulls) {
        team.for_each(pulls.rows, [&](std::size_t row) { pulls[row] = Pull::zero(); });
    }
};

struct AddPulls {
    static constexpr auto name = "add_pulls";
    static double cost(InOut<Pull> pulls, In<Pull>) {
        return 4.0 * static_cast<double>(pulls.rows);
    }
    TELAR_PORTABLE static void run(Team team, InOut<Pull> pulls, In<Pull> more) {
        team.for_each(pulls.rows, [&](std::size_t row) { pulls[row] = pulls[row] + more[row]; });
    }
};

/// Every `stride`-th row of an array.
struct Sample {
    static constexpr auto name = "sample";
    static double cost(Out<Pull> sample, auto...) {
        return 100.0 * static_cast<double>(sample.rows);
    }
    TELAR_PORTABLE static void run(Team team, Out<Pull> sample, Across<Pull> pulls,
                                   Targets targets) {
        team.for_each(sample.rows, [&](std::size_t row) {
            sample[row] = *pulls.row(targets.first + row * targets.stride);
        });
    }
};

/// The pulls on all of a small system, whose first `sources` bodies have mass, on this core.
void pull_all(Out<Pull> pulls, In<Mass> bodies, std::size_t sources, const Pairing& pairing);

} // namespace telar::nbody
