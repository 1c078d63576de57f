#pragma once

#include <telar/geometry/box.hpp>
#include <telar/tasks/gravity/fields.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::gravity {

inline constexpr double tightest_tolerance = 1e-12;
inline constexpr double tightest_mixed_tolerance = 1e-6;
/// The forms give no more than this. It is the last resort of a sum that misses its tolerance.
inline constexpr double rounding_tolerance = 1e-13;

/// Throws InputError for a tolerance or a G out of range, or a precision that cannot meet it.
void check_accuracy(double tolerance, double newton, const tuning::Settings& knobs);

/// The few stations at which a result is held against a more accurate one.
class Sample {
public:
    /// `sums` has a row of `Sums` for each station, in Morton order. The sample is about 1 % of
    /// them, from 16 to 64: the most exposed of all, and the most exposed in each part of the
    /// survey. It shrinks towards 8 where fewer are `affordable`.
    Sample(const std::vector<double>& sums, FieldSet set, double affordable);

    std::vector<Point> of(const std::vector<Point>& stations) const;

    /// The worst error of `fields` against the sample's rows in `reference`, over each one's peak;
    /// infinite if a sum is not finite. A field that symmetry all but cancels is judged by a
    /// thousandth of the peak of its vector or tensor.
    double error(const std::vector<double>& reference, const std::vector<Field>& fields) const;

private:
    const std::vector<double>& sums_;
    FieldSet set_;
    double exposure_ = 0; ///< The largest.
    std::vector<std::size_t> rows_;
};

} // namespace telar::gravity
