#pragma once

#include <telar/tasks/amr/tableau.hpp>

namespace telar::amr {

inline constexpr int most_levels = 20;

struct Forecast {
    double flops, bytes;
};

/// The options, checked, and with all that they leave open decided.
struct Method {
    /// Throws InputError.
    Method(const Model& model, Domain domain, Options given);

    Options options;
    Plan plan;
    Tableau tableau{Integrator::automatic};
    double stable_courant = 1; ///< A step that turns out to exceed it is taken back.
    std::vector<bool> watched; ///< By field.

    /// The cells round a tag that a signal may cross before the next regrid takes effect.
    int buffer(int level, int finest) const;
    /// The halo that the detail needs.
    int detail_halo() const { return plan.taps > 4 ? widest_halo : 2; }
    /// What a level may hold for each of its blocks.
    double block_bytes() const;
    /// Of one cell through one step.
    double flops() const;
    /// Of a run in which the fastest signal goes so far, if its levels follow one front.
    Forecast forecast(double distance, double most_steps) const;
};

} // namespace telar::amr
