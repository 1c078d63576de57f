#include <telar/tasks/matrix/plan.hpp>

#include <algorithm>

namespace telar::matrix {

Blend operator+(Blend a, const Blend& b) {
    for (const auto& [value, weight] : b.terms) {
        a.terms[value] += weight;
        if (a.terms[value] == 0.0) {
            a.terms.erase(value);
        }
    }
    return a;
}

Blend operator-(const Blend& a, const Blend& b) {
    return a + -1 * b;
}

Blend operator*(Scalar factor, const Blend& blend) {
    Blend scaled;
    for (const auto& [value, weight] : blend.terms) {
        if (factor * weight != 0.0) {
            scaled.terms[value] = factor * weight;
        }
    }
    return scaled;
}

Blend Plan::append(Step step) {
    steps_.push_back(std::move(step));
    return {{{inputs_ + steps_.size(), 1}}};
}

Blend Plan::multiply(const Blend& left, const Blend& right, const Blend& added) {
    for (const auto& [scalar, other] : {std::tie(left, right), std::tie(right, left)}) {
        if (scalar.is_scalar()) {
            return scalar.terms.empty() ? added : scalar.terms.at(0) * other + added;
        }
    }
    return append({left, right, added});
}

Blend Plan::settle(const Blend& blend) {
    return blend.terms.size() > 1 ? append({{}, {}, blend}) : blend;
}

std::size_t Plan::products() const {
    return std::ranges::count_if(steps_, [](const Step& step) { return !step.left.terms.empty(); });
}

std::vector<std::size_t> Plan::last_uses() const {
    std::vector<std::size_t> last(1 + inputs_ + steps_.size());
    const auto use = [&](const Blend& blend, std::size_t step) {
        for (const auto& term : blend.terms) {
            last[term.first] = step;
        }
    };
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        last[1 + inputs_ + step] = step;
        for (const Blend* blend : {&steps_[step].left, &steps_[step].right, &steps_[step].added}) {
            use(*blend, step);
        }
    }
    for (const Blend& result : results) {
        use(result, steps_.size());
    }
    return last;
}

std::size_t Plan::most_alive() const {
    const std::vector<std::size_t> last = last_uses();
    std::vector<std::size_t> ending(steps_.size() + 1);
    for (std::size_t value = 1 + inputs_; value < last.size(); ++value) {
        ++ending[last[value]];
    }
    std::size_t alive = inputs_;
    std::size_t most = 0;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        const auto made = [](const Blend& factor) { return factor.terms.size() > 1 ? 1 : 0; };
        most = std::max(most, ++alive + made(steps_[step].left) + made(steps_[step].right));
        alive -= ending[step];
    }
    return std::max(most, alive + results.size());
}

double Plan::magnitude(const Blend& blend, double x) const {
    std::vector<double> values(1 + inputs_, x);
    values[0] = 1;
    const auto size = [&](const Blend& sum) {
        double total = 0;
        for (const auto& [value, weight] : sum.terms) {
            total += std::abs(weight) * values[value];
        }
        return total;
    };
    for (const Step& step : steps_) {
        values.push_back(size(step.left) * size(step.right) + size(step.added));
    }
    return size(blend);
}

Blend Powers::operator()(std::size_t exponent) {
    // With X on the left, a card that holds X steps its own columns without the others'.
    while (known_.size() < exponent) {
        known_.push_back(plan.multiply(known_.front(), known_.back()));
    }
    return exponent == 0 ? identity : known_[exponent - 1];
}

Blend Powers::sum(std::span<const Scalar> coefficients) {
    Blend total;
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
        if (coefficients[k] != 0.0) {
            total = total + coefficients[k] * (*this)(k);
        }
    }
    return total;
}

} // namespace telar::matrix
