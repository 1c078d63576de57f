#pragma once

#include "job.hpp"

#include <csignal>

namespace telar::app {

/// Tells a long run when to write a checkpoint: on an interval of the wall clock, and on SIGTERM or
/// SIGINT, which while this lives do not end the process. All ranks get the same answers.
class Interruptions {
public:
    struct Verdict {
        double seconds = 0; ///< Since this object was made, on the leading rank.
        bool save = false;
        bool stop = false;
    };

    /// Without an interval it never says to save, and leaves the signals alone.
    Interruptions(Runtime& runtime, std::optional<double> interval);
    ~Interruptions();
    Interruptions(const Interruptions&) = delete;
    Interruptions& operator=(const Interruptions&) = delete;

    /// Collective.
    Verdict poll();

private:
    Runtime& runtime_;
    std::optional<double> interval_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    double saved_ = 0;
    bool saving_ = false;
    std::array<struct sigaction, 2> before_{};
};

} // namespace telar::app
