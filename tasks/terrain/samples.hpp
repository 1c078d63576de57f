#pragma once

// What the solvers need of the data, be they a grid's cells or scattered points.

#include <telar/codelets/terrain/design.hpp>
#include <telar/tasks/blocks/dense/factors.hpp>
#include <telar/tasks/blocks/median.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/terrain/model.hpp>

namespace telar::terrain {

struct Sums {
    double count = 0, weight = 0, errors = 0, squares = 0;
    std::vector<double> projection{}, moments{};
};

/// The trend's coefficients and the anchor's. One that a pass does not use may be empty.
struct Surfaces {
    std::span<const double> trend{}, anchor{};

    Replicated<double> in_tiles(Runtime& runtime, const Pass& pass) const;
};

struct Extent {
    std::size_t count = 0; ///< Of the samples with data.
    Basis x{}, y{};        ///< Their range; on a grid, with the nodes in it.
};

class Samples {
public:
    Samples(Runtime& runtime, bool weighted) : runtime(runtime), weighted(weighted) {}
    virtual ~Samples() = default;

    /// For a grid, the extent that it has if no cell is missing. That needs no pass.
    virtual std::optional<Extent> presumed_extent() { return std::nullopt; }
    /// Throws InputError, naming the place, for a value or a weight that cannot be.
    virtual Extent extent() = 0;
    /// A value amid the data.
    virtual double level() = 0;

    /// Sets the polynomials of the passes that follow, with those that the moments need, or
    /// without.
    virtual void prepare(const Model& model, bool moments) = 0;
    virtual Sums sum(const Pass& pass, Surfaces surfaces) = 0;
    /// The errors of about `count` of the samples with data, spread evenly.
    virtual std::vector<double> some_errors(const Pass& pass, Surfaces surfaces,
                                            std::size_t count) = 0;
    virtual void add_rows(dense::TallQr& qr, const Pass& pass, Surfaces surfaces,
                          const Replicated<Term>& terms, Hints hints) = 0;

    Runtime& runtime;
    const bool weighted;
};

/// The tiles to which tasks add their sums: enough to keep each rank's workers busy.
class Ledger {
public:
    Ledger(Runtime& runtime, const Grain& grain, const Pass& pass)
        : runtime_(runtime), grain_(grain), pass_(pass), pages_(runtime.ranks()),
          used_(runtime.ranks()) {}

    const Tile<double>& next(int rank);
    Sums total();

private:
    Runtime& runtime_;
    Grain grain_;
    Pass pass_;
    std::vector<std::vector<Tile<double>>> pages_;
    std::vector<std::size_t> used_;
};

/// Appends the values with data among those whose index, counted from `first`, a stride divides.
void thin_out(std::span<const double> values, std::size_t first, std::size_t stride,
              std::vector<double>& kept);

} // namespace telar::terrain
