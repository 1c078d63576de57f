#include <telar/runtime/error.hpp>
#include <telar/tasks/gravity/sample.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

namespace telar::gravity {

void check_accuracy(double tolerance, double newton, const tuning::Settings& knobs) {
    if (std::isnan(tolerance) || tolerance < tightest_tolerance || tolerance > 0.1) {
        throw InputError(fmt::format("the tolerance must lie between {} and 0.1, not {}",
                                     tightest_tolerance, tolerance));
    }
    if (std::isnan(newton) || newton < 1e-100 || newton > 1e100) {
        throw InputError(fmt::format("G must lie between 1e-100 and 1e100, not {}", newton));
    }
    const auto precision = knobs.find("precision");
    if (precision != knobs.end() && precision->second == "single") {
        throw InputError("single precision loses the near field of a prism; use mixed or double");
    }
    if (precision != knobs.end() && precision->second == "mixed" &&
        tolerance < tightest_mixed_tolerance) {
        throw InputError(fmt::format(
            "mixed precision cannot meet a tolerance of {}: ask for {} or more, or use double",
            tolerance, tightest_mixed_tolerance));
    }
}

Sample::Sample(const std::vector<double>& sums, FieldSet set, double affordable)
    : sums_(sums), set_(set) {
    const std::size_t width = set.width();
    const std::size_t count = sums.size() / width;
    const std::size_t wanted = std::clamp<std::size_t>(count / 2048 * 8, 8, 32);
    const auto half = std::min(
        {count, wanted, 4 * static_cast<std::size_t>(std::clamp(affordable / 8, 1.0, 8.0))});
    const auto exposure = [&](std::size_t row) {
        return std::fmax(sums[row * width + width - 1], 0);
    };
    std::vector<std::size_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    rows_.resize(half);
    std::ranges::partial_sort_copy(all, rows_, std::greater{}, exposure, exposure);
    exposure_ = count > 0 ? exposure(rows_[0]) : 0;
    for (std::size_t part = 0; part < half; ++part) {
        const std::size_t first = part * count / half;
        rows_.push_back(std::ranges::max(std::span(&all[first], (part + 1) * count / half - first),
                                         {}, exposure));
    }
    std::ranges::sort(rows_);
}

std::vector<Point> Sample::of(const std::vector<Point>& stations) const {
    std::vector<Point> points(rows_.size());
    std::ranges::transform(rows_, points.begin(), [&](std::size_t row) { return stations[row]; });
    return points;
}

double Sample::error(const std::vector<double>& reference, const std::vector<Field>& fields) const {
    const std::size_t width = set_.width();
    std::vector<double> peak(width);
    for (std::size_t row = 0; row < sums_.size(); row += width) {
        for (std::size_t slot = 0; slot + 1 < width; ++slot) {
            if (!std::isfinite(sums_[row + slot])) {
                return std::numeric_limits<double>::infinity();
            }
            peak[slot] = std::max(peak[slot], std::abs(sums_[row + slot]));
        }
    }
    // Alone, a g_z that symmetry cancels has no vector to be judged by; it is zero to rounding.
    if (set_.size() == 1 && peak[0] * peak[0] <= 1e-28 * exposure_ && std::isfinite(exposure_)) {
        return 0;
    }
    double worst = 0;
    for (const Field field : fields) {
        const int slot = set_.slot(field);
        double scale = std::max(peak[slot], std::numeric_limits<double>::min());
        for (int other = 0; other < field_count; ++other) {
            if (set_.has(Field{other}) && info(Field{other}).order == info(field).order) {
                scale = std::max(scale, 1e-3 * peak[set_.slot(Field{other})]);
            }
        }
        for (std::size_t index = 0; index < rows_.size(); ++index) {
            const double error =
                sums_[rows_[index] * width + slot] - reference[index * width + slot];
            worst = std::max(worst, std::abs(error) / scale);
        }
    }
    return worst;
}

} // namespace telar::gravity
