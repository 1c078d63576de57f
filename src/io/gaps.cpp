#include <telar/io/gaps.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

constexpr std::array<double, 20> usual{-99,    -99.9,  -99.99, -100,   -999,   -999.25, -999.9,
                                       999.9,  9999.9, -9999,  9999,   -99999, 99999,   -999999,
                                       999999, 32767,  -32767, -32768, 65535,  -9999999};

} // namespace

bool is_usual_mark(double value) {
    return std::ranges::count(usual, value) != 0;
}

template <class T>
void blank(std::span<T> values, double mark, bool floats) {
    if (std::isnan(mark)) {
        return;
    }
    constexpr double end = std::numeric_limits<float>::max();
    const bool narrow = (floats || sizeof(T) == sizeof(float)) && std::isfinite(mark);
    const auto own =
        static_cast<T>(narrow ? static_cast<float>(std::clamp(mark, -end, end)) : mark);
    // Marks near the end of the floats' range are often written with too few digits.
    const auto slack = static_cast<T>(std::abs(std::abs(own) / end - 1) < 0.01 ? 0.01 * end : 0);
    std::ranges::transform(values, values.begin(), [=](T value) {
        return value == own || std::abs(value - own) <= slack ? std::numeric_limits<T>::quiet_NaN()
                                                              : value;
    });
}

template <class T>
void Gaps::screen(std::span<T> values, bool floats) const {
    for (const double mark : declared) {
        blank(values, mark, floats);
    }
    // The range of the values that are no marks; a sample of them will do.
    const auto as_stored = [&](double mark) {
        return static_cast<T>(floats ? static_cast<float>(mark) : mark);
    };
    T low = 0;
    T high = 0;
    for (std::size_t at = 0; at < values.size(); at += 1 + values.size() / 2048) {
        if (std::ranges::find(usual, values[at], as_stored) == usual.end()) {
            low = std::min(low, values[at]);
            high = std::max(high, values[at]);
        }
    }
    int beyond = 0;
    for (const T value : values) {
        beyond |= static_cast<int>(value < 2 * low - 90) | static_cast<int>(value > 2 * high + 900);
    }
    for (std::size_t index = 0; index < usual.size() && beyond != 0; ++index) {
        const T mark = as_stored(usual[index]);
        // Where other values are about as far out, as at sea, it is one of them.
        if ((mark < 2 * low - 90 || mark > 2 * high + 900) &&
            std::ranges::find(values, mark) != values.end()) {
            noted_ |= 1U << index;
        }
    }
}

std::vector<double> Gaps::noted() const {
    std::vector<double> marks;
    for (std::size_t index = 0; index < usual.size(); ++index) {
        marks.insert(marks.end(), noted_ >> index & 1U, usual[index]);
    }
    return marks;
}

std::string Gaps::warning(const char* option) const {
    const std::vector<double> marks = noted();
    return marks.empty()
               ? ""
               : fmt::format("warning: {0} was taken as a value; if it marks a gap, give {1} {0}",
                             fmt::join(marks, ","), option);
}

template void blank(std::span<float>, double, bool);
template void blank(std::span<double>, double, bool);
template void Gaps::screen(std::span<float>, bool) const;
template void Gaps::screen(std::span<double>, bool) const;

} // namespace telar::io
