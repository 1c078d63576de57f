// The far field is the outgoing expansion of the whole body, taken at the wanted directions.

#include <telar/codelets/acoustics/far.hpp>
#include <telar/tasks/acoustics/checks.hpp>
#include <telar/tasks/acoustics/field.hpp>
#include <telar/tasks/acoustics/layers.hpp>

namespace telar::acoustics {
namespace {

/// Bands of panels, all about the frame's centre: they share out the work, and keep the sums short.
std::vector<Cell> bands(std::size_t panels, std::size_t directions) {
    const std::size_t count = std::min(divide_up(panels, 256), divide_up(1 << 20, directions));
    std::vector<Cell> cells(count);
    for (std::size_t band = 0; Cell & cell : cells) {
        cell.sources.begin = band++ * panels / count;
        cell.own_end = cell.sources.end = band * panels / count;
    }
    return cells;
}

} // namespace

std::vector<std::vector<Phasor>> far_field(Runtime& runtime, const Surface& surface,
                                           const Solution& solution,
                                           std::span<const Point> directions) {
    const Layout& layout = surface.layout();
    const double wavenumber = check_solution(layout, solution);
    std::vector result(solution.pressure.size(), std::vector<Phasor>(directions.size()));
    if (directions.empty()) {
        return result;
    }
    require(directions.size() < 1 << 26, "the number of directions",
            static_cast<double>(directions.size()), "under 2^26");
    const Spectrum spectrum{1,
                            static_cast<std::uint32_t>(
                                Spectrum::block * divide_up(directions.size(), Spectrum::block))};
    std::vector<double> table(std::size_t{3} * spectrum.plane());
    std::vector<Phasor> factors;
    for (const Point& direction : directions) {
        const double norm = length(vector(direction));
        require(std::abs(norm - 1) < 1e-9, "the length of a direction", norm, "1");
        unroll<3>([&](std::size_t axis) {
            table[axis * spectrum.plane() + factors.size()] =
                wavenumber / (2 * pi) * direction[axis];
        });
        factors.push_back(
            std::polar(layout.unit / (4 * pi),
                       wavenumber / layout.unit * dot(vector(direction), layout.centre)));
    }
    const Grain grain(runtime);
    const Panels<double> panels(runtime, grain.hints(), layout, identity(layout.size()),
                                {wavenumber});
    const Replicated<double> vectors(runtime, table, spectrum.plane());
    const Replicated<Cell> cells(runtime, bands(layout.size(), spectrum.plane()));
    const std::size_t tile_rows = grain.tile_rows(
        cells.rows(), 400.0 * static_cast<double>(layout.size()) * spectrum.plane(), 0);
    const int order = form_factor_order(wavenumber * std::ranges::max(layout.radii), 0, 1e-9);
    for (std::size_t configuration = 0; std::vector<Phasor> & sums : result) {
        const SolutionLayers<double> solved(panels, layout, solution,
                                            {configuration, configuration + 1});
        ++configuration;
        for (const Densities<double>& layer : solved.layers) {
            const Tiled<double> outgoing(runtime, cells.rows(), tile_rows, spectrum.numbers());
            for (std::size_t index = 0; const Tile<double>& tile : outgoing) {
                const FarWork work{.chunk = chunk_of(outgoing, index++, spectrum),
                                   .lattice = {},
                                   .order = order,
                                   .items = static_cast<double>(layout.size()) /
                                            static_cast<double>(outgoing.tiles())};
                runtime.submit<Looped<Aggregate<double, 1>>>(
                    grain.hints(), tile, work, layer.x.beside(tile), cells.beside(tile),
                    vectors.beside(tile), panels.panels.beside(tile), layer.couplings.beside(tile));
            }
            const std::vector<double> parts = outgoing.gather();
            for (std::size_t first = 0; first < parts.size(); first += spectrum.numbers()) {
                for (std::size_t index = 0; index < sums.size(); ++index) {
                    sums[index] += factors[index] *
                                   Phasor(parts[first + Spectrum::place(index)],
                                          parts[first + Spectrum::place(index) + Spectrum::block]);
                }
            }
        }
    }
    return result;
}

} // namespace telar::acoustics
