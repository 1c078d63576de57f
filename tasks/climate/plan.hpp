#pragma once

#include <telar/codelets/climate/far.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/climate/map.hpp>
#include <telar/tasks/climate/panel.hpp>

namespace telar::climate {

/// How to make some maps.
struct Plan {
    std::string method;
    Grain grain;
    std::size_t side = 32; ///< Of a patch.
    FarField field{};      ///< Its nodes depend on the exponent.
    double flops = 0;
    double tolerance = 0;
    bool single = false;

    FarField field_for(double exponent) const;
};

/// `frame` is null for a list of points.
Plan make_plan(const Grain& grain, const Ground& ground, std::span<const Period> periods,
               const Frame* frame, std::size_t cells, const MapOptions& options);

} // namespace telar::climate
