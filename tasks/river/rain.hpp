#pragma once

#include <telar/runtime/crew.hpp>

#include <span>

namespace telar::river {

/// It falls evenly through each interval, and not at all after the last.
struct Rain {
    std::vector<double> ends;     ///< Of the intervals, in seconds. The first begins at 0.
    std::vector<double> depths{}; ///< In metres, of each interval, if all cells get the same.
    /// Otherwise this gives those of all cells. It is called on every rank, with rising intervals.
    std::function<void(std::size_t interval, std::span<double> cells)> grid{};
};

/// The rain that has fallen by a time, which only moves on.
class Rainfall {
public:
    /// `check(depth, interval, cell)` sees each depth of a grid that is negative or no number. It
    /// throws, unless the cell does not matter. Throws InputError for a bad series.
    using Check = std::function<void(double depth, std::size_t interval, std::size_t cell)>;
    Rainfall(Crew crew, Rain rain, std::size_t cells, Check check);

    struct When {
        std::size_t interval;
        double way; ///< Through it, from 0 to 1.
    };
    When at(double time) const;

    bool uniform() const { return !rain_.grid; }
    /// Sets `before` and `after` to the depths up to the two ends of an interval. Under uniform
    /// rain they have one element.
    void reach(std::size_t interval);
    /// Once its interval is reached.
    double depth(When when, std::size_t cell) const {
        const std::size_t own = uniform() ? 0 : cell;
        return before[own] + when.way * (after[own] - before[own]);
    }

    Buffer<double> before, after;

private:
    Crew crew_;
    Rain rain_;
    Check check_;
    std::size_t reached_ = 0; ///< Intervals that `after` includes.
};

} // namespace telar::river
