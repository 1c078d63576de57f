#pragma once

#include <telar/tasks/gravity/fields.hpp>

namespace telar::gravity {

/// The few stations at which a result is held against a more accurate one.
class Sample {
public:
    /// About 1 % of so many rows, from 16 to 64, spread evenly.
    explicit Sample(std::size_t rows);

    const std::vector<std::size_t>& rows() const { return rows_; }

    /// The worst error of `fields` at the sample, over each one's peak; infinite if a sum is not
    /// finite. A field that symmetry all but cancels is judged by a thousandth of the peak of its
    /// vector or tensor. `sums` has all rows and `reference` the sample's, with the columns of
    /// `set`.
    double error(const std::vector<double>& sums, const std::vector<double>& reference,
                 FieldSet set, const std::vector<Field>& fields) const;

private:
    std::vector<std::size_t> rows_;
};

} // namespace telar::gravity
