#pragma once

#include <telar/tasks/blocks/laplace.hpp>
#include <telar/tasks/nbody/choice.hpp>

namespace telar::nbody {

/// Evaluates the forces among tiles of bodies, in a Census's order, again and again.
class Attraction {
public:
    Attraction(Runtime& runtime, const Census& census, const Choice& choice);

    /// Undefined tiles, with a row for each body.
    template <class T>
    Tiled<T> tiles() const {
        return {runtime_, wanted_.end, tile_rows_};
    }

    /// Sets the pulls. Without `depth` their potentials are undefined.
    void apply(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls, bool depth);

    /// The error of these pulls. It is NaN if one of the sample is not finite.
    ForceError measure(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls) const;

    /// Applies and measures, and tightens the choice until it meets its tolerance or can do no
    /// more. It calls `on_nan` before it tightens for that.
    ForceError settle(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls, bool depth,
                      const std::function<void()>& on_nan = {});

    /// For a result that is not finite. False if there is no safer way.
    bool tighten(double measured);

    /// Gives back the tree's memory until the next evaluation.
    void release() { multipole_.reset(); }

    const Choice& choice() const { return choice_; }
    Pairing pairing(bool depth) const;
    std::size_t sources() const { return sources_; }
    double flops() const { return choice_.flops(sources_, wanted_); }
    /// Whether one core takes so little time that it may as well have the whole system.
    bool small() const { return small_; }
    Hints hints() const { return small_ ? Hints{0, Where::cpu} : grain_.hints(); }

private:
    void sum_pairs(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls, const Pairing& pairing);

    Runtime& runtime_;
    Grain grain_;
    Choice choice_;
    std::size_t sources_;
    Range wanted_;
    double mass_;
    bool small_;
    std::size_t tile_rows_;
    std::unique_ptr<laplace::Multipole> multipole_;
    /// What a rank's pairs add to a tile that is not theirs to write, by rank and tile.
    std::map<std::pair<int, std::size_t>, Tile<Pull>> reactions_;
};

/// Throws NumericalError if the error is over the tolerance.
void require_met(const ForceError& error, const Choice& choice);

/// Sets row r of the tiles to `value(r)`, on all the rank's cores.
template <class T, class Value>
void fill(const Crew& crew, const Tiled<T>& tiles, Value value) {
    for (std::size_t index = 0; const Tile<T>& tile : tiles) {
        const auto host = tile.write();
        const std::size_t first = tiles.range(index++).begin;
        crew.each(host.rows, [&](std::size_t row) { host[row] = value(first + row); });
    }
}

/// Calls `use(r, element)` for each of these rows, on every rank and on all its cores.
template <class T, class Use>
void read(const Crew& crew, const Tiled<T>& tiles, Range rows, Use use) {
    for (std::size_t index = tiles.tile_of(rows.begin); index < tiles.tiles(); ++index) {
        const auto host = tiles[index].read();
        const Range range = tiles.range(index);
        const std::size_t first = std::max(range.begin, rows.begin);
        crew.each(range.end - first,
                  [&](std::size_t row) { use(first + row, host[first + row - range.begin]); });
    }
}

} // namespace telar::nbody
