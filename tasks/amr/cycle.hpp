#pragma once

#include <telar/tasks/amr/levels.hpp>

namespace telar::amr {

/// One attempt at a step of level 0, with all steps of the finer levels and all regrids in it: the
/// recursion of Berger and Oliger, in ticks of the shortest step that there may be.
class Cycle {
public:
    Cycle(Levels& levels, const Progress& progress, double step, unsigned attempt);

    void submit();

    std::uint64_t updates = 0;
    double regrid_seconds = 0;

private:
    int depth(int level) const { return options_.subcycle ? level : 0; }
    int span(int level) const { return 1 << (depth(options_.levels) - depth(level)); }
    double time() const { return progress_.time + step_ * tick_ / span(0); }
    /// The coarsest level that is between two steps.
    int first_ready() const;
    /// Whether a level will regrid the finer ones after so many more steps.
    bool due(int level, int ahead) const;
    Moment moment(int level) const;
    void step_levels();

    Levels& levels_;
    const Options& options_;
    const Progress& progress_;
    double step_;
    unsigned attempt_;
    int tick_ = 0;
};

} // namespace telar::amr
