#pragma once

#include "survey.hpp"

#include <telar/tasks/gravity/invert.hpp>
#include <telar/tasks/gravity/magnetic.hpp>

namespace telar::app {

struct Observations {
    gravity::InverseProblem problem; ///< Without cells; and without errors, if the file has none.
    std::vector<Quantity> columns;   ///< Of the components.
    std::vector<std::size_t> lines;  ///< Of the stations.
    bool magnetic = false;
};

/// Reads a table or UBC-GIF observations. `wanted` names the components to use; none means all that
/// there are. `inducing` takes the place of the file's field.
Observations read_observations(const Path& path, const std::vector<std::string>& wanted,
                               std::optional<gravity::Polar> inducing,
                               std::vector<std::string>& warnings);

} // namespace telar::app
