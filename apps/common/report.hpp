#pragma once

#include "job.hpp"

namespace telar::app {

Json describe(const Machine& machine);

/// The report's `devices`, `bytes_moved` and `joules`, over all ranks.
Json gather_work(Runtime& runtime, const std::vector<Energy>& energies);

} // namespace telar::app
