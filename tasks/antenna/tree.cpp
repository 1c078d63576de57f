#include <telar/codelets/antenna/leaves.hpp>
#include <telar/tasks/antenna/tree.hpp>

namespace telar::antenna {
namespace {

/// The tiles of an array that hold any of these rows.
template <class Element>
Some<Element> holding(const Tiled<Element>& array, Run rows) {
    TileSet tiles;
    for (std::size_t tile = array.tile_of(rows.begin);
         rows.size() > 0 && tile <= array.tile_of(rows.end - 1); ++tile) {
        tiles.set(tile);
    }
    return array.only(tiles);
}

} // namespace

Octree tree_of(const Crew& crew, std::span<const Point> sources, std::span<const Point> targets,
               double leaf) {
    return {sources, std::vector<float>(sources.size()), targets, {leaf}, crew};
}

template <class T>
Leaves<T>::Leaves(const End<T>& end, const Octree& tree, Run Cell::* role)
    : members(tree.levels.back().cells.size()), end_(end),
      places_(end.runtime, end.order.size(), 1) {
    const Octree::Level& level = tree.levels.back();
    std::ranges::transform(level.cells, members.begin(), role);
    members_ = {end.runtime, members};
    shares_ = end.shares(members);
    for (const auto& tile : places_) {
        const auto places = tile.write();
        Crew(end.runtime).share(places.size() > 0 ? members.size() : 0, 1024, [&](Range cells) {
            for (std::size_t cell = cells.begin; cell < cells.end; ++cell) {
                const Vector3 centre = level.lattice.centre(level.cells[cell]);
                for (std::uint32_t row = members[cell].begin; row < members[cell].end; ++row) {
                    places[row] = {
                        (vector(end.ports.sites[end.order[row]]) - centre).template as<T>()};
                }
            }
        });
    }
}

template <class T>
void Leaves<T>::send(const waves::Multipole<T>& multipole) const {
    const Hints hints = end_.grain.hints(1);
    const auto& leaves = multipole.levels.back();
    for (std::size_t index = 0; const Tile<T>& tile : leaves.outgoing) {
        const Range range = leaves.outgoing.range(index++);
        const Run cells{static_cast<std::uint32_t>(range.begin),
                        static_cast<std::uint32_t>(range.end)};
        const Run rows{members[cells.begin].begin, members[cells.end - 1].end};
        end_.runtime.template submit<Looped<Aggregate<T>>>(
            hints, tile,
            LeafWork{leaves.basis.spectrum(), {rows, cells}, 1.0 * rows.size(), end_.ports.kinds()},
            holding(end_.sites, rows), places_.beside(tile), members_.beside(tile),
            leaves.vectors.beside(tile));
    }
    for (const auto& level : std::span(multipole.levels).first(multipole.levels.size() - 1)) {
        for (const Tile<T>& tile : level.outgoing) {
            end_.runtime.template submit<Looped<waves::Clear<T>>>(hints, tile);
        }
    }
}

template <class T>
void Leaves<T>::receive(const waves::Multipole<T>& multipole, double gain) const {
    const auto& leaves = multipole.levels.back();
    for (std::size_t index = 0; const auto& tile : end_.sites) {
        const Share& share = shares_[index++];
        end_.runtime.template submit<Looped<Disaggregate<T>>>(
            end_.grain.hints(1), tile,
            LeafWork{leaves.basis.spectrum(), share, 1.0 * share.rows.size(), end_.ports.kinds(),
                     gain},
            holding(leaves.incoming, share.groups), places_.beside(tile), members_.beside(tile),
            leaves.vectors.beside(tile));
    }
}

template class Leaves<float>;
template class Leaves<double>;

} // namespace telar::antenna
