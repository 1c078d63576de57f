#include <telar/tasks/blocks/quadrature.hpp>
#include <telar/tasks/gravity/pyramid.hpp>

namespace telar::gravity::terrain {
namespace {

Shape shape_of(const Dem& dem, double tolerance) {
    Shape shape{};
    shape.cells = {static_cast<int>(dem.columns()), static_cast<int>(dem.rows())};
    // Fitted to rough ground with coasts: Gauss's nodes give far more than interpolation promises.
    shape.error = std::min(0.02, 30 * tolerance);
    const double digits = -std::log(shape.error);
    shape.nodes = std::clamp(static_cast<int>(std::ceil(digits / 1.6)), 4, most_nodes);
    shape.separation = std::max(1.0, std::sinh(digits / shape.nodes));
    constexpr int lanes = simd::width<simd::Native<float>>;
    shape.plane = (shape.nodes * shape.nodes + lanes - 1) / lanes * lanes;
    std::size_t blocks = 0;
    std::size_t shares = 0;
    for (bool top = false; !top; ++shape.levels) {
        Shape::Level& level = shape.level.at(shape.levels);
        level.first = blocks;
        for (int axis = 0; axis < 2; ++axis) {
            level.blocks[axis] =
                static_cast<int>(divide_up(shape.cells[axis], leaf_side << shape.levels));
            level.shares[axis] = shares;
            shares += std::size_t{1} * level.blocks[axis] * shape.nodes *
                      input_side(shape.levels, shape.nodes);
        }
        blocks += std::size_t{1} * level.blocks[0] * level.blocks[1];
        top = level.blocks == std::array{1, 1};
    }
    return shape;
}

std::size_t block_count(const Shape& shape) {
    return shape.level.at(shape.levels - 1).first + 1;
}

constexpr std::size_t node_columns = std::size_t{2} * most_nodes;

std::vector<double> node_table() {
    std::vector<double> table((most_nodes + 1) * node_columns, 1);
    for (int order = 1; order <= most_nodes; ++order) {
        double* row = &table[order * node_columns];
        for (int node = 0; node < order; ++node) {
            row[node] = gauss_legendre(order, node).first;
        }
        for (int node = 0; node < order; ++node) {
            row[most_nodes + node] =
                1 / lagrange({table.data(), most_nodes + 1, node_columns}, order, node, row[node]);
        }
    }
    return table;
}

/// What the inputs of one block give to its nodes along an axis: the integrals of the Lagrange
/// polynomials over cells, or their values at the children's nodes.
void fill_shares(const std::vector<double>& edges, Nodes nodes, std::span<const double> weights,
                 int level, std::size_t block, double* shares) {
    const auto order = static_cast<int>(weights.size());
    const auto edge = [&](std::size_t index) { return edges[std::min(index, edges.size() - 1)]; };
    const std::size_t side = std::size_t{leaf_side} << level;
    const std::size_t parts = level == 0 ? leaf_side : 2;
    const double low = edge(block * side);
    const double high = edge((block + 1) * side);
    for (std::size_t part = 0; part < parts; ++part) {
        const double from = edge(block * side + part * side / parts);
        const double to = edge(block * side + (part + 1) * side / parts);
        for (int at = 0; at < order; ++at) {
            const double x =
                ((from - low) + (to - high) + (to - from) * nodes(order, at)) / (high - low);
            const double weight = level == 0 ? weights[at] * (to - from) / 2 : 1;
            double* input = shares + (level == 0 ? part : part * input_side(level, order) / 2 + at);
            for (int node = 0; node < order; ++node, input += input_side(level, order)) {
                *input += weight * lagrange(nodes, order, node, x);
            }
        }
    }
}

std::vector<double> share_table(const Crew& crew, const Dem& dem, const Shape& shape, Nodes nodes) {
    std::vector<double> weights(shape.nodes);
    for (int node = 0; node < shape.nodes; ++node) {
        weights[node] = gauss_legendre(shape.nodes, node).second;
    }
    std::vector<double> table;
    for (int level = 0; level < shape.levels; ++level) {
        for (int axis = 0; axis < 2; ++axis) {
            const std::size_t first = table.size();
            const std::size_t each = std::size_t{1} * shape.nodes * input_side(level, shape.nodes);
            table.resize(first + shape.level.at(level).blocks.at(axis) * each);
            crew.share((table.size() - first) / each, 64, [&](Range blocks) {
                for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
                    fill_shares(axis == 0 ? dem.x_edges : dem.y_edges, nodes, weights, level, block,
                                &table[first + block * each]);
                }
            });
        }
    }
    return table;
}

/// Continued to the end of the last leaf.
std::vector<double> padded(std::vector<double> edges) {
    const double step = edges.back() - edges[edges.size() - 2];
    while (edges.size() % leaf_side != 1) {
        edges.push_back(edges.back() + step);
    }
    return edges;
}

double mean_side(const std::vector<double>& edges) {
    return (edges.back() - edges.front()) / static_cast<double>(edges.size() - 1);
}

} // namespace

Surface::Surface(Runtime& runtime, const Grain& grain, const Dem& dem,
                 const TerrainOptions& options)
    : runtime_(runtime), grain_(grain), dem_(dem), options_(options),
      filling_{options.reference, options.density, options.water_density, !dem.densities.empty()},
      heights_(Replicated<double>::borrow(runtime, dem.heights, dem.columns())),
      densities_(filling_.varied ? Replicated<double>::borrow(runtime, dem.densities, dem.columns())
                                 : Replicated<double>(runtime, std::array{0.0})),
      east_(runtime, padded(dem.x_edges)), north_(runtime, padded(dem.y_edges)) {}

Law Surface::law(double tolerance) const {
    const double diagonal = std::hypot(mean_side(dem_.x_edges), mean_side(dem_.y_edges));
    return {options_.radius * options_.radius, options_.curvature ? 0.5 / earth_radius : 0,
            diagonal * diagonal / 6, std::max(16.0, std::cbrt(1 / tolerance))};
}

void Surface::sum_directly(const Tiled<double>& sums, const Tiled<Point>& stations,
                           double tolerance) const {
    const Hints hints =
        grain_.hints_for(8.0 * static_cast<double>(dem_.heights.size() + dem_.densities.size()));
    for (std::size_t index = 0; const Tile<double>& tile : sums) {
        runtime_.submit<Looped<SumColumns>>(hints, tile, stations[index++], heights_.beside(tile),
                                            densities_.beside(tile), east_.beside(tile),
                                            north_.beside(tile), filling_, law(tolerance));
    }
}

template <class Real>
void Surface::sum_by_pyramid(const Tiled<double>& sums, const Tiled<Point>& stations,
                             double tolerance) const {
    const Shape shape = shape_of(dem_, tolerance);
    const std::vector<double> table = node_table();
    const Nodes host_nodes{table.data(), most_nodes + 1, node_columns};
    const Replicated<double> nodes(runtime_, table, node_columns);
    const Replicated<double> shares(runtime_, share_table(Crew(runtime_), dem_, shape, host_nodes));
    const Replicated<Real> places(runtime_, 2, shape.plane);
    places.generate([&](std::size_t index) {
        const int node = static_cast<int>(index) % shape.plane;
        const int along = static_cast<int>(index) < shape.plane ? node : node / shape.nodes;
        return static_cast<Real>(host_nodes(shape.nodes, along % shape.nodes));
    });
    const Replicated<Block> blocks(runtime_, block_count(shape), 1);
    const Replicated<Real> weights(runtime_, block_count(shape),
                                   std::size_t{1} * shape.nodes * shape.plane);
    const Hints hints =
        grain_.hints_for(pyramid_bytes(dem_, tolerance, sizeof(Real)) +
                         8.0 * static_cast<double>(dem_.heights.size() + dem_.densities.size()));
    for (const Tile<Block>& tile : blocks) {
        runtime_.submit<Looped<BuildPyramid<Real>>>(
            hints, tile, weights.beside(tile), heights_.beside(tile), densities_.beside(tile),
            east_.beside(tile), north_.beside(tile), filling_, shape, nodes.beside(tile),
            shares.beside(tile));
    }
    for (std::size_t index = 0; const Tile<double>& tile : sums) {
        runtime_.submit<Looped<WalkPyramid<Real>>>(
            hints, tile, station_flops(dem_, options_, tolerance), stations[index++],
            heights_.beside(tile), densities_.beside(tile), east_.beside(tile), north_.beside(tile),
            filling_, law(tolerance), shape, blocks.beside(tile), weights.beside(tile),
            nodes.beside(tile), places.beside(tile));
    }
}

template void Surface::sum_by_pyramid<float>(const Tiled<double>&, const Tiled<Point>&,
                                             double) const;
template void Surface::sum_by_pyramid<double>(const Tiled<double>&, const Tiled<Point>&,
                                              double) const;

double station_flops(const Dem& dem, const TerrainOptions& options, double tolerance) {
    const Shape shape = shape_of(dem, tolerance);
    const double near_leaves = std::pow(shape.separation + 1, 2);
    const double radius =
        options.radius / std::sqrt(mean_side(dem.x_edges) * mean_side(dem.y_edges));
    // The cells along the outer circle are taken one by one.
    const double circle =
        radius < std::max(shape.cells[0], shape.cells[1]) ? 4 * radius * leaf_side : 0;
    const double cells = std::min(static_cast<double>(dem.heights.size()),
                                  near_leaves * leaf_side * leaf_side + circle);
    return 1.5 * SumColumns::flops * cells +
           3 * near_leaves * (shape.levels - 1) * 50 * shape.plane;
}

double pyramid_bytes(const Dem& dem, double tolerance, std::size_t number_bytes) {
    const Shape shape = shape_of(dem, tolerance);
    return static_cast<double>(block_count(shape) * shape.nodes * shape.plane * number_bytes);
}

} // namespace telar::gravity::terrain
