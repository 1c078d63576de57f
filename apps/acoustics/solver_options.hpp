#pragma once

#include "../common/command.hpp"
#include "step.hpp"

#include <telar/tasks/acoustics/field.hpp>

namespace telar::app {

/// How to solve, for a mesh and for a Mesh2HRTF project alike.
class SolverOptions {
public:
    std::vector<Option> options();

    /// Checks the options, and opens the spill file. Call it once, before the three below.
    void prepare();

    const acoustics::SolveOptions& solve() const { return solve_; }
    acoustics::FieldOptions field() const;
    Accuracy accuracy() const {
        return {solve_.tolerance, solve_.residual.value_or(solve_.tolerance)};
    }

    bool dry_run = false;

private:
    acoustics::SolveOptions solve_;
    std::string memory_, field_method_;
    Path spill_folder_;
    std::unique_ptr<Spill> spill_;
};

inline constexpr const char* field_methods =
    "fmm, bmvp, mmvp, small-blocks, big-blocks or heterogeneous (default: the fastest)";

} // namespace telar::app
