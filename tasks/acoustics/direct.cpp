#include <telar/codelets/acoustics/direct.hpp>
#include <telar/runtime/reduce.hpp>
#include <telar/runtime/split.hpp>
#include <telar/tasks/acoustics/direct.hpp>

namespace telar::acoustics {
namespace {

Direct kernel_of(Direct method, std::size_t sides) {
    if (method != Direct::heterogeneous) {
        return method;
    }
    if (sides > 8) {
        return Direct::big_blocks;
    }
    return sides == 1 ? Direct::bmvp : Direct::mmvp;
}

} // namespace

double direct_flops(Direct method, std::size_t sides, bool single) {
    const Piece pair{{0, 1}, {0, 1}};
    const Sum<double> sums{nullptr, 1, 2 * sides};
    const double width = single ? 1 : 3;
    switch (kernel_of(method, sides)) {
    case Direct::bmvp:
        return width * SumField<float, 1>::cost(pair, sums);
    case Direct::mmvp:
        return width * SumField<float, many_sides>::cost(pair, sums);
    default:
        return width * MultiplyField<float>::cost(pair, sums);
    }
}

template <class T>
Tiled<double> direct_field(const Panels<T>& panels, const Grain& grain,
                           const Replicated<Receiver<T>>& receivers, const Densities<T>& densities,
                           Direct method, bool plain) {
    Runtime& runtime = panels.runtime;
    const std::size_t sides = densities.x.begin()->columns();
    const std::size_t size = panels.panels.rows();
    const double wavenumber = panels.quadrature.wavenumber;
    const Replicated<Distant<T>> distant(runtime, size, 1);
    for (const auto& tile : distant) {
        runtime.submit<Looped<BuildDistant<T>>>(
            panels.hints, tile, panels.panels.beside(tile),
            Quadrature{wavenumber, plain ? panels.quadrature.accuracy : 0});
    }
    const bool shared = method == Direct::heterogeneous;
    const Grain workers = method == Direct::small_blocks ? grain.on_cores() : grain;
    const double flops = direct_flops(method, sides, sizeof(T) == 4) * size * receivers.rows();
    const std::size_t tile_rows =
        workers.tile_rows(receivers.rows(), shared ? 0 : flops, 16.0 * sides * receivers.rows());
    Tiled<double> sums(runtime, receivers.rows(), std::max<std::size_t>(tile_rows, 16), 2 * sides);
    const std::size_t block =
        method == Direct::small_blocks ? std::clamp<std::size_t>(sides, 16, 128) : 512;
    const auto submit = [&]<class Kernel>(Kernel) {
        for (std::size_t index = 0; const Tile<double>& tile : sums) {
            const auto with = [&](auto call) {
                call(tile, densities.x.beside(tile), distant.beside(tile), receivers.beside(tile),
                     panels.panels.beside(tile), densities.couplings.beside(tile),
                     panels.vertices.beside(tile), panels.triangles.beside(tile),
                     FieldWork{sums.range(index++).begin, wavenumber, block});
            };
            runtime.submit<Zero>(workers.hints(), tile);
            with([&](const auto&... arguments) {
                if (shared) {
                    const Grid grid{
                        .rows = tile.rows(), .columns = size, .row_grain = 32, .column_grain = 512};
                    submit_split<Looped<Kernel>>(runtime, grid, arguments...);
                } else {
                    runtime.submit<Looped<Kernel>>(
                        workers.hints(), Piece{{0, tile.rows()}, {0, size}}, arguments...);
                }
            });
        }
    };
    switch (kernel_of(method, sides)) {
    case Direct::bmvp:
        submit(SumField<T, 1>{});
        break;
    case Direct::mmvp:
        submit(SumField<T, many_sides>{});
        break;
    default:
        submit(MultiplyField<T>{});
    }
    return sums;
}

template Tiled<double> direct_field(const Panels<float>&, const Grain&,
                                    const Replicated<Receiver<float>>&, const Densities<float>&,
                                    Direct, bool);
template Tiled<double> direct_field(const Panels<double>&, const Grain&,
                                    const Replicated<Receiver<double>>&, const Densities<double>&,
                                    Direct, bool);

} // namespace telar::acoustics
