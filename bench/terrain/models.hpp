#pragma once

// Data whose fit is known: a polynomial in the space, plus errors that are orthogonal to every
// term.

#include <telar/tasks/terrain/fit.hpp>

namespace telar::bench {

/// On [−1, 1]², in the space of a total degree.
double landform(double x, double y, std::size_t degree);

enum class Gaps { none, disc, voids };

struct Landscape {
    Frame frame{};
    Buffer<double> x{}, y{}, z{};
    double rmse = 0;

    /// The larger of the relative error of the RMSE, and that of some fitted values against the
    /// relief.
    double error_of(const terrain::Fit& fit, std::size_t degree) const;
};

/// The errors are differences of an order above the degree, along the rows.
Landscape gridded(const Crew& crew, std::size_t columns, std::size_t rows, std::size_t degree,
                  Gaps gaps);
/// The points come in pairs, with opposite errors.
Landscape scattered(const Crew& crew, std::size_t pairs, std::size_t degree);

} // namespace telar::bench
