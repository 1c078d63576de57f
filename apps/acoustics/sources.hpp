#pragma once

#include "../common/command.hpp"
#include "values.hpp"

namespace telar::app {

/// The configurations, in ascending order of their numbers. There is at least one.
struct Sources {
    std::vector<std::uint64_t> numbers;
    std::vector<acoustics::Incident> incidents;
};

struct SourceOptions {
    Repeated point_sources, plane_waves;
    Path point_source_table, plane_wave_table;

    std::vector<Option> options();

    /// The tables make the configurations; the single sources sound in each.
    Sources read(TimeSign sign) const;
};

} // namespace telar::app
