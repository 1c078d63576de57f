#pragma once

#include <telar/codelets/antenna/root.hpp>
#include <telar/tasks/antenna/harmonics.hpp>
#include <telar/tasks/antenna/tree.hpp>

namespace telar::antenna {

/// Between the facets' dipoles and the spherical modes of their pattern: up a tree, which may be
/// one cell, and through a Gauss grid.
template <class T>
class Radiator {
    Octree tree_;

public:
    Radiator(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan);
    Radiator(const Radiator&) = delete;
    Radiator& operator=(const Radiator&) = delete;

    /// The modes of the dipoles that the facets hold.
    Tile<T> emit();
    /// The transpose, which leaves the fields at the facets.
    void absorb(const Tile<T>& modes);

    End<T> facets;
    Degrees degrees;

private:
    Harmonics<T> make_grid(const Plan& plan, std::size_t sides);

    Leaves<T> leaves_;
    waves::Multipole<T> levels_;
    Replicated<Node<T>> nodes_;
    Harmonics<T> grid_;
};

} // namespace telar::antenna
