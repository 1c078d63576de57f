#pragma once

#include <telar/runtime/pieces.hpp>
#include <telar/runtime/team.hpp>

#include <cmath>

namespace telar::bench {

struct Observation {
    double x, y, value;
    std::size_t date;
};

/// The thesis's search: for each exponent and record, all records are scanned for those of its
/// date. The grid's rows are the records, and the result has each one's absolute error for each
/// exponent.
struct AllRecords {
    static constexpr auto name = "all_records";
    static double cost(Piece piece, Sum<double> errors, In<Observation> records, double) {
        return 8.0 * piece.area() * static_cast<double>(errors.columns * records.rows);
    }
    TELAR_PORTABLE static void run(Team team, Piece piece, Sum<double> errors,
                                   In<Observation> records, double step) {
        team.for_each(errors.size(), [&](std::size_t at) {
            const Observation own = records[piece.rows.begin + at / errors.columns];
            double top = 0;
            double bottom = 0;
            for (const Observation& other : records) {
                if (other.date == own.date && (other.x != own.x || other.y != own.y)) {
                    const double weight =
                        std::pow(std::hypot(other.x - own.x, other.y - own.y),
                                 -step * static_cast<double>(at % errors.columns));
                    top += weight * other.value;
                    bottom += weight;
                }
            }
            errors[at] += std::abs(top / bottom - own.value);
        });
    }
};

} // namespace telar::bench
