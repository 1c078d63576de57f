#pragma once

// Maps and searches from some of the stations only. Their order keeps neighbours together. These
// run on cores: choosing the stations is most of the work, and it is all branches.

#include <telar/codelets/climate/search.hpp>

namespace telar::climate {

struct Neighbourhood {
    double most = Box::far;   ///< The nearest so many that have a value.
    double square = Box::far; ///< Of the chord within which they lie.
    double least = 1;         ///< With fewer there is no estimate.
    double expected = 16;     ///< For the cost.
};

// Here the mask of each column lies as many columns on as there are.

struct MapByNeighbours {
    static constexpr auto name = "neighbours_apply";
    static double cost(Out<double>, const Neighbourhood& near, const Strip& strip, auto...) {
        return near.expected * static_cast<double>(strip.cells() * (200 + 8 * strip.summed));
    }
    static void cpu(Out<double> values, Neighbourhood near, Strip strip, Rule rule,
                    In<Point> column_points, In<Row> row_points, In<double> heights,
                    In<Station> stations, In<double> table, In<Column> columns, In<Layer> layers);
};

struct SearchByNeighbours {
    static constexpr auto name = "neighbours_leave_one_out";
    static double cost(InOut<double>, const Neighbourhood& near, const Trial& trial, auto...) {
        return near.expected * static_cast<double>(trial.stations.size() * trial.exponents *
                                                   (80 + 4 * trial.summed));
    }
    static void cpu(InOut<double> result, Neighbourhood near, Trial trial, Rule rule,
                    In<Station> stations, In<double> table, In<Column> columns, In<Layer> layers);
};

} // namespace telar::climate
