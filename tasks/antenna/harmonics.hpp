#pragma once

#include <telar/codelets/antenna/harmonics.hpp>
#include <telar/tasks/blocks/grain.hpp>

namespace telar::antenna {

/// Between spherical modes and the values at points that lie on rings.
template <class T>
class Harmonics {
public:
    /// `members` are each ring's rows of `values`, in order, and `turns` has each row's φ.
    Harmonics(Runtime& runtime, Hints hints, Degrees degrees, std::span<const Ring> rings,
              std::span<const Run> members, std::span<const double> turns, Tiled<Dual<T>> values);

    /// Writes the values.
    void synthesise(const Tile<T>& modes) const;
    /// The transpose of that.
    Tile<T> analyse() const;

    Tiled<Dual<T>> values;

private:
    /// For one tile of the values.
    struct Piece {
        Tile<T> tables, turns;
        Tile<Run> members;
        Tile<T> modes;
    };

    Runtime& runtime_;
    Hints hints_;
    Degrees degrees_;
    std::vector<Piece> pieces_;
};

} // namespace telar::antenna
