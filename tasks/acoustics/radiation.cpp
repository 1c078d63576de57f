#include <telar/codelets/acoustics/far.hpp>
#include <telar/tasks/acoustics/radiation.hpp>

namespace telar::acoustics {
namespace {

struct Leaf {
    std::uint16_t level;
    std::uint32_t cell;
};

/// In the order of their targets.
std::vector<Leaf> leaves_with_targets(const Octree& tree) {
    std::vector<Leaf> leaves;
    for (std::vector<Leaf> stack{{0, 0}}; !stack.empty();) {
        const auto [level, index] = stack.back();
        stack.pop_back();
        const Cell& cell = tree.levels[level].cells[index];
        if (cell.children == 0 && cell.targets.size() > 0) {
            leaves.push_back({level, index});
        }
        for (std::uint32_t child = std::popcount(cell.children); child-- > 0;) {
            stack.push_back({static_cast<std::uint16_t>(level + 1), cell.first_child + child});
        }
    }
    return leaves;
}

template <class T, int Sides>
void recompute(const Panels<T>& panels, const Strips& near,
               const Replicated<Receiver<T>>& receivers, const Densities<T>& densities,
               const Vectors<T>& y) {
    for (std::size_t index = 0; const auto& tile : y) {
        panels.runtime.template submit<Looped<RecomputeNear<T, Sides>>>(
            panels.hints, tile, densities.x.beside(tile), near.work[index++],
            near.strips.beside(tile), near.runs.beside(tile), receivers.beside(tile),
            panels.panels.beside(tile), densities.couplings.beside(tile),
            panels.vertices.beside(tile), panels.triangles.beside(tile));
    }
}

} // namespace

template <class T>
Panels<T>::Panels(Runtime& runtime, Hints hints, const Layout& layout,
                  const Buffer<std::uint32_t>& order, const Quadrature& quadrature)
    : runtime(runtime), hints(hints), vertices(runtime, layout.mesh.vertices.size(), 1),
      triangles(runtime, layout.mesh.triangles), order(runtime, order),
      panels(runtime, layout.size(), 1) {
    vertices.generate([&](std::size_t index) { return layout.place(layout.mesh.vertices[index]); });
    integrate(quadrature);
}

template <class T>
void Panels<T>::integrate(const Quadrature& quadrature) {
    this->quadrature = quadrature;
    for (const auto& tile : panels) {
        runtime.submit<Looped<BuildPanels<T>>>(hints, tile, vertices.beside(tile),
                                               triangles.beside(tile), order.beside(tile),
                                               quadrature);
    }
}

template <class T>
Radiation<T>::Radiation(const Panels<T>& panels, const Grain& grain, const Plan& plan,
                        Replicated<Receiver<T>> receivers, bool thesis)
    : panels_(panels), runtime_(panels.runtime), plan_(plan), receivers_(std::move(receivers)),
      grain_(grain), thesis_(thesis),
      tile_rows_(grain.tile_rows(receivers_.rows(), plan.cost.flops / 100, plan.cost.bytes)) {
    cut_strips();
}

template <class T>
void Radiation<T>::cut_strips() {
    const Plan& plan = plan_;
    const std::size_t tiles = divide_up(receivers_.rows(), tile_rows_);
    near_.work.assign(tiles, {.wavenumber = plan.quadrature.wavenumber});
    std::vector<Strip> strips;
    const std::vector<Leaf> leaves = leaves_with_targets(plan.tree);
    const auto [starts, runs] =
        Lists<Run>::make(Crew(runtime_), leaves.size(), [&](std::size_t leaf, auto& list) {
            append_near(plan.tree, plan.scheme.top, leaves[leaf].level, leaves[leaf].cell, list);
        });
    strips.reserve(receivers_.rows() / simd::narrow + leaves.size() + tiles);
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
        const auto [level, cell] = leaves[leaf];
        const Run near{starts[leaf], starts[leaf + 1]};
        double columns = 0;
        for (std::uint32_t run = near.begin; run < near.end; ++run) {
            columns += runs[run].size();
        }
        for (Run rest = plan.tree.levels[level].cells[cell].targets; rest.size() > 0;) {
            const std::size_t tile = rest.begin / tile_rows_;
            const std::size_t left =
                std::min<std::size_t>(rest.end, (tile + 1) * tile_rows_) - rest.begin;
            const auto count =
                static_cast<std::uint16_t>(divide_up(left, divide_up(left, simd::narrow)));
            NearWork& work = near_.work[tile];
            const auto row = static_cast<std::uint32_t>(rest.begin % tile_rows_);
            work.strips.begin = row == 0 ? strips.size() : work.strips.begin;
            strips.push_back({rest.begin, row, count, level, cell, near,
                              static_cast<std::uint64_t>(work.columns)});
            work.strips.end = strips.size();
            work.columns += columns;
            rest.begin += count;
        }
    }
    near_.strips = {runtime_, strips};
    near_.runs = {runtime_, runs};
}

template <class T>
void Radiation<T>::plan_far() {
    far_ = std::make_unique<waves::Multipole<T>>(
        runtime_, grain_, thesis_ ? grain_.on_cores() : grain_, plan_.tree, plan_.scheme);
    for (std::size_t depth = plan_.scheme.top; const auto& level : far_->levels) {
        std::vector<Share>& shares = shares_.emplace_back(near_.work.size());
        for (std::size_t index = 0; const Cell& cell : plan_.tree.levels[depth++].cells) {
            for (std::size_t tile = cell.targets.begin / tile_rows_;
                 cell.children == 0 && cell.targets.size() > 0 &&
                 tile * tile_rows_ < cell.targets.end;
                 ++tile) {
                shares[tile].tiles.set(level.incoming.tile_of(index));
                shares[tile].targets += cell.targets.size();
            }
            ++index;
        }
    }
}

template <class T>
Vectors<T> Radiation<T>::vectors(std::size_t sides) const {
    return {runtime_, receivers_.rows(), tile_rows_, sides};
}

template <class T>
void Radiation<T>::store_near(const Replicated<Coupling<T>>& couplings) {
    for (const auto& rows : vectors(1)) {
        const NearWork& work = near_.work[matrix_.size()];
        const auto& tile = matrix_.emplace_back(runtime_, static_cast<std::size_t>(work.columns),
                                                column_numbers, rows.owner());
        runtime_.submit<Looped<BuildNear<T>>>(
            panels_.hints, tile, near_.strips.beside(tile), near_.runs.beside(tile),
            receivers_.beside(tile), panels_.panels.beside(tile), couplings.beside(tile),
            panels_.vertices.beside(tile), panels_.triangles.beside(tile), work);
    }
}

template <class T>
void Radiation<T>::apply(const Densities<T>& densities, const Vectors<T>& y, bool stored) {
    if (y.columns() == 1) {
        submit<1>(densities, y, stored);
    } else {
        submit<many_sides>(densities, y, stored);
    }
}

template <class T>
template <int Sides>
void Radiation<T>::submit(const Densities<T>& densities, const Vectors<T>& y, bool stored) {
    const Hints urgent{1, panels_.hints.where};
    far_->resize(y.columns());
    const auto work_at = [&](std::size_t at, std::size_t tile) {
        const auto& level = far_->levels[at];
        const std::size_t depth = plan_.scheme.top + at;
        const double radius = plan_.tree.levels[depth].largest_radius;
        return FarWork{chunk_of(level.outgoing, tile, level.basis.spectrum()), level.lattice,
                       static_cast<std::uint32_t>(depth),
                       form_factor_order(plan_.quadrature.wavenumber * radius,
                                         radius / (2 * level.lattice.side),
                                         plan_.quadrature.accuracy)};
    };
    for (std::size_t at = far_->levels.size(); at-- > 0;) {
        const auto& level = far_->levels[at];
        for (std::size_t index = 0; const Tile<T>& tile : level.outgoing) {
            FarWork work = work_at(at, index++);
            work.items = 1.0 * plan_.tree.levels[work.level].own_sources * tile.rows() /
                         level.outgoing.rows();
            runtime_.submit<Looped<Aggregate<T, Sides>>>(
                urgent, tile, work, densities.x.beside(tile), level.cells.beside(tile),
                level.vectors.beside(tile), panels_.panels.beside(tile),
                densities.couplings.beside(tile));
        }
    }
    far_->ascend();
    far_->descend();
    if (!stored) {
        recompute<T, Sides>(panels_, near_, receivers_, densities, y);
    }
    for (std::size_t index = 0; index < y.tiles() && stored; ++index) {
        const Tile<T>& tile = matrix_[index];
        runtime_.submit<Looped<ApplyNear<T, Sides>>>(
            panels_.hints, y[index], densities.x.beside(tile), tile, near_.strips.beside(tile),
            near_.runs.beside(tile), near_.work[index]);
    }
    for (std::size_t at = 0; at < far_->levels.size(); ++at) {
        const auto& level = far_->levels[at];
        FarWork work = work_at(at, 0);
        for (std::size_t index = 0; index < y.tiles(); ++index) {
            const auto& tile = y[index];
            work.strips = near_.work[index].strips;
            work.items = shares_[at][index].targets;
            if (work.items > 0) {
                runtime_.submit<Looped<Disaggregate<T, Sides>>>(
                    urgent, tile, work, level.incoming.only(shares_[at][index].tiles),
                    level.cells.beside(tile), level.vectors.beside(tile), near_.strips.beside(tile),
                    receivers_.beside(tile));
            }
        }
    }
}

template <class T>
std::vector<std::vector<Complex<double>>> sum_directly(const Panels<T>& panels, const Grain& grain,
                                                       const Replicated<Receiver<T>>& receivers,
                                                       const Densities<T>& densities) {
    // Each band of panels has rows of its own: that spreads the work, and keeps the sums short.
    constexpr std::size_t band = 512;
    Runtime& runtime = panels.runtime;
    const std::size_t count = receivers.rows();
    const std::size_t size = panels.panels.rows();
    const std::size_t bands = divide_up(size, band);
    const std::size_t tile_bands = grain.tile_rows(bands, entry_flops * count * size, 0);
    const Vectors<T> y(runtime, bands * count, tile_bands * count, densities.x.begin()->columns());
    std::vector<Strip> strips;
    std::vector<Run> runs;
    std::vector<NearWork> work;
    for (std::uint32_t index = 0; index < bands; ++index) {
        runs.push_back({static_cast<std::uint32_t>(index * band),
                        static_cast<std::uint32_t>(std::min(size, (index + 1) * band))});
        if (index % tile_bands == 0) {
            work.push_back(
                {{static_cast<std::uint32_t>(strips.size())}, 0, panels.quadrature.wavenumber});
        }
        for (std::uint32_t first = 0; first < count; first += simd::narrow) {
            strips.push_back({.first = first,
                              .row = static_cast<std::uint32_t>(index % tile_bands * count + first),
                              .count = static_cast<std::uint16_t>(
                                  std::min<std::size_t>(simd::narrow, count - first)),
                              .near = {index, index + 1}});
            work.back().strips.end = strips.size();
            work.back().columns += band;
        }
    }
    const Strips near{{runtime, strips}, {runtime, runs}, work};
    if (y.columns() == 1) {
        recompute<T, 1>(panels, near, receivers, densities, y);
    } else {
        recompute<T, many_sides>(panels, near, receivers, densities, y);
    }
    std::vector sums(y.columns(), std::vector<Complex<double>>(count));
    for (std::size_t index = 0; const Complex<T>& part : y.gather()) {
        Complex<double>& sum = sums[index % y.columns()][index / y.columns() % count];
        sum = sum + part.template as<double>();
        ++index;
    }
    return sums;
}

template struct Panels<float>;
template struct Panels<double>;
template class Radiation<float>;
template class Radiation<double>;
template std::vector<std::vector<Complex<double>>> sum_directly(const Panels<float>&, const Grain&,
                                                                const Replicated<Receiver<float>>&,
                                                                const Densities<float>&);
template std::vector<std::vector<Complex<double>>> sum_directly(const Panels<double>&, const Grain&,
                                                                const Replicated<Receiver<double>>&,
                                                                const Densities<double>&);

} // namespace telar::acoustics
