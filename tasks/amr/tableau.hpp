#pragma once

#include <telar/tasks/amr/options.hpp>

namespace telar::amr {

/// Y₀ + Σ mix[j]·(Yⱼ − Y₀), over a step's stage values Y. The last of those is its result.
using Mix = std::array<double, 5>;

/// A Runge-Kutta method, in terms of the stage values, which is what the levels store.
class Tableau {
public:
    /// `automatic` is the single stage of Hancock's scheme.
    explicit Tableau(Integrator integrator);

    int stages() const { return stages_; }
    /// The next stage value is this, plus `weight` times the step times f of this stage.
    Mix base(int stage) const;
    double weight(int stage) const { return rows_[stage][stage]; }
    /// The stage's part in the whole step.
    double share(int stage) const { return rows_[stages_ - 1][stage]; }
    double time(int stage) const;
    /// What a stage would be in a step of half the length that begins at θ.
    Mix ghost(int stage, double theta) const;
    /// The same to one order more, if f is linear and does not depend on time.
    Mix linear_ghost(int stage, double theta) const;

private:
    using Slopes = std::array<double, 4>;
    Mix from_slopes(Slopes slopes) const;

    int stages_ = 1;
    std::array<Slopes, 4> rows_{{{1}}};
};

} // namespace telar::amr
