#include <telar/tasks/acoustics/plan.hpp>

#include <fmt/core.h>

namespace telar::acoustics {
namespace {

using Top = waves::Scheme::Top;

/// A surface crosses so many cells for each square of their side, and each cell touches so many.
constexpr double cells_per_square = 1.5;
constexpr double neighbours = 13.5;

/// The iterations gain little from more at once, and the expansions take memory for each.
constexpr std::size_t most_sides = 16;

/// What the cost of a tree depends on: counted in a real one, or guessed.
struct Census {
    struct Level {
        double side = 0;
        double overhang = 0;
        Offset extent{};
        double cells = 0, source_cells = 0, target_cells = 0;
        double far_pairs = 0, own_sources = 0, leaf_targets = 0;
    };
    std::vector<Level> levels;
    double sources = 0, targets = 0;
    double strips = 0;
    double near_entries = 0; ///< With the strips' padding.
};

Census count(const Octree& tree) {
    Census census{{}, 1.0 * tree.source_order.size(), 1.0 * tree.target_order.size()};
    for (const Octree::Level& level : tree.levels) {
        Census::Level counted{.side = level.lattice.side,
                              .overhang = level.largest_radius,
                              .extent = waves::extent(level.cells),
                              .cells = 1.0 * level.cells.size(),
                              .far_pairs = 1.0 * level.far_pairs,
                              .own_sources = 1.0 * level.own_sources,
                              .leaf_targets = 1.0 * level.leaf_targets};
        for (std::size_t index = 0; const Cell& cell : level.cells) {
            counted.source_cells += cell.sources.size() > 0 ? 1 : 0;
            counted.target_cells += cell.targets.size() > 0 ? 1 : 0;
            const auto strips = static_cast<double>(divide_up(cell.targets.size(), simd::narrow));
            census.strips += cell.children == 0 ? strips : 0;
            for (const std::uint32_t neighbour : level.neighbours[index++]) {
                const Cell& other = level.cells[neighbour];
                census.near_entries += cell.children == 0
                                           ? strips * simd::narrow * other.sources.size()
                                           : 1.25 * cell.targets.size() * other.own().size();
            }
        }
        census.levels.push_back(counted);
    }
    for (std::size_t at = census.levels.size(); at-- > 1;) {
        census.levels[at - 1].overhang =
            std::max(census.levels[at - 1].overhang, census.levels[at].overhang);
    }
    return census;
}

/// For even panels, all in leaves of this side. Targets with no box are the panels themselves.
Census guess(const Layout& layout, std::size_t targets, const std::optional<Box>& apart,
             double side) {
    Box box = layout.box;
    if (apart) {
        box.include(apart->low);
        box.include(apart->high);
    }
    Census census{{}, 1.0 * layout.size(), 1.0 * targets};
    for (bool root = false; !root; side *= 2) {
        const auto along = [&](const Box& of, int axis) {
            return std::floor(of.side(axis) / side) + 1;
        };
        const auto within = [&](const Box& of) {
            return along(of, 0) * along(of, 1) * along(of, 2);
        };
        Census::Level level{.side = side, .overhang = 1.2 * layout.mean_radius};
        unroll<3>([&](int axis) {
            level.extent[axis] = static_cast<int>(std::min(along(box, axis), 1e6));
        });
        level.source_cells = std::min({census.sources, within(layout.box),
                                       8 + cells_per_square * layout.area / (side * side)});
        level.target_cells = apart ? std::min(census.targets, within(*apart)) : level.source_cells;
        level.cells = level.source_cells + (apart ? level.target_cells : 0);
        level.far_pairs =
            level.target_cells * std::min(3 * neighbours, level.source_cells) * (apart ? 0.3 : 1);
        census.levels.insert(census.levels.begin(), level);
        root = within(box) == 1;
    }
    Census::Level& leaves = census.levels.back();
    leaves.own_sources = census.sources;
    leaves.leaf_targets = census.targets;
    census.strips = census.targets / simd::narrow + 0.5 * leaves.target_cells;
    const double share = std::min(1.0, neighbours / leaves.source_cells);
    census.near_entries = simd::narrow * census.strips * census.sources * share *
                          (apart && census.levels.size() > 2 ? 0.05 : 1);
    return census;
}

/// One way to run the products on a tree.
struct Way {
    std::size_t top = 0;
    Top translation = Top::direct;
    bool stored = false;
    std::size_t sides = 1;
    Cost cost{};
};

std::size_t pattern_width(const Demand& demand, bool stored) {
    if (getenv("PW")) {
        return atoi(getenv("PW"));
    }
    return !demand.inverse ? 0 : stored ? 48 : 16;
}

waves::Basis basis_of(const Census::Level& level, const Demand& demand) {
    return waves::Basis::choose(demand.wavenumber, level.side, level.overhang, demand.accuracy,
                                demand.single);
}

/// The weights are times, measured on a core, in flops of single precision at 50 GFLOP/s.
Cost cost_of(const Census& census, const Demand& demand, const Way& way) {
    const double number = demand.single ? 8 : 16;
    const auto sides = static_cast<double>(way.sides);
    double entries = census.near_entries;
    double setup = 0;
    double product = 0;
    double bytes = census.sources * (100 + 10 * number) + census.targets * 5 * number +
                   sides * number * (demand.vectors * census.targets + census.sources);
    double waves_above = 0;
    for (std::size_t at = 0; at < census.levels.size(); ++at) {
        const Census::Level& level = census.levels[at];
        if (at < way.top) {
            entries +=
                at < 2 ? 0
                       : level.own_sources * census.targets + level.leaf_targets * census.sources;
            continue;
        }
        const waves::Basis basis = basis_of(level, demand);
        const double waves = basis.count();
        const double points = 1.0 * level.extent[0] * level.extent[1] * level.extent[2];
        const double pairs =
            at == way.top ? level.source_cells * level.target_cells : level.far_pairs;
        const bool fft = at == way.top && way.translation != Top::direct;
        const double offsets = at > way.top ? 90 : fft ? 2 * points : std::min(2 * points, pairs);
        setup += offsets * waves * (basis.on_sphere() ? 20.0 * basis.order : 8000);
        bytes += number * waves * (offsets + 8 + 2 * sides * level.cells) + 100 * level.cells;
        product +=
            waves * (60 * level.own_sources + 40 * level.leaf_targets) / std::min(sides, 2.0) +
            (waves + waves_above) * level.cells * 150;
        if (fft) {
            const double transforms = way.translation == Top::fft ? 2 : 3;
            product += waves * 8 * points * transforms * 20 * std::log2(8 * points);
            bytes += number * waves *
                     (sides * level.cells + (way.translation == Top::fft ? 8 * points : 0));
        } else {
            product += waves * pairs * 12;
            setup += 300 * pairs;
            bytes += 8 * pairs;
        }
        waves_above = waves;
    }
    const auto width = static_cast<double>(pattern_width(demand, way.stored));
    setup += census.strips * width * width * 1200 + (way.stored ? entries * 350 : 0);
    product += entries * (way.stored ? 10 + 15 / sides : 350 / std::min(sides, 1.0 * many_sides));
    bytes += census.strips * (32 + width * (4 + simd::narrow * number)) +
             (way.stored ? entries * number : 0);
    return {(setup + demand.products * demand.sides * product) / (demand.single ? 2.5 : 1), bytes};
}

/// Orders ways by their time if they fit, and else by their size.
double badness(const Cost& cost, const Demand& demand) {
    return cost.bytes <= demand.most_bytes ? cost.flops : 1e100 * cost.bytes;
}

Way best_way(const Census& census, const Demand& demand, const tuning::Settings& settings) {
    const std::string& method = settings.at("method");
    const std::size_t depth = census.levels.size();
    std::vector<Way> ways;
    const auto consider = [&](std::size_t top, Top translation) {
        for (std::size_t sides = std::min(demand.sides, most_sides); sides > 0; sides /= 2) {
            Way& way =
                ways.emplace_back(Way{top, translation, settings.at("near") == "stored", sides});
            way.cost = cost_of(census, demand, way);
        }
    };
    if (depth <= 2) { // all cells touch
        consider(depth, Top::direct);
    }
    for (std::size_t top = method == "multilevel" ? 2 : depth - 1; top < depth && depth > 2;
         ++top) {
        if (method != "fmm-fft") {
            consider(top, Top::direct);
        }
        if (method != "fmm") {
            consider(top, Top::fft);
            consider(top, Top::lean_fft);
        }
    }
    return std::ranges::min(ways, {}, [&](const Way& way) { return badness(way.cost, demand); });
}

struct Draft {
    tuning::Settings settings;
    double side = 0;
    Cost cost;
};

Draft draft(const Layout& layout, std::size_t targets, const std::optional<Box>& apart,
            const Demand& demand) {
    double whole = 4;
    for (int axis = 0; axis < 3 && apart; ++axis) {
        whole = std::max({whole, 4 * std::abs(apart->low[axis]), 4 * std::abs(apart->high[axis])});
    }
    std::map<tuning::Settings, Draft> drafts;
    const auto seconds = [&](const tuning::Settings& settings) {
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
            tried.push_back({settings, side, best_way(census, demand, settings).cost});
        }
        const auto order = [&](const Draft& one) { return badness(one.cost, demand); };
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
        const double near =
            neighbours * layout.size() * draft.side * draft.side / (cells_per_square * layout.area);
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
    return draft(layout, targets, box, demand).cost;
}

Plan make_plan(const Layout& layout, std::span<const Point> targets, const Demand& demand) {
    std::optional<Box> apart;
    if (targets.data() != layout.centroids.data()) {
        std::ranges::for_each(targets,
                              [&box = apart.emplace()](const Point& at) { box.include(at); });
    }
    Draft chosen = draft(layout, targets.size(), apart, demand);
    Plan plan{{layout.centroids, layout.radii, targets, shape_of(layout, chosen, demand)}};
    const Census census = count(plan.tree);
    Way way = best_way(census, demand, chosen.settings);
    if (way.cost.bytes > demand.most_bytes && !demand.knobs.contains("near")) {
        chosen.settings["near"] = "recomputed";
        way = best_way(census, demand, chosen.settings);
    }
    plan.scheme = {way.top, way.translation, {}, demand.accuracy, way.sides};
    for (std::size_t at = way.top; at < census.levels.size(); ++at) {
        plan.scheme.bases.push_back(basis_of(census.levels[at], demand));
    }
    plan.quadrature = quadrature_for(demand);
    plan.stored = way.stored;
    plan.pattern = pattern_width(demand, way.stored);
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
            std::array{"direct", "fft", "lean-fft"}[static_cast<int>(way.translation)];
    }
    return plan;
}

} // namespace telar::acoustics
