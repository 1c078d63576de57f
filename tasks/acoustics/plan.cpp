#include <telar/tasks/acoustics/cost.hpp>

#include <fmt/core.h>

namespace telar::acoustics {
namespace {

struct Draft {
    tuning::Settings settings;
    double side = 0;
    Way way;
};

Draft draft(const Layout& layout, std::size_t targets, const std::optional<Box>& apart,
            const Demand& demand) {
    double whole = 4;
    for (int axis = 0; axis < 3 && apart; ++axis) {
        whole = std::max({whole, 4 * std::abs(apart->low[axis]), 4 * std::abs(apart->high[axis])});
    }
    std::map<tuning::Settings, Draft> drafts;
    const auto seconds = [&](const tuning::Settings& settings) {
        if (drafts.contains(settings)) {
            return drafts[settings].way.badness;
        }
        std::vector<double> sides;
        if (settings.at("method") == "dense") {
            sides = {whole};
        } else if (demand.group_size) {
            sides = {*demand.group_size * 2 * pi / demand.wavenumber};
        } else {
            // From the least that holds the panels, to one that still leaves a far field.
            sides = {1.25 * layout.mean_radius / Octree::Shape().overhang};
            while (sides.back() < 0.4) {
                sides.push_back(1.05 * sides.back());
            }
        }
        std::vector<Draft> tried;
        for (const double side : sides) {
            const Census census = guess(layout, targets, apart, side);
            tried.push_back({settings, side, best_way(census, demand, settings)});
        }
        const auto order = [&](const Draft& one) { return one.way.badness; };
        return order(drafts[settings] = std::ranges::min(tried, {}, order));
    };
    const tuning::Space space{
        {{"method", {"dense", "multilevel", "fmm", "fmm-fft"}}, {"near", {"stored", "recomputed"}}},
        seconds};
    const tuning::Settings chosen = tuning::choose(space, demand.knobs);
    seconds(chosen);
    return drafts[chosen];
}

Octree::Shape shape_of(const Layout& layout, const Draft& draft, const Demand& demand) {
    Octree::Shape shape{draft.side};
    if (draft.settings.at("method") == "multilevel") {
        const double near = neighbours * static_cast<double>(layout.size()) * draft.side *
                            draft.side / (cells_per_square * layout.area);
        shape.crowd = std::max(2 * near, 400.0);
        // Well below the wavelength large leaves cost no more than small ones: the crowd decides.
        while (!demand.group_size && shape.side < 2 && shape.side * demand.wavenumber < 1.5) {
            shape.side *= 2;
        }
    }
    return shape;
}

} // namespace

Quadrature quadrature_for(const Demand& demand) {
    return {demand.wavenumber, 0.15 * demand.accuracy};
}

Cost estimate_plan(const Layout& layout, std::size_t targets, const Box& box,
                   const Demand& demand) {
    return draft(layout, targets, box, demand).way.cost;
}

namespace {

/// The draft may take only this share of the memory.
Plan plan_with(const Layout& layout, std::span<const Point> targets, const Demand& demand,
               const Crew& crew, double share) {
    std::optional<Box> apart;
    if (targets.data() != layout.centroids.data()) {
        std::ranges::for_each(targets,
                              [&box = apart.emplace()](const Point& at) { box.include(at); });
    }
    Demand modest = demand;
    modest.most_bytes *= share;
    Draft chosen = draft(layout, targets.size(), apart, modest);
    Plan plan{{layout.centroids, layout.radii, targets, shape_of(layout, chosen, demand), crew}};
    const Census census = count(plan.tree);
    const Way way = best_way(census, demand, chosen.settings);
    plan.scheme = {way.top, way.translation, {}, demand.accuracy, way.sides};
    for (std::size_t at = way.top; at < census.levels.size(); ++at) {
        plan.scheme.bases.push_back(basis_of(census.levels[at], demand));
    }
    plan.quadrature = quadrature_for(demand);
    plan.stored = way.stored;
    plan.pattern = way.pattern;
    plan.cost = way.cost;
    plan.choices = chosen.settings;
    plan.choices["precision"] = demand.single ? "single" : "double";
    plan.choices["levels"] = std::to_string(plan.scheme.bases.size());
    if (plan.scheme.bases.empty()) {
        plan.choices["method"] = "dense";
    } else {
        plan.choices["group_size"] =
            fmt::format("{:.3g}", chosen.side * demand.wavenumber / (2 * pi));
        plan.choices["top"] =
            std::array{"none", "direct", "fft", "lean-fft"}[static_cast<int>(way.translation)];
    }
    return plan;
}

} // namespace

Plan make_plan(const Layout& layout, std::span<const Point> targets, const Demand& demand,
               const Crew& crew) {
    Plan plan = plan_with(layout, targets, demand, crew, 1);
    // An uneven mesh takes more than its draft says.
    for (const double share : {0.9, 0.7, 0.4, 0.0}) {
        if (plan.cost.bytes > demand.most_bytes) {
            plan = plan_with(layout, targets, demand, crew, share);
        }
    }
    return plan;
}

} // namespace telar::acoustics
