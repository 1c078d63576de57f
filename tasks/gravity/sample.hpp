#pragma once

#include <telar/tasks/gravity/fields.hpp>

namespace telar::gravity {

/// The few stations at which a result is held against a more accurate one.
class Sample {
public:
    /// `sums` has a row of `Sums` for each station, in Morton order. The sample is about 1 % of
    /// them, from 16 to 64: the most exposed of all, and the most exposed in each part of the
    /// survey.
    Sample(const std::vector<double>& sums, FieldSet set);

    const std::vector<std::size_t>& rows() const { return rows_; }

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
