#pragma once

// The best plan of each method. There is none where the method cannot reach the accuracy.

#include <telar/tasks/antenna/plan.hpp>

namespace telar::antenna {

class Costs {
public:
    Costs(const Crew& crew, const Grain& grain, const Link& link, const Demand& demand)
        : crew_(crew), grain_(grain), link_(link), demand_(demand) {}

    /// For `fmm` it counts a tree's cells, unless that alone would take a tenth of `rival_seconds`.
    std::optional<Plan> plan(const std::string& method, bool single, double rival_seconds);
    /// Without the receivers, of which the nearest is so many wavelengths from the centre.
    std::optional<Plan> modes(const Point& centre, double nearest, bool single) const;

    /// Infinite for a plan that does not fit in memory.
    double seconds(const std::optional<Plan>& plan) const;

private:
    std::optional<Plan> pairs(bool stored, bool single) const;
    std::optional<Plan> modal(bool single);
    std::optional<Plan> multipole(bool single, double rival_seconds);
    const Rings& rings_about(const Point& centre, bool on_axis);
    Cost of_ports(bool single) const;
    Cost of_ascent(const Plan& plan) const;
    Cost of_faces(const Plan& plan) const;
    Cost of_levels(const Plan& plan, const Octree& tree, std::size_t leaves) const;

    Crew crew_;
    const Grain& grain_;
    const Link& link_;
    const Demand& demand_;
    std::map<Point, Rings> rings_;
    std::optional<Octree> tree_;
};

} // namespace telar::antenna
