#pragma once

#include "../common/job.hpp"

#include <telar/tasks/river/routing.hpp>

namespace telar::app {

/// How far a routing goes, and where it is saved on its way.
struct Course {
    /// Resumes from the checkpoint if there is one, and goes to the end.
    void follow(const Job& job, Runtime& runtime, river::Routing& routing, const river::Rain& rain,
                const river::RoutingOptions& options) const;

    /// Between these it ends once every hydrograph has fallen to a tenth of its peak.
    std::size_t least_rows = 0, most_rows = 0;
    Path checkpoint;
    std::optional<double> checkpoint_seconds;
    std::uint64_t print = 0; ///< Of all but the rain.

private:
    void resume(const Job& job, river::Routing& routing, const river::Rain& rain,
                const river::RoutingOptions& options) const;
};

} // namespace telar::app
