#include <telar/tasks/antenna/harmonics.hpp>
#include <telar/tasks/blocks/algebra.hpp>

namespace telar::antenna {

template <class T>
Harmonics<T>::Harmonics(Runtime& runtime, Hints hints, Degrees degrees, std::span<const Ring> rings,
                        std::span<const Run> members, std::span<const double> turns,
                        Tiled<Dual<T>> values)
    : values(std::move(values)), runtime_(runtime), hints_(hints), degrees_(degrees) {
    for (const auto& tile : this->values) {
        const Range rows = this->values.range(pieces_.size());
        const std::size_t first =
            std::ranges::upper_bound(members, rows.begin, {}, &Run::end) - members.begin();
        const std::size_t count =
            std::ranges::lower_bound(members, rows.end, {}, &Run::begin) - members.begin() - first;
        const int owner = tile.owner();
        const Piece& piece = pieces_.emplace_back(
            Piece{{runtime, count, degrees.table(), owner},
                  {runtime, rows.size(), 1, owner},
                  {runtime, count, 1, owner},
                  {runtime, tile.columns() * degrees.kinds, degrees.modes(), owner}});
        const Tile<Ring> own(runtime, count, 1, owner);
        std::ranges::generate(own.write(), [&, ring = first]() mutable { return rings[ring++]; });
        std::ranges::generate(piece.turns.write(), [&, row = rows.begin]() mutable {
            return static_cast<T>(turns[row++]);
        });
        std::ranges::generate(piece.members.write(), [&, ring = first]() mutable {
            const Run whole = members[ring++];
            return Run{static_cast<std::uint32_t>(std::max<std::size_t>(whole.begin, rows.begin) -
                                                  rows.begin),
                       static_cast<std::uint32_t>(std::min<std::size_t>(whole.end, rows.end) -
                                                  rows.begin)};
        });
        runtime.submit<Looped<Tabulate<T>>>(hints, piece.tables, own, degrees);
    }
}

template <class T>
void Harmonics<T>::synthesise(const Tile<T>& modes) const {
    for (std::size_t index = 0; const Piece& piece : pieces_) {
        runtime_.submit<Looped<Synthesise<T>>>(hints_, values[index++], modes, piece.tables,
                                               piece.members, piece.turns, degrees_);
    }
}

template <class T>
Tile<T> Harmonics<T>::analyse() const {
    std::vector<Tile<T>> parts;
    for (const Piece& piece : pieces_) {
        runtime_.submit<Looped<Analyse<T>>>(hints_, piece.modes, values[parts.size()], piece.tables,
                                            piece.members, piece.turns, degrees_);
        parts.push_back(piece.modes);
    }
    return krylov::total_of(runtime_, hints_, parts);
}

template class Harmonics<float>;
template class Harmonics<double>;

} // namespace telar::antenna
