#pragma once

// One polynomial through a grid or through scattered points, by least squares.

#include <telar/codelets/terrain/weigh.hpp>
#include <telar/tasks/terrain/model.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::terrain {

struct FitOptions {
    Terms terms{};
    Loss loss = Loss::squares;
    /// Adds ridge·Σw·Σc² to the sum of squares, over the coefficients of all terms but the
    /// constant.
    double ridge = 0;
    /// `method` is separable, moments, qr or iterative. By default the data's conditioning decides.
    tuning::Settings knobs{};
    bool levels = false; ///< Bars the iterative method, which gives none.
};

struct Level {
    std::size_t degree, terms;
    double rmse, r2;
};

struct Fit {
    Model model;
    std::string method;
    std::size_t count = 0; ///< Of the samples with data.
    double rmse = 0;       ///< Like the rest, with a robust fit's last weights.
    double r2 = 0;         ///< NaN if the data are constant.
    double condition = 1;  ///< An estimate, of the normal equations.
    double rounding = 0;   ///< About how far it may move a fitted value.
    /// What each lower degree reaches. Empty for the iterative method, and with a ridge.
    std::vector<Level> levels{};
    int iterations = 0; ///< Of conjugate gradients.

    // Of a robust fit.
    Loss loss = Loss::squares;
    double scale = 0; ///< 1.4826 times the median error.
    int reweightings = 0;
    bool converged = true;
};

/// A grid's cells, and their weights, which may be null. NaN in either is no data. The sources must
/// outlive it. A rank keeps its strips if they fit in `memory` bytes, by default half of what it
/// has, and otherwise reads them again for each pass.
class GridData {
public:
    GridData(Runtime& runtime, const GridSource& values, const GridSource* weights = nullptr,
             std::size_t memory = 0);
    ~GridData();

    /// Throws InputError if the data do not determine the terms, and says what degree they do.
    Fit fit(const FitOptions& options);
    /// The sink is called on every rank, or on the `reader`.
    void emit(const Fit& fit, Quantity quantity, const GridSink& sink,
              int reader = detail::every_rank);
    bool streams() const;

private:
    class Cells;
    std::unique_ptr<Cells> cells_;
};

/// The caller's arrays. `weights` may be empty, and NaN in `z` or in them is no data.
struct Points {
    std::span<const double> x, y, z, weights{};
};

Fit fit(Runtime& runtime, const Points& points, const FitOptions& options);
/// For each point, on every rank.
std::vector<double> emit(Runtime& runtime, const Points& points, const Fit& fit, Quantity quantity);

/// Of a fit to so many samples.
double forecast_flops(std::size_t count, bool grid, const FitOptions& options);

} // namespace telar::terrain
