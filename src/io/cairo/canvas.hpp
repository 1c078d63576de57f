#pragma once

#include <telar/io/cairo/scale.hpp>

#include <cairo.h>

#include <array>
#include <functional>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>

namespace telar::io {

/// In pixels, with y downward.
struct Rectangle {
    int left = 0, top = 0, width = 0, height = 0;

    int right() const { return left + width; }
    int bottom() const { return top + height; }
    double x(double fraction) const { return left + fraction * width; }
    double y(double fraction) const { return bottom() - fraction * height; }
};

using Position = std::array<double, 2>;

inline constexpr Colour ink{0.1, 0.1, 0.1};
inline constexpr Colour paper{1, 1, 1};

struct TextStyle {
    double size = 20;
    double anchor = 0.5; ///< The part of the text's length that comes before its position.
    bool bold = false;
    bool upward = false;
};

class Canvas {
public:
    Canvas(int width, int height);

    /// Shrinks the text if it is longer than `room`. Its line is centred on `at`.
    void text(const std::string& words, Position at, TextStyle style, double room);
    double text_width(const std::string& words, TextStyle style);
    void line(std::span<const Position> points, Colour colour = ink, double width = 1.5);
    void dot(Position at, double radius, Colour colour);
    void outline(Rectangle area);
    void fill(Rectangle area, const std::function<Colour(int column, int row)>& colour);
    /// What `draw` puts outside the area does not show.
    void clipped(Rectangle area, const std::function<void()>& draw);
    void write_png(std::ostream& stream);

private:
    std::unique_ptr<cairo_t, void (*)(cairo_t*)> context_;
};

} // namespace telar::io
