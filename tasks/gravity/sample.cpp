#include <telar/tasks/gravity/sample.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

namespace telar::gravity {

Sample::Sample(const std::vector<double>& sums, FieldSet set) : sums_(sums), set_(set) {
    const std::size_t width = set.width();
    const std::size_t count = sums.size() / width;
    const std::size_t half = std::min(count, std::clamp<std::size_t>(count / 2048 * 8, 8, 32));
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
