#include <telar/tasks/blocks/waves/multipole.hpp>

namespace telar::waves {
namespace {

/// e^{jξ·(child − parent)}, a row for each octant.
template <class T>
Buffer<T> shift_table(const Crew& crew, const Basis& parent) {
    const Spectrum spectrum = parent.spectrum();
    const double step = parent.side / 4;
    Buffer<T> table(8 * spectrum.numbers());
    const std::vector<Basis::Wave> waves = parent.waves();
    const auto fill = [&](std::size_t index) {
        std::array<Complex<double>, 3> axes{};
        std::ranges::transform(point(waves[index].vector), axes.begin(), [&](double part) {
            return Complex<double>{std::cos(part * step), std::sin(part * step)};
        });
        for (unsigned row = 0; row < 8 * Spectrum::images; ++row) {
            const unsigned signs = row / Spectrum::images ^ ((row & 1) * 3 | (row & 2) * 2);
            const auto factor = [&](int axis) {
                return (signs >> axis & 1) != 0 ? axes[axis] : conjugate(axes[axis]);
            };
            const Complex<double> shift = factor(0) * factor(1) * factor(2);
            T* at = &table[row / Spectrum::images * spectrum.numbers() +
                           Spectrum::place(index, row % Spectrum::images)];
            at[0] = static_cast<T>(shift.re);
            at[Spectrum::block] = static_cast<T>(shift.im);
        }
    };
    crew.share(waves.size(), 1024, [&](Range range) {
        for (std::size_t index = range.begin; index < range.end; ++index) {
            fill(index);
        }
    });
    return table;
}

} // namespace

template <class T>
Multipole<T>::Multipole(Runtime& runtime, const Grain& grain, const Grain& translating,
                        const Octree& tree, const Scheme& scheme)
    : runtime_(runtime), hints_(grain.hints(1)) {
    for (std::size_t index = scheme.top; const Basis& basis : scheme.bases) {
        const Buffer<Cell>& cells = tree.levels[index].cells;
        const Spectrum spectrum = basis.spectrum();
        const auto numbers = static_cast<double>(cells.size() * spectrum.numbers());
        const std::size_t tile_rows =
            translating.tile_rows(cells.size(), 200 * static_cast<double>(scheme.sides) * numbers,
                                  scheme.sides * sizeof(T) * numbers);
        const Tiled<T> none = grain.tiled<T>(runtime, cells.size(), tile_rows, 0);
        levels.push_back({basis,
                          tree.levels[index].lattice,
                          {runtime, cells},
                          {runtime, wave_table(basis), spectrum.plane()},
                          none,
                          none});
        if (scheme.translation != Scheme::Top::none) {
            translations_.push_back(
                make_translation<T>(runtime, translating, tree, scheme, index, tile_rows));
        }
        if (index++ > scheme.top) {
            links_.push_back(
                link(levels[levels.size() - 2], levels.back(), cells, scheme.accuracy));
        }
    }
}

template <class T>
auto Multipole<T>::link(const Level& parent, const Level& child, const Buffer<Cell>& cells,
                        double accuracy) -> Link {
    const Stencils<T> stencils = make_stencils<T>(child.basis, parent.basis, accuracy / 10);
    const auto table = [&](const Stencil<T>& stencil) {
        return Replicated<Term<T>>(runtime_, stencil.terms, stencil.width);
    };
    Link link{
        table(stencils.rings_up),
        table(stencils.columns_up),
        table(stencils.rings_down),
        table(stencils.columns_down),
        {runtime_, shift_table<T>(Crew(runtime_), parent.basis), parent.basis.spectrum().numbers()},
        std::vector<TileSet>(parent.outgoing.tiles()),
        std::vector<TileSet>(child.outgoing.tiles())};
    for (std::size_t index = 0; const Cell& cell : cells) {
        const std::size_t below = child.outgoing.tile_of(index++);
        const std::size_t above = parent.outgoing.tile_of(cell.parent);
        link.children[above].set(below);
        link.parents[below].set(above);
    }
    return link;
}

template <class T>
void Multipole<T>::resize(std::size_t sides) {
    for (Level& level : levels) {
        const std::size_t columns = sides * level.basis.spectrum().numbers();
        for (Tiled<T>* expansions : {&level.outgoing, &level.incoming}) {
            if (expansions->columns() != columns) {
                *expansions = expansions->like(runtime_, columns);
            }
        }
    }
}

template <class T>
void Multipole<T>::ascend() {
    for (std::size_t at = levels.size(); at-- > 0;) {
        const Level& level = levels[at];
        for (std::size_t index = 0; index < level.outgoing.tiles() && at < links_.size(); ++index) {
            const Tile<T>& tile = level.outgoing[index];
            const Link& link = links_[at];
            runtime_.submit<Looped<Interpolate<T>>>(
                hints_, tile, levels[at + 1].outgoing.only(link.children[index]),
                level.cells.beside(tile), link.rings_up.beside(tile), link.columns_up.beside(tile),
                link.shifts.beside(tile), chunk_of(level.outgoing, index, level.basis.spectrum()),
                levels[at + 1].basis.spectrum());
        }
        if (!translations_.empty()) {
            translations_[at]->apply(level.outgoing, level.incoming);
        }
    }
}

template <class T>
void Multipole<T>::descend() {
    for (std::size_t at = 1; at < levels.size(); ++at) {
        const Level& level = levels[at];
        const Link& link = links_[at - 1];
        for (std::size_t index = 0; index < level.incoming.tiles(); ++index) {
            const Tile<T>& tile = level.incoming[index];
            runtime_.submit<Looped<Anterpolate<T>>>(
                hints_, tile, levels[at - 1].incoming.only(link.parents[index]),
                level.cells.beside(tile), link.rings_down.beside(tile),
                link.columns_down.beside(tile), link.shifts.beside(tile),
                chunk_of(level.incoming, index, level.basis.spectrum()),
                levels[at - 1].basis.spectrum());
        }
    }
}

template class Multipole<float>;
template class Multipole<double>;

} // namespace telar::waves
