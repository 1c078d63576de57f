#include <telar/tasks/gravity/sample.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace telar::gravity {

Sample::Sample(std::size_t rows)
    : rows_(std::min(rows, std::clamp<std::size_t>(rows / 2048 * 16, 16, 64))) {
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        rows_[index] = (2 * index + 1) * rows / (2 * rows_.size());
    }
}

double Sample::error(const std::vector<double>& sums, const std::vector<double>& reference,
                     FieldSet set, const std::vector<Field>& fields) const {
    const std::size_t width = set.size();
    std::vector<double> peak(width);
    for (std::size_t row = 0; row < sums.size(); row += width) {
        for (std::size_t slot = 0; slot < width; ++slot) {
            if (!std::isfinite(sums[row + slot])) {
                return std::numeric_limits<double>::infinity();
            }
            peak[slot] = std::max(peak[slot], std::abs(sums[row + slot]));
        }
    }
    double worst = 0;
    for (const Field field : fields) {
        const int slot = set.slot(field);
        double scale = std::max(peak[slot], std::numeric_limits<double>::min());
        for (int other = 0; other < field_count; ++other) {
            if (set.has(Field{other}) && info(Field{other}).order == info(field).order) {
                scale = std::max(scale, 1e-3 * peak[set.slot(Field{other})]);
            }
        }
        for (std::size_t index = 0; index < rows_.size(); ++index) {
            const double error =
                sums[rows_[index] * width + slot] - reference[index * width + slot];
            worst = std::max(worst, std::abs(error) / scale);
        }
    }
    return worst;
}

} // namespace telar::gravity
