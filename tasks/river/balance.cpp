#include <telar/runtime/error.hpp>
#include <telar/tasks/river/balance.hpp>

#include <numeric>

namespace telar::river {

Scores score(std::span<const double> simulated, std::span<const double> observed) {
    if (simulated.size() != observed.size()) {
        throw InputError("a score needs as many simulated values as observed ones");
    }
    const auto mean = [](std::span<const double> values) {
        return std::accumulate(values.begin(), values.end(), 0.0) /
               static_cast<double>(values.size());
    };
    const double own_mean = mean(simulated);
    const double true_mean = mean(observed);
    double own = 0;
    double truth = 0;
    double both = 0;
    double error = 0;
    for (std::size_t at = 0; at < observed.size(); ++at) {
        own += std::pow(simulated[at] - own_mean, 2);
        truth += std::pow(observed[at] - true_mean, 2);
        both += (simulated[at] - own_mean) * (observed[at] - true_mean);
        error += std::pow(simulated[at] - observed[at], 2);
    }
    if (std::ranges::adjacent_find(observed, std::not_equal_to()) == observed.end()) {
        return {NAN, NAN, NAN, NAN, own_mean / true_mean};
    }
    const double correlation = own > 0 ? both / std::sqrt(own * truth) : 0;
    const double variability = std::sqrt(own / truth);
    const double bias = own_mean / true_mean;
    return {1 - error / truth, 1 - std::hypot(correlation - 1, variability - 1, bias - 1),
            correlation, variability, bias};
}

double Series::operator()(double time) const {
    const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
    if (next == 0 || next == times.size()) {
        return next == 0 ? values.front() : values.back();
    }
    return std::lerp(values[next - 1], values[next],
                     (time - times[next - 1]) / (times[next] - times[next - 1]));
}

} // namespace telar::river
