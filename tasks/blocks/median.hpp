#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace telar {

/// NaN if there are none.
inline double median(std::vector<double> values) {
    if (values.empty()) {
        return NAN;
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle
                                  : *middle / 2 + *std::max_element(values.begin(), middle) / 2;
}

} // namespace telar
