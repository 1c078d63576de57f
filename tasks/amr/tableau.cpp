#include <telar/tasks/amr/tableau.hpp>

#include <numeric>

namespace telar::amr {

Tableau::Tableau(Integrator integrator) {
    if (integrator == Integrator::heun) {
        stages_ = 2;
        rows_ = {{{1}, {0.5, 0.5}}};
    } else if (integrator == Integrator::rk3) {
        stages_ = 3;
        rows_ = {{{1}, {0.25, 0.25}, {1.0 / 6, 1.0 / 6, 2.0 / 3}}};
    } else if (integrator == Integrator::rk4) {
        stages_ = 4;
        rows_ = {{{0.5}, {0, 0.5}, {0, 0, 1}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}}};
    }
}

Mix Tableau::from_slopes(Slopes slopes) const {
    Mix mix{};
    for (int stage = stages_ - 1; stage >= 0; --stage) {
        mix[stage + 1] = slopes[stage] / weight(stage);
        for (int earlier = 0; earlier < stage; ++earlier) {
            slopes[earlier] -= mix[stage + 1] * rows_[stage][earlier];
        }
    }
    return mix;
}

Mix Tableau::base(int stage) const {
    Slopes slopes = rows_[stage];
    slopes[stage] = 0;
    return from_slopes(slopes);
}

double Tableau::time(int stage) const {
    return stage == 0 ? 0 : std::reduce(rows_[stage - 1].begin(), rows_[stage - 1].end());
}

// The dense output P = θ·K₁ + θ²·c₂ + θ³·c₃ at the stage's time would cut the order to 2. So each
// stage gets the Taylor terms that it would have had (McCorquodale and Colella, 2011).
Mix Tableau::ghost(int stage, double theta) const {
    constexpr double s = 0.5;
    if (stages_ <= 2) {
        Mix mix{};
        mix[stages_] = theta + s * time(stage);
        return mix;
    }
    const bool fourth = stages_ == 4;
    const Slopes c2 = fourth ? Slopes{-1.5, 1, 1, -0.5} : Slopes{-5.0 / 6, 1.0 / 6, 2.0 / 3};
    const Slopes c3 = fourth ? Slopes{2.0 / 3, -2.0 / 3, -2.0 / 3, 2.0 / 3} : Slopes{};
    Slopes slopes{};
    for (int k = 0; k < stages_; ++k) {
        const double c1 = k == 0 ? 1 : 0;
        const double d1 = s * (c1 + theta * (2 * c2[k] + 3 * theta * c3[k]));
        const double d2 = s * s * (2 * c2[k] + 6 * theta * c3[k]);
        const double d3 = s * s * s * 6 * c3[k];
        const double j = fourth ? 4 * s * s * s * Slopes{0, -1, 1, 0}[k] : 0;
        const Slopes more{0, 0, d2 / 4 + (d3 - j) / 16, d2 / 2 + (d3 + j) / 8};
        slopes[k] = theta * (c1 + theta * (c2[k] + theta * c3[k])) + time(stage) * d1 + more[stage];
    }
    return from_slopes(slopes);
}

// With z = Δt·f, each stage value is a polynomial in z applied to Y₀. A fine stage is the same
// polynomial in z/2, applied to exp(θz)·Y₀.
Mix Tableau::linear_ghost(int stage, double theta) const {
    std::array<Mix, 5> values{};
    for (int next = 0; next <= stages_; ++next) {
        values[next][0] = 1;
        for (int earlier = 0; earlier < next; ++earlier) {
            for (int power = 0; power < next; ++power) {
                values[next][power + 1] += rows_[next - 1][earlier] * values[earlier][power];
            }
        }
    }
    Mix wanted{};
    double term = 1;
    for (int own = 0; own <= stages_; term *= theta / ++own) {
        for (int power = 0; own + power <= stages_; ++power) {
            wanted[own + power] += term * values[stage][power] / (1 << power);
        }
    }
    Mix mix{};
    for (int degree = stages_; degree > 0; --degree) {
        mix[degree] = wanted[degree] / values[degree][degree];
        for (int power = 1; power < degree; ++power) {
            wanted[power] -= mix[degree] * values[degree][power];
        }
    }
    return mix;
}

} // namespace telar::amr
