#pragma once

// The steepest way down from each cell.

#include <telar/codelets/river/patch.hpp>
#include <telar/simd/runs.hpp>

namespace telar::river {

template <class V>
struct Descent {
    V slope; ///< The greatest, over the neighbours that have data. It is negative in a pit.
    V code;  ///< Of the first that has it.
    V level; ///< The codes of the neighbours at the same height, added up.
    V floor; ///< The lowest neighbour's height.
};

template <class V, class T>
TELAR_PORTABLE V heights_at(const T* first) {
    if constexpr (std::is_same_v<T, simd::Scalar<V>>) {
        return simd::load<V>(first);
    } else {
        return simd::by_lane<V>([&](int lane) { return first[lane]; });
    }
}

template <class V, class T>
TELAR_PORTABLE Descent<V> descend(const T* heights, const Patch& patch, const Metric& metric) {
    using S = simd::Scalar<V>;
    const V none(no_height<S>);
    const V own = heights_at<V>(heights);
    Descent<V> best{none, V(S{0}), V(S{0}), own};
    unroll<8>([&](auto direction) {
        const V other = heights_at<V>(heights + patch.offset(direction));
        const V code(static_cast<S>(1 << direction));
        const V slope = simd::select(other == none, none,
                                     (own - other) / V(static_cast<S>(metric.length(direction))));
        best.code = simd::select(slope > best.slope, code, best.code);
        best.slope = simd::select(slope > best.slope, slope, best.slope);
        best.level = best.level + simd::select(other == own, code, V(S{0}));
        best.floor = simd::least(best.floor, other);
    });
    return best;
}

struct SlopeSummary {
    std::uint64_t interior = 0; ///< Cells with eight neighbours.
    std::uint64_t no_lower_neighbour = 0;
    double sum = 0, greatest = 0; ///< Of the angles.

    TELAR_PORTABLE SlopeSummary operator+(const SlopeSummary& other) const {
        return {interior + other.interior, no_lower_neighbour + other.no_lower_neighbour,
                sum + other.sum, greatest < other.greatest ? other.greatest : greatest};
    }
};

/// In degrees. If `rises`, a pit gets the angle of its gentlest rise, and otherwise 0.
template <class T>
struct Angles {
    static constexpr auto name = "slope";
    static double cost(Patch patch, auto...) { return 150.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<T> heights, In<Metric> metrics, bool rises,
                    Out<double> angles, Out<SlopeSummary> summary) {
        using V = simd::Native<double>;
        loops.template lanes<V>(patch.rows, lanes_of<V>(patch), [=] TELAR_STEP(int row, int first) {
            const int at = patch.at(row, first);
            const auto down = descend<V>(&heights[at], patch, metrics[patch.top + row]);
            const V angle = simd::atan(down.slope) * V(180 / std::numbers::pi);
            simd::store<V>(&angles[at],
                           simd::select(down.floor == V(no_height<double>),
                                        V(std::numeric_limits<double>::quiet_NaN()), angle));
        });
        const auto sum = total<SlopeSummary>(
            loops, patch.rows, patch.columns, [=] TELAR_STEP(int row, int column) {
                double& angle = angles[patch.at(row, column)];
                if (std::isnan(angle)) {
                    return SlopeSummary{};
                }
                const bool pit = angle <= 0;
                angle = rises ? std::abs(angle) : std::max(0.0, angle);
                return SlopeSummary{1, pit ? 1U : 0U, angle, angle};
            });
        loops.each(1, [=] TELAR_STEP(std::size_t) { summary[0] = sum; });
    }
};

} // namespace telar::river
