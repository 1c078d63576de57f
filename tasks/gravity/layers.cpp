#include <telar/codelets/blocks/krylov.hpp>
#include <telar/codelets/gravity/layers.hpp>
#include <telar/tasks/gravity/direct.hpp>
#include <telar/tasks/gravity/method.hpp>

#include <map>

namespace telar::gravity {
namespace {

using layers::Complex;
using Index = std::array<int, 2>;
using Bounds = std::pair<double, double>; ///< The bottom and the top of a layer.

constexpr std::size_t most_layers = 4096;
constexpr std::size_t most_grids = 64;
/// Of a padded grid, and of the lattice with all its layers.
constexpr double most_points = 4e7;
constexpr double most_cells = 2e9;

/// Even cells along one axis.
struct Ruler {
    double origin = 0, step = 0;
    double slack = 0; ///< What may be taken for rounding.

    double place(double x) const { return std::rint((x - origin) / step); }
    /// From the nearest edge.
    double offset(double x) const { return x - origin - place(x) * step; }
};

/// The stations at one height, and at one offset from the lattice.
struct LevelGrid {
    Point offset;
    Index low, high; ///< The edges that its stations are near.
    layers::Shape shape{};
};

class FftMethod final : public Method {
public:
    explicit FftMethod(const Request& request) : request_(request) {}

    /// Whether the request has the shape that the method needs.
    bool prepare() {
        if (!measure() || !find_grids() || !find_layers() ||
            !std::ranges::all_of(grids_, [&](const LevelGrid& grid) { return is_safe(grid); })) {
            return false;
        }
        const std::size_t fields = request_.fields.size();
        const auto count = static_cast<double>(layers_.size());
        for (LevelGrid& grid : grids_) {
            grid.shape.cells = cells_;
            for (int axis = 0; axis < 2; ++axis) {
                grid.shape.response[axis] = cells_[axis] + grid.high[axis] - grid.low[axis];
                grid.shape.padded[axis] = smooth_length(grid.shape.response[axis]);
            }
            const auto points = static_cast<double>(grid.shape.size());
            if (points > most_points) {
                return false;
            }
            flops += (count / 2 + 1) * grid.shape.flops(fields + 1) +
                     count * (points * pair_flops() + 4e6);
            bytes = std::max(bytes, 32 * points * static_cast<double>(fields + 2));
        }
        host_flops = 1000 * static_cast<double>(request_.prisms.size());
        return count * cells_[0] * cells_[1] <= most_cells;
    }

    std::vector<double> sum(Runtime& runtime, const Grain& grain, const Stations& stations,
                            double) const override {
        // A chain of tasks sums some pairs of layers into spectra of its own.
        const std::size_t pairs = divide_up(layers_.size(), 2);
        const auto fitting =
            static_cast<std::size_t>(static_cast<double>(grain.host_bytes) / 4 / bytes);
        const std::size_t each =
            grain.gpus > 0 ? grain.gpus : std::clamp<std::size_t>(fitting, 1, grain.cpus);
        const std::size_t chains = std::min(pairs, each * grain.ranks);
        const std::vector<Tile<Complex>> densities = tile_densities(runtime, chains);
        const std::size_t width = request_.fields.width();
        std::vector<double> sums(stations.points.size() * width);
        for (const LevelGrid& grid : grids_) {
            std::vector<std::size_t> rows;
            for (std::size_t row = 0; row < stations.points.size(); ++row) {
                if (grid_of(stations.points[row]) == &grid) {
                    rows.push_back(row);
                }
            }
            const Tile<std::uint32_t> places(runtime, rows.size());
            for (auto row = rows.begin(); std::uint32_t& place : places.write()) {
                const Index at = index_in(grid, stations.points[*row++]);
                place = (at[1] - grid.low[1] + cells_[1] - 1) * grid.shape.padded[0] + at[0] -
                        grid.low[0] + cells_[0] - 1;
            }
            const auto own = convolve(runtime, grain, grid, densities, chains, places).read();
            for (std::size_t row = 0; row < rows.size(); ++row) {
                std::copy_n(&own(row, 0), width, &sums[rows[row] * width]);
            }
        }
        return sums;
    }

private:
    double pair_flops() const { return 250 + 30.0 * request_.fields.size(); }

    Index index_of(const Point& point) const {
        return {static_cast<int>(rulers_[0].place(point[0])),
                static_cast<int>(rulers_[1].place(point[1]))};
    }

    bool measure() {
        for (int axis = 0; axis < 2; ++axis) {
            const double cells =
                std::rint(request_.extent.side(axis) / request_.prisms[0].box.side(axis));
            if (!std::isfinite(cells) || cells > most_points) {
                return false;
            }
            cells_[axis] = static_cast<int>(cells);
            const double step = request_.extent.side(axis) / cells;
            const double size =
                std::max(std::abs(request_.extent.low[axis]), std::abs(request_.extent.high[axis]));
            // Files spell 14 digits of an edge.
            rulers_[axis] = {
                request_.extent.low[axis], step,
                std::min(1e-6 * step, std::max(1e-13 * size, request_.tolerance * step / 100))};
        }
        return true;
    }

    const LevelGrid* grid_of(const Point& station) const {
        const auto found = std::ranges::find_if(grids_, [&](const LevelGrid& grid) {
            const auto fits = [&](int axis) {
                return std::abs(rulers_[axis].offset(station[axis] - grid.offset[axis])) <=
                       rulers_[axis].slack;
            };
            return station[2] == grid.offset[2] && fits(0) && fits(1);
        });
        return found == grids_.end() ? nullptr : &*found;
    }

    /// The edges from which a station has its grid's offset.
    Index index_in(const LevelGrid& grid, const Point& station) const {
        return index_of({station[0] - grid.offset[0], station[1] - grid.offset[1], 0});
    }

    bool find_grids() {
        for (const Point& station : request_.stations) {
            if (std::max(std::abs(rulers_[0].place(station[0])),
                         std::abs(rulers_[1].place(station[1]))) > most_points) {
                return false;
            }
            const LevelGrid* known = grid_of(station);
            if (known == nullptr) {
                const Point offset{rulers_[0].offset(station[0]), rulers_[1].offset(station[1]),
                                   station[2]};
                if (grids_.size() == most_grids) {
                    return false;
                }
                known = &grids_.emplace_back(offset, index_of(station), index_of(station));
            }
            LevelGrid& grid = grids_[known - grids_.data()];
            const Index at = index_in(grid, station);
            for (int axis = 0; axis < 2; ++axis) {
                stray_ = std::max(
                    stray_, std::abs(rulers_[axis].offset(station[axis] - grid.offset[axis])));
                grid.low[axis] = std::min(grid.low[axis], at[axis]);
                grid.high[axis] = std::max(grid.high[axis], at[axis]);
            }
        }
        return true;
    }

    /// Stations and edges are moved onto the lattice. The tensor feels that over the distance to
    /// the nearest edge, and the other fields over a cell.
    bool is_safe(const LevelGrid& grid) const {
        const Box& mesh = request_.extent;
        const double gap =
            std::max({mesh.low[2] - grid.offset[2], grid.offset[2] - mesh.high[2], 0.0});
        const double across = request_.fields.has_any(tensor)
                                  ? std::min(std::abs(grid.offset[0]), std::abs(grid.offset[1]))
                                  : std::min(rulers_[0].step, rulers_[1].step);
        const double rounding = 0x1p-53 * std::max(mesh.side(0), mesh.side(1));
        return 4 * (stray_ + rounding) < request_.tolerance * std::hypot(gap, across);
    }

    bool find_layers() {
        layer_of_.resize(request_.prisms.size());
        std::size_t layer = 0;
        for (auto number = layer_of_.begin(); const auto& [box, density] : request_.prisms) {
            for (int axis = 0; axis < 2; ++axis) {
                const Ruler& ruler = rulers_[axis];
                const double stray = std::max(std::abs(ruler.offset(box.low[axis])),
                                              std::abs(box.side(axis) - ruler.step));
                stray_ = std::max(stray_, stray);
                if (stray > 2 * ruler.slack) {
                    return false;
                }
            }
            // A mesh's next cell is mostly in the same layer, or in the next.
            const Bounds bounds{box.low[2], box.high[2]};
            const auto holds = [&](std::size_t guess) {
                return guess < layers_.size() && layers_[guess] == bounds;
            };
            layer += holds(layer) ? 0 : 1;
            if (!holds(layer)) {
                layer = numbers_.try_emplace(bounds, layers_.size()).first->second;
                layers_.resize(numbers_.size(), bounds);
            }
            *number++ = layer;
            if (layers_.size() > most_layers) {
                return false;
            }
        }
        return true;
    }

    /// A tile for each pair of layers, on the rank of its chain.
    std::vector<Tile<Complex>> tile_densities(Runtime& runtime, std::size_t chains) const {
        const std::size_t size = std::size_t{1} * cells_[0] * cells_[1];
        std::vector<Complex> all(divide_up(layers_.size(), 2) * size, Complex::zero());
        for (auto number = layer_of_.begin(); const auto& [box, density] : request_.prisms) {
            const Index at = index_of(box.low);
            const std::size_t layer = *number++;
            Complex& cell = all[layer / 2 * size + std::size_t{1} * at[1] * cells_[0] + at[0]];
            (layer % 2 == 0 ? cell.re : cell.im) += density;
        }
        std::vector<Tile<Complex>> tiles;
        for (std::size_t pair = 0; pair * size < all.size(); ++pair) {
            const auto host =
                tiles.emplace_back(runtime, size, 1, pair % chains % runtime.ranks()).write();
            std::copy_n(&all[pair * size], host.size(), host.data);
        }
        return tiles;
    }

    Tile<double> convolve(Runtime& runtime, const Grain& grain, const LevelGrid& grid,
                          const std::vector<Tile<Complex>>& densities, std::size_t chains,
                          const Tile<std::uint32_t>& places) const {
        const layers::Shape& shape = grid.shape;
        const Tile<Point> offsets(runtime, std::size_t{1} * shape.response[0] * shape.response[1]);
        for (int index = 0; Point & offset : offsets.write()) {
            const auto along = [&](int axis, int place) {
                return grid.offset[axis] +
                       (grid.low[axis] + place - cells_[axis] + 1) * rulers_[axis].step;
            };
            offset = {along(0, index % shape.response[0]), along(1, index / shape.response[0]),
                      grid.offset[2]};
            ++index;
        }
        std::vector<Prism> cells(2 * densities.size(), {{{}, {}}, 0});
        std::ranges::transform(layers_, cells.begin(), [&](const Bounds& bounds) {
            return Prism{{{0, 0, bounds.first}, {rulers_[0].step, rulers_[1].step, bounds.second}},
                         1};
        });
        const Hints hints = grain.hints_for(bytes);
        const std::size_t width = request_.fields.width();
        std::vector<Tile<double>> parts;
        for (std::size_t chain = 0; chain < chains; ++chain) {
            const int owner = densities[chain].owner();
            const Tile<Complex> spectra(runtime, width - 1, shape.size(), owner);
            const std::array responses{Tile<double>(runtime, offsets.rows(), width, owner),
                                       Tile<double>(runtime, offsets.rows(), width, owner)};
            runtime.submit<Looped<krylov::Fill<double>>>(hints, spectra, 0.0);
            for (std::size_t pair = chain; pair < densities.size(); pair += chains) {
                respond(runtime, hints, responses[0], offsets, cells[2 * pair]);
                respond(runtime, hints, responses[1], offsets, cells[2 * pair + 1]);
                runtime.submit<Looped<layers::Convolve>>(hints, spectra, shape, densities[pair],
                                                         responses[0], responses[1]);
            }
            parts.emplace_back(runtime, places.rows(), width, owner);
            runtime.submit<Looped<layers::Restore>>(hints, parts.back(), spectra, shape, places);
        }
        return reduce(runtime, parts);
    }

    void respond(Runtime& runtime, Hints hints, const Tile<double>& response,
                 const Tile<Point>& offsets, const Prism& cell) const {
        const Tile<Prism> source(runtime, 1, 1, response.owner());
        std::ranges::fill(source.write(), cell);
        runtime.submit<Zero>(hints, response);
        with_fields(request_.fields, [&]<FieldSet Fields> {
            // The errors of equal cells add up where their fields may cancel.
            const PrismPair<Fields, double> pair{Forms(std::max(1e-13, request_.tolerance / 100)),
                                                 pair_flops()};
            runtime.submit<AllPairs<PrismPair<Fields, double>>>(
                hints, Piece{{0, offsets.rows()}, {0, 1}}, response, offsets, source, pair,
                Launch{});
        });
    }

    Request request_;
    std::array<Ruler, 2> rulers_;
    Index cells_{};
    double stray_ = 0; ///< The farthest that a station or an edge is from its place on the lattice.
    std::vector<LevelGrid> grids_;
    std::vector<Bounds> layers_;
    std::map<Bounds, std::uint16_t> numbers_;
    Buffer<std::uint16_t> layer_of_; ///< Each prism.
};

} // namespace

std::unique_ptr<Method> fft_method(const Request& request) {
    auto method = std::make_unique<FftMethod>(request);
    return method->prepare() ? std::move(method) : nullptr;
}

} // namespace telar::gravity
