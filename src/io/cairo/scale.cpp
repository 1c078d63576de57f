#include <telar/io/cairo/scale.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace telar::io {
namespace {

// Lightness runs one way in the first, and falls evenly from the middle in the second, so that
// both survive grey print and colour blindness.
using Palette = std::array<Colour, 7>;
constexpr Palette sequential{{{0.20, 0.05, 0.35},
                              {0.23, 0.23, 0.52},
                              {0.17, 0.41, 0.57},
                              {0.13, 0.57, 0.55},
                              {0.28, 0.72, 0.45},
                              {0.62, 0.83, 0.28},
                              {0.98, 0.90, 0.22}}};
constexpr Palette blue_to_red{{{0.05, 0.20, 0.45},
                               {0.20, 0.48, 0.72},
                               {0.60, 0.78, 0.88},
                               {0.96, 0.95, 0.93},
                               {0.96, 0.68, 0.54},
                               {0.78, 0.28, 0.24},
                               {0.44, 0.03, 0.12}}};

double magnitude(Range range) {
    return std::max(std::abs(range.low), std::abs(range.high));
}

std::string power_label(int digit, int exponent) {
    if (std::abs(exponent) <= 2) {
        return fmt::format("{:g}", digit * std::pow(10, exponent));
    }
    constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    std::string label = digit == 1 ? "10" : fmt::format("{}×10", digit);
    for (const char letter : std::to_string(exponent)) {
        label += letter == '-' ? "⁻" : raised[letter - '0'];
    }
    return label;
}

} // namespace

Range range_of(std::span<const double> values) {
    constexpr double far = std::numeric_limits<double>::infinity();
    Range range{far, -far};
    for (const double value : values) {
        if (std::isfinite(value)) {
            range = {std::min(range.low, value), std::max(range.high, value)};
        }
    }
    if (range.low > range.high) {
        return {0, 0};
    }
    constexpr double largest = 1e300; // Keeps the width finite.
    return {std::clamp(range.low, -largest, largest), std::clamp(range.high, -largest, largest)};
}

Range drawable(Range range) {
    if (magnitude(range) < 1e-290) {
        return {-1, 1};
    }
    return range.width() > 1e-9 * magnitude(range) ? range : range.resized(0.2 * magnitude(range));
}

std::vector<Tick> ticks(Range range, double most, double unit) {
    range = {range.low / unit, range.high / unit};
    const double rough = range.width() / std::max(most, 2.5);
    double decade = std::floor(std::log10(rough));
    double step = std::pow(10, decade);
    if (rough > 5 * step) {
        step *= 10;
        ++decade;
    } else if (rough > step) {
        step *= rough > 2 * step ? 5 : 2;
    }
    const double top_decade = std::floor(std::log10(magnitude(range)));
    const bool fixed = -4 < top_decade && top_decade < 7;
    const int digits = static_cast<int>(std::max(0.0, fixed ? -decade : top_decade - decade));
    const double first = std::ceil(range.low / step - 1e-9);
    std::vector<Tick> result;
    for (int index = 0; index <= most + 2 && first + index <= range.high / step + 1e-9; ++index) {
        const double value = (first + index) * step;
        std::string label = fixed ? fmt::format("{:.{}f}", std::abs(value), digits)
                                  : fmt::format("{:.{}e}", std::abs(value), digits);
        result.push_back(
            {range.fraction(value), value == 0 ? "0" : (value < 0 ? "−" : "") + label});
    }
    return result;
}

std::vector<Tick> logarithmic_ticks(Range range, double most) {
    const int step = static_cast<int>(std::ceil(range.width() / most));
    const bool subdivided = range.width() < std::min(2.5, most / 2.5);
    std::vector<Tick> result;
    for (int exponent = static_cast<int>(std::floor(range.low)); exponent <= range.high;
         ++exponent) {
        for (const int digit : {1, 2, 5}) {
            const double fraction = range.fraction(exponent + std::log10(digit));
            if (0 <= fraction && fraction <= 1 && exponent % step == 0 &&
                (digit == 1 || subdivided)) {
                result.push_back({fraction, power_label(digit, exponent)});
            }
        }
    }
    return result;
}

ColourScale::ColourScale(std::span<const double> values)
    : range(range_of(values)),
      // Rounding about zero is no change of sign.
      diverging(std::min(-range.low, range.high) > 1e-9 * magnitude(range)) {
    range = drawable(diverging ? Range{-magnitude(range), magnitude(range)} : range);
}

Colour ColourScale::operator()(double value) const {
    const double fraction = range.fraction(value);
    if (!std::isfinite(fraction)) {
        return no_value_colour;
    }
    const Palette& palette = diverging ? blue_to_red : sequential;
    const double place = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(palette.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), palette.size() - 2);
    Colour colour{};
    for (std::size_t part = 0; part < colour.size(); ++part) {
        colour[part] = std::lerp(palette[below][part], palette[below + 1][part],
                                 place - static_cast<double>(below));
    }
    return colour;
}

} // namespace telar::io
