#pragma once

// The wave vectors of a level, and the tables that follow from them.

#include <telar/codelets/blocks/waves/resample.hpp>
#include <telar/geometry/octree.hpp>

namespace telar::waves {

struct Basis {
    double wavenumber = 0;
    double side = 0;     ///< Of a cell.
    double overhang = 0; ///< How far a source may stick out of it.
    int order = 0;       ///< The degree of T on the sphere; or the lattice's points along an axis.
    double spacing = 0;  ///< Between the lattice's points, times the side; 0 for the sphere.
    double cutoff = 0;   ///< The lattice's fit leaves out what its waves make only at this scale.

    /// The least one with which a whole product has about this relative error.
    static Basis choose(double wavenumber, double side, double overhang, double accuracy,
                        bool single);

    bool on_sphere() const { return spacing == 0; }
    Spectrum spectrum() const;
    /// Its waves, for a forecast: it holds for sizes that no memory does.
    double count() const { return order < 1000 ? spectrum().waves() : 2.0 * order * order; }
    /// A lattice point's coordinate.
    double node(int index) const { return (index - (order - 1) / 2.0) * spacing / side; }

    /// The quadrant's wave vectors, ring by ring. Padding has no weight.
    struct Wave {
        Vector3 vector{};
        double weight = 0;
    };
    std::vector<Wave> waves() const;
};

template <class T>
struct Stencil {
    std::size_t width = 0;
    std::vector<Term<T>> terms;
};

/// For Interpolate, and their transposes for Anterpolate.
template <class T>
struct Stencils {
    Stencil<T> rings_up, columns_up, rings_down, columns_down;
};

template <class T>
Stencils<T> make_stencils(const Basis& child, const Basis& parent, double accuracy);

/// T on a lattice, a row for each offset: the least-squares fit of the kernel by the lattice's
/// waves.
std::vector<double> lattice_translators(const Crew& crew, const Basis& basis,
                                        std::span<const Vector3> offsets);

} // namespace telar::waves
