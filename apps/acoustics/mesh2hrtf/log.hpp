#pragma once

#include "../step.hpp"
#include "input.hpp"

namespace telar::app::mesh2hrtf {

/// What the logs NC*.out say of a step.
struct Logged {
    bool converged = true;
    /// Telar's logs alone have these.
    std::optional<std::uint64_t> fingerprint;
    Accuracy accuracy;
};

/// By step. A step's own log counts before one that covers several.
std::map<std::size_t, Logged> read_logs(const Input& input);

struct StepSeconds {
    double solve = 0, field = 0;
};

/// Writes NC<step>-<step>.out, as Mesh2HRTF's own scheduler has NumCalc do.
void write_log(const Input& input, std::size_t number, const Step& step, std::uint64_t fingerprint,
               StepSeconds seconds);

} // namespace telar::app::mesh2hrtf
