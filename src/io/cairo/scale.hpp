#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace telar::io {

struct Range {
    double low = 0, high = 1;

    double width() const { return high - low; }
    double middle() const { return (low + high) / 2; }
    double fraction(double value) const { return (value - low) / width(); }
    Range resized(double size) const { return {middle() - size / 2, middle() + size / 2}; }
};

/// The range of the finite values; 0 to 0 if there are none.
Range range_of(std::span<const double> values);

/// `range`, or a range about it where it is too narrow to divide.
Range drawable(Range range);

struct Tick {
    double fraction;
    std::string label;
};

/// At most about `most` round values within the range, labelled in multiples of `unit`.
std::vector<Tick> ticks(Range range, double most, double unit = 1);

/// The same for a range of decimal logarithms, at least 1 wide.
std::vector<Tick> logarithmic_ticks(Range range, double most);

using Colour = std::array<double, 3>; ///< Red, green and blue, from 0 to 1.

inline constexpr Colour no_value_colour{0.6, 0.6, 0.6};

/// Diverging about zero if the values change sign, and otherwise sequential.
struct ColourScale {
    explicit ColourScale(std::span<const double> values);
    /// Sequential, whatever the signs. Values beyond the range get the colour of its end.
    explicit ColourScale(Range shown) : range(drawable(shown)), diverging(false) {}
    Colour operator()(double value) const;

    Range range;
    bool diverging;
};

} // namespace telar::io
