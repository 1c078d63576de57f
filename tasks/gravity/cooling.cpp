#include <telar/tasks/gravity/cooling.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::gravity {
namespace {

// Far from the target a rough minimum is enough. Where β no longer matters, only patience tells a
// hard problem from one with no answer.
constexpr Descent::Effort rough{0.1, 5, 50};
constexpr Descent::Effort close{0.003, 5, 150};
constexpr Descent::Effort patient{0.01, 100, 1000};

constexpr double window = 0.015; ///< About the aim, which is that far below the target.
constexpr int most_tries = 10;   ///< After the target has been passed.

/// Keeps β well inside the bracket that ends at `highest`, if there is one.
double within(double beta, double highest, double gap) {
    return std::isfinite(gap)
               ? std::clamp(beta, highest / std::pow(gap, 0.85), highest / std::pow(gap, 0.15))
               : beta;
}

} // namespace

Cooling::Cooling(Descent& descent, double data, InversionResult& result)
    : descent_(descent), data_(data), result_(result), aim_((1 - window) * result.options.misfit),
      start_(descent.fit()) {}

double Cooling::run(double beta) {
    const std::size_t first_step = result_.steps.size();
    Side above{{beta, Box::far, 0, 0}, false, start_};
    std::optional<Side> below;
    for (int tries = 0;; tries += below ? 1 : 0) {
        const InversionStep before =
            result_.steps.size() > first_step ? result_.steps.back() : above.step;
        const bool closely = below || before.misfit < 1.5 * aim_;
        solve(beta, closely ? close : rough);
        note_failure(before, below.has_value());
        const Side side{result_.steps.back(), closely, descent_.fit()};
        if (closely && !is_too_low(side.step) && std::abs(side.step.misfit / aim_ - 1) <= window) {
            return beta;
        }
        if (side.step.misfit > aim_) {
            above = side;
        } else {
            below = side;
        }
        const double gap = below ? gap_between(above, *below) : Box::far;
        if (below && (gap < 1.5 || tries >= most_tries || !result_.failure.empty())) {
            return blend(above, *below);
        }
        if (!result_.failure.empty()) {
            return beta;
        }
        beta = within(beta * factor(first_step), above.step.beta, gap);
    }
}

void Cooling::note_failure(const InversionStep& before, bool passed) {
    const InversionStep step = result_.steps.back();
    const bool spent = !passed && before.model_norm > 0 &&
                       before.beta * before.model_norm < 1e-3 * before.misfit * data_;
    if (spent && step.misfit > 0.9 * before.misfit &&
        solve(step.beta, patient).misfit > std::max(aim_, 0.99 * step.misfit)) {
        result_.failure = "no model within the bounds was found that fits the data to their errors";
    }
    if (iterations_ >= result_.options.most_iterations) {
        result_.failure =
            fmt::format("the limit of {} iterations was reached", result_.options.most_iterations);
    }
}

InversionStep Cooling::solve(double beta, Descent::Effort effort) {
    const InversionOptions& options = result_.options;
    effort.most = std::min(effort.most, options.most_iterations - iterations_);
    const int iterations = descent_.minimise(beta, effort, aim_ * data_);
    iterations_ += std::max(iterations, 1);
    const InversionStep step{beta, descent_.misfit() / data_, descent_.model_norm(), iterations};
    result_.steps.push_back(step);
    if (options.on_step) {
        options.on_step(step);
    }
    return step;
}

double Cooling::gap_between(const Side& above, const Side& below) {
    return above.close && below.close ? above.step.beta / below.step.beta : Box::far;
}

bool Cooling::is_too_low(const InversionStep& step) const {
    return step.misfit + step.beta * step.model_norm / data_ < aim_;
}

double Cooling::factor(std::size_t first_step) const {
    // The misfit goes as a power of β.
    const InversionStep& step = result_.steps.back();
    const InversionStep& last = result_.steps[std::max(first_step + 2, result_.steps.size()) - 2];
    if (is_too_low(step)) {
        return 4;
    }
    double power = 0.5;
    if (std::abs(std::log(step.beta / last.beta)) > 0.01) {
        power = std::clamp(std::log(step.misfit / last.misfit) / std::log(step.beta / last.beta),
                           0.05, 1.0);
    }
    const bool matters = step.beta * step.model_norm > 1e-5 * step.misfit * data_;
    return std::clamp(std::pow(aim_ / step.misfit, 1 / power), matters ? 0.1 : 1.0, 10.0);
}

double Cooling::blend(const Side& above, const Side& below) {
    const double share = descent_.blend(below.fit, above.fit, aim_ * data_);
    const double beta =
        above.close ? std::lerp(below.step.beta, above.step.beta, share) : below.step.beta;
    result_.steps.push_back({beta, descent_.misfit() / data_, descent_.model_norm(), 0});
    return beta;
}

} // namespace telar::gravity
