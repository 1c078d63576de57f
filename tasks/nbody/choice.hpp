#pragma once

#include <telar/codelets/blocks/laplace/cells.hpp>
#include <telar/tasks/nbody/census.hpp>

namespace telar::nbody {

/// How the forces are evaluated.
struct Choice {
    Law law;
    double tolerance = 0;
    Precision precision = Precision::full;
    int order = 0;    ///< Of the multipole method, or 0 for direct sums.
    double error = 0; ///< That one of its interactions may have.
    /// Whether the user has fixed these.
    bool keeps_method = false, keeps_precision = false;
    bool planar = false;

    /// Up to so many masses, the default is an exact sum.
    static constexpr std::size_t most_exact = 30'000;

    /// `gpu` says which kind of worker is to be quick.
    static Choice make(const Census& census, const ForceOptions& options, bool gpu);

    /// Goes one step towards a safer way, after this error was measured. False if there is none.
    bool tighten(double measured);

    bool exact() const { return order == 0 && precision == Precision::full; }
    Pairing pairing() const;
    laplace::Scheme scheme() const;
    double flops(std::size_t sources, Range wanted) const;
    std::size_t bytes(std::size_t rows) const;
    tuning::Settings settings() const;
};

} // namespace telar::nbody
