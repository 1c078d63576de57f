#pragma once

#include <telar/codelets/gravity/fields.hpp>
#include <telar/codelets/gravity/prism.hpp>

namespace telar::gravity {

/// Which form serves at which distance, for one tolerance.
struct Forms {
    Forms() = default;
    explicit Forms(double tolerance);

    /// The cost of one pair, in flops of the form's own precision.
    struct Cost {
        double flops;
        bool far;
    };
    Cost cost(FieldSet fields, const Prism& prism, const Point& station) const;

    double tolerance = 0;
    /// By degree: the squared distance, in half-diagonals, from which the multipole series serves.
    std::array<double, 6> reach{};
};

/// The pair function of a prism and a station, for G = 1 and z up. It takes the cheapest form that
/// is within the tolerance for all stations of a pack. `Real` is the precision of the far field.
/// The definitions are in prism_forms.hpp, which only kernel files include.
template <FieldSet Fields, class Real>
struct PrismPair {
    using Source = Prism;
    using Target = Point;
    struct Prepared;

    static constexpr auto name = "prism_sum";
    static constexpr int outputs = Fields.width();

    Forms forms;
    double flops = 0;

    TELAR_PORTABLE void prepare(const Prism& prism, Prepared& prepared) const;

    template <class Lanes>
    TELAR_PORTABLE void add(const Prepared* prisms, int count, const std::array<Lanes, 3>& station,
                            std::array<Lanes, outputs>& sum) const;
};

} // namespace telar::gravity
