#pragma once

#include "../../../bench/gravity/models.hpp"
#include "../../support/support.hpp"

#include <cmath>

namespace telar::test {

inline const std::vector<gravity::Field> ten_fields = gravity::parse_fields({"all"});

inline gravity::ForwardResult forward(Runtime& runtime, const std::vector<gravity::Prism>& prisms,
                                      const std::vector<Point>& stations,
                                      const gravity::ForwardOptions& options = {ten_fields}) {
    return gravity::ForwardPlan(prisms, stations, options).run(runtime);
}

/// The worst error in tables of `width` columns, over each column's peak in `expected`. It is
/// infinite unless the two have the same size and the same NaNs.
inline double peak_error(const std::vector<double>& found, const std::vector<double>& expected,
                         std::size_t width = 10) {
    std::vector<double> peak(width);
    std::vector<double> error(width);
    if (found.size() != expected.size()) {
        return INFINITY;
    }
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (std::isnan(found[index]) != std::isnan(expected[index])) {
            return INFINITY;
        }
        peak[index % width] = std::fmax(peak[index % width], std::abs(expected[index]));
        error[index % width] =
            std::fmax(error[index % width], std::abs(found[index] - expected[index]));
    }
    double worst = 0;
    for (std::size_t column = 0; column < width; ++column) {
        worst = std::fmax(worst, error[column] / peak[column]);
    }
    return worst;
}

/// Some columns of a table of the ten fields.
inline std::vector<double> columns(const std::vector<double>& all,
                                   const std::vector<gravity::Field>& fields) {
    std::vector<double> values;
    for (std::size_t row = 0; row < all.size(); row += gravity::field_count) {
        std::ranges::transform(fields, std::back_inserter(values), [&](gravity::Field field) {
            return all[row + static_cast<int>(field)];
        });
    }
    return values;
}

/// By the corner formula in long double.
inline std::vector<double> reference(const bench::Model& model,
                                     const std::vector<gravity::Field>& fields = ten_fields) {
    std::vector<double> values;
    for (const Point& station : model.stations) {
        const auto all = bench::reference_fields(model.prisms, station);
        for (const gravity::Field field : fields) {
            values.push_back(all.at(static_cast<std::size_t>(field)));
        }
    }
    return values;
}

} // namespace telar::test
