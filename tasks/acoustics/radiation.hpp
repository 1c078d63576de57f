#pragma once

#include <telar/codelets/acoustics/near.hpp>
#include <telar/tasks/acoustics/plan.hpp>
#include <telar/tasks/blocks/gmres.hpp>
#include <telar/tasks/blocks/indices.hpp>
#include <telar/tasks/blocks/waves/multipole.hpp>

namespace telar::acoustics {

using krylov::Vectors;

/// A surface's panels in the order of a tree's sources.
template <class T>
struct Panels {
    Panels(Runtime& runtime, Hints hints, const Layout& layout, const Buffer<std::uint32_t>& order,
           const Quadrature& quadrature);

    /// Makes the panels again, for another accuracy.
    void integrate(const Quadrature& quadrature);

    Runtime& runtime;
    Hints hints;
    Quadrature quadrature;
    Replicated<Vector3> vertices;
    Replicated<Indices> triangles;
    Replicated<std::uint32_t> order;
    Replicated<Panel<T>> panels;
};

/// The densities on the panels: x has a row for each and a column for each right-hand side.
template <class T>
struct Densities {
    Replicated<Complex<T>> x;
    Replicated<Coupling<T>> couplings;
};

/// Rows of a near matrix, cut as the tiles of a result are.
struct Strips {
    Replicated<Strip> strips;
    Replicated<Run> runs;
    std::vector<NearWork> work; ///< For each tile.
};

/// The field Dp − Sq of the panels at the receivers, which are in the order of a tree's targets.
template <class T>
class Radiation {
public:
    /// With `thesis`, the cores translate and the GPUs do the rest.
    Radiation(const Panels<T>& panels, const Grain& grain, const Plan& plan,
              Replicated<Receiver<T>> receivers, bool thesis = false);

    /// Undefined vectors, with a row for each receiver.
    Vectors<T> vectors(std::size_t sides) const;

    /// Computes the near matrix for these couplings.
    void store_near(const Replicated<Coupling<T>>& couplings);

    /// Sets up the far field, which keeps the host busy: call it once the workers have their tasks.
    void plan_far();

    /// `stored` says that `store_near` has had these couplings.
    void apply(const Densities<T>& densities, const Vectors<T>& y, bool stored = false);

    const Strips& near() const { return near_; }
    const Replicated<Receiver<T>>& receivers() const { return receivers_; }

private:
    /// What a tile of receivers takes from one level.
    struct Share {
        TileSet tiles;
        double targets = 0;
    };

    void cut_strips();
    template <int Sides>
    void submit(const Densities<T>& densities, const Vectors<T>& y, bool stored);

    const Panels<T>& panels_;
    Runtime& runtime_;
    const Plan& plan_;
    Replicated<Receiver<T>> receivers_;
    Grain grain_;
    bool thesis_;
    std::unique_ptr<waves::Multipole<T>> far_;
    std::size_t tile_rows_;
    Strips near_;
    std::vector<Tile<T>> matrix_;
    std::vector<std::vector<Share>> shares_; ///< By level and tile.
};

/// The same field at a few receivers, summed over all panels directly: for each right-hand side and
/// receiver. Collective.
template <class T>
std::vector<std::vector<Complex<double>>> sum_directly(const Panels<T>& panels, const Grain& grain,
                                                       const Replicated<Receiver<T>>& receivers,
                                                       const Densities<T>& densities);

} // namespace telar::acoustics
