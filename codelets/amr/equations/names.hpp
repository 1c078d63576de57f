#pragma once

#include <array>

namespace telar::amr {

/// So many of each list, in order.
template <int... Counts>
constexpr auto first_names(const auto&... lists) {
    std::array<const char*, (Counts + ...)> names{};
    int next = 0;
    const auto take = [&](int count, const auto& list) {
        for (int index = 0; index < count; ++index) {
            names[next++] = list[index];
        }
    };
    (take(Counts, lists), ...);
    return names;
}

inline constexpr std::array velocity_names{"u", "v", "w"};
inline constexpr std::array scalar_names{"q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8"};

} // namespace telar::amr
