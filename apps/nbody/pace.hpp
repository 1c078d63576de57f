#pragma once

#include <optional>
#include <string>

namespace telar::app {

/// "40 s", "3 h" or "120 days".
std::string duration(double seconds);

/// The wall clock of a run: how much work to do between two looks at it, and the time that is left.
class Pace {
public:
    /// The run has `done` this share; it is `cut` if the work that it was given ran out.
    void look(double seconds, double done, bool cut);

    double flops() const { return flops_; }
    double seconds() const { return now_.seconds; }
    double last_turn() const { return turn_; } ///< The seconds between the last two looks.
    /// At the pace of the last third or so, since a run can slow down a thousandfold.
    std::optional<double> seconds_left() const;

private:
    struct Look {
        double seconds = 0, done = 0;
    };

    Look now_, recent_, older_;
    double turn_ = 0;
    double flops_ = 1e5;
};

} // namespace telar::app
