#include <telar/tasks/acoustics/cost.hpp>

namespace telar::acoustics {

Census count(const Octree& tree) {
    Census census{{},
                  static_cast<double>(tree.source_order.size()),
                  static_cast<double>(tree.target_order.size())};
    for (const Octree::Level& level : tree.levels) {
        Census::Level counted{.side = level.lattice.side,
                              .overhang = level.largest_radius,
                              .extent = waves::extent(level.cells),
                              .cells = static_cast<double>(level.cells.size()),
                              .far_pairs = static_cast<double>(level.far_pairs),
                              .own_sources = static_cast<double>(level.own_sources),
                              .leaf_targets = static_cast<double>(level.leaf_targets)};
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

Census guess(const Layout& layout, std::size_t targets, const std::optional<Box>& apart,
             double side) {
    Box box = layout.box;
    if (apart) {
        box.include(apart->low);
        box.include(apart->high);
    }
    Census census{{}, static_cast<double>(layout.size()), static_cast<double>(targets)};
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

waves::Basis basis_of(const Census::Level& level, const Demand& demand) {
    return waves::Basis::choose(demand.wavenumber, level.side, level.overhang, demand.accuracy,
                                demand.single);
}

namespace {

using Top = waves::Scheme::Top;

/// The iterations gain little from more at once, and the expansions take memory for each.
constexpr std::size_t most_sides = 16;

/// Beyond so many stored entries in a row, a little time is worth less than the memory.
constexpr double modest_row = 330;

double top_offsets(const Way& way, double points, double pairs) {
    return way.translation == Top::direct ? std::min(2 * points, pairs) : 2 * points;
}

/// With those of the sources and targets that stay above the top level, which meet all others.
double near_entries(const Census& census, std::size_t top) {
    double entries = census.near_entries;
    for (std::size_t at = 2; at < std::min(top, census.levels.size()); ++at) {
        entries += census.levels[at].own_sources * census.targets +
                   census.levels[at].leaf_targets * census.sources;
    }
    return entries;
}

/// The weights are times, measured on a core, in flops of single precision at 50 GFLOP/s.
Cost cost_of(const Census& census, const Demand& demand, const Way& way) {
    const double number = demand.single ? 8 : 16;
    const auto sides = static_cast<double>(way.sides);
    const double entries = near_entries(census, way.top);
    double setup = 0;
    double product = 0;
    double bytes = census.sources * (100 + 10 * number) + census.targets * 5 * number +
                   sides * number * (demand.vectors * census.targets + census.sources);
    double waves_above = 0;
    for (std::size_t at = way.top; at < census.levels.size(); ++at) {
        const Census::Level& level = census.levels[at];
        const waves::Basis basis = basis_of(level, demand);
        const double waves = basis.count();
        const double points = 1.0 * level.extent[0] * level.extent[1] * level.extent[2];
        const double pairs =
            at == way.top ? level.source_cells * level.target_cells : level.far_pairs;
        const bool fft = at == way.top && way.translation != Top::direct;
        const double offsets = at > way.top ? 90 : top_offsets(way, points, pairs);
        setup += offsets * waves * (basis.on_sphere() ? 20.0 * basis.order : 8000);
        bytes += number * waves * (offsets + 8 + 2 * sides * level.cells) +
                 100 * (level.cells + offsets);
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
    const auto width = static_cast<double>(way.pattern);
    setup += census.strips * width * width * 2000 + (way.stored ? entries * 500 : 0);
    product += entries * (way.stored ? 10 + 15 / sides : 500 / std::min(sides, 1.0 * many_sides));
    bytes += census.strips * (32 + width * (4 + simd::narrow * number)) +
             (way.stored ? entries * number : 0);
    product *= way.pattern == 0 ? 1 : std::pow(32 / width, 0.3); // a narrow one takes more products
    // Memory that is touched for the first time costs a page fault, and the zeroing.
    return {(setup + 15 * bytes + demand.products * static_cast<double>(demand.sides) * product) /
                (demand.single ? 2.5 : 1),
            bytes};
}

Way rated(const Census& census, const Demand& demand, Way way) {
    way.cost = cost_of(census, demand, way);
    const double row =
        way.stored && census.levels.size() > 2 ? census.near_entries / census.targets : 0;
    way.badness = way.cost.bytes > demand.most_bytes
                      ? 1e100 * way.cost.bytes
                      : way.cost.flops * std::clamp(row / modest_row, 1.0, 1.5);
    return way;
}

} // namespace

Way best_way(const Census& census, const Demand& demand, const tuning::Settings& settings) {
    const std::string& method = settings.at("method");
    const std::size_t depth = census.levels.size();
    std::vector<Way> ways;
    const auto consider = [&](std::size_t top, Top translation) {
        for (std::size_t sides = std::min(demand.sides, most_sides); sides > 0; sides /= 2) {
            for (const std::size_t pattern : {32, 16, 8}) {
                Way way{top, translation, settings.at("near") == "stored", sides,
                        demand.inverse ? pattern : 0};
                ways.push_back(rated(census, demand, way));
            }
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
    return std::ranges::min(ways, {}, &Way::badness);
}

} // namespace telar::acoustics
