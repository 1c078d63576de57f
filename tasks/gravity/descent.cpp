#include <telar/tasks/gravity/descent.hpp>

#include <cmath>
#include <numeric>

namespace telar::gravity {
namespace {

double squares(const std::vector<double>& values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

} // namespace

template <class Term>
double Descent::sum(Term term) const {
    constexpr std::size_t grain = 1 << 15;
    std::vector<double> parts(divide_up(model_.size(), grain));
    crew_.share(model_.size(), grain, [&](Range cells) {
        double own = 0;
        for (std::size_t cell = cells.begin; cell < cells.end; ++cell) {
            own += term(cell);
        }
        parts[cells.begin / grain] = own;
    });
    return std::accumulate(parts.begin(), parts.end(), 0.0);
}

Descent::Descent(const Crew& crew, const Problem& problem)
    : crew_(crew), problem_(problem), model_(problem.reference.size()), pull_(model_),
      push_(model_), gradient_(model_), direction_(model_), step_(model_), step_push_(model_),
      residual_(problem.data.size()), step_residual_(residual_) {
    std::ranges::transform(problem.reference, model_.begin(), [&](double value) {
        return std::clamp(value, problem.lower, problem.upper);
    });
    problem.sensitivity.multiply(model_, residual_);
    for (std::size_t datum = 0; datum < residual_.size(); ++datum) {
        const double weight = problem.weights[datum];
        residual_[datum] = weight > 0 ? weight * (residual_[datum] - problem.data[datum]) : 0;
    }
    update_pull();
    refresh();
}

void Descent::update_pull() {
    std::ranges::transform(residual_, problem_.weights, step_residual_.begin(), std::multiplies{});
    problem_.sensitivity.transposed(step_residual_, pull_);
}

void Descent::refresh() {
    std::ranges::transform(model_, problem_.reference, step_.begin(), std::minus{});
    problem_.roughness.multiply(step_, push_);
}

double Descent::misfit() const {
    return squares(residual_);
}

double Descent::model_norm() const {
    return sum(
        [&](std::size_t cell) { return push_[cell] * (model_[cell] - problem_.reference[cell]); });
}

double Descent::natural_beta() {
    aim(0, true);
    probe(0);
    const double norm = sum([&](std::size_t cell) { return step_[cell] * step_push_[cell]; });
    return norm > 0 ? squares(step_residual_) / norm : 1;
}

void Descent::aim(double beta, bool fresh) {
    const auto is_held = [&](std::size_t cell, double change) {
        return change < 0 ? model_[cell] <= problem_.lower : model_[cell] >= problem_.upper;
    };
    // Polak and Ribière's rule, under the roughness's diagonal. `step_` holds the steepest descent.
    const double overlap = sum([&](std::size_t cell) {
        const double gradient = pull_[cell] + beta * push_[cell];
        step_[cell] = is_held(cell, -gradient) ? 0 : -gradient / problem_.roughness.diagonal(cell);
        return -step_[cell] * std::exchange(gradient_[cell], gradient);
    });
    const double norm = sum([&](std::size_t cell) { return -step_[cell] * gradient_[cell]; });
    const double kept = fresh || norm == 0 ? 0 : std::max(0.0, (norm - overlap) / gradient_norm_);
    gradient_norm_ = norm;
    crew_.each(model_.size(), [&](std::size_t cell) {
        const double change = step_[cell] + kept * direction_[cell];
        step_[cell] = direction_[cell] = step_[cell] == 0 || is_held(cell, change) ? 0 : change;
    });
}

double Descent::probe(double beta) {
    problem_.sensitivity.multiply(step_, step_residual_);
    std::ranges::transform(step_residual_, problem_.weights, step_residual_.begin(),
                           std::multiplies{});
    problem_.roughness.multiply(step_, step_push_);
    const double curvature = squares(step_residual_) + beta * sum([&](std::size_t cell) {
                                                           return step_[cell] * step_push_[cell];
                                                       });
    const double slope = sum([&](std::size_t cell) { return step_[cell] * gradient_[cell]; });
    return curvature > 0 ? std::max(0.0, -slope / curvature) : 0;
}

double Descent::blend(const Fit& better, const Fit& worse, double wanted) {
    std::ranges::transform(worse.residual, better.residual, step_residual_.begin(), std::minus{});
    const double a = squares(step_residual_);
    const double b = std::inner_product(better.residual.begin(), better.residual.end(),
                                        step_residual_.begin(), 0.0);
    const double share =
        std::min(1.0, (std::sqrt(b * b + a * (wanted - squares(better.residual))) - b) / a);
    const auto between = [&](double from, double to) { return std::lerp(from, to, share); };
    std::ranges::transform(better.model, worse.model, model_.begin(), between);
    std::ranges::transform(better.residual, worse.residual, residual_.begin(), between);
    update_pull();
    refresh();
    return share;
}

int Descent::minimise(double beta, Effort effort, double too_good) {
    std::vector<double> objectives{misfit() + beta * model_norm()};
    for (bool fresh = true; static_cast<int>(objectives.size()) <= effort.most;) {
        aim(beta, fresh);
        double length = probe(beta);
        const auto reached = [&](std::size_t cell) { return model_[cell] + length * step_[cell]; };
        const auto bounded = [&](std::size_t cell) {
            return std::clamp(reached(cell), problem_.lower, problem_.upper);
        };
        if (sum([&](std::size_t cell) { return std::abs(reached(cell) - bounded(cell)); }) > 0) {
            crew_.each(model_.size(),
                       [&](std::size_t cell) { step_[cell] = bounded(cell) - model_[cell]; });
            length = std::min(1.0, probe(beta));
        }
        if (length == 0 && fresh) {
            break;
        }
        fresh = length == 0;
        crew_.each(model_.size(), [&](std::size_t cell) {
            model_[cell] = bounded(cell);
            push_[cell] += length * step_push_[cell];
        });
        for (std::size_t datum = 0; datum < residual_.size(); ++datum) {
            residual_[datum] += length * step_residual_[datum];
        }
        update_pull();
        objectives.push_back(misfit() + beta * model_norm());
        const std::size_t window = std::max(effort.steps, objectives.size() / 3);
        const bool stalled =
            objectives.size() > window &&
            objectives[objectives.size() - 1 - window] < (1 + effort.share) * objectives.back();
        if (stalled || objectives.back() < too_good) {
            break;
        }
    }
    return static_cast<int>(objectives.size()) - 1;
}

} // namespace telar::gravity
