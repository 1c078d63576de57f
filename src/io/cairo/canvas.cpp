#include <telar/io/cairo/canvas.hpp>
#include <telar/runtime/error.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <ostream>

namespace telar::io {
namespace {

void check(cairo_status_t status) {
    if (status != CAIRO_STATUS_SUCCESS) {
        throw Error(std::string("cannot draw the picture: ") + cairo_status_to_string(status));
    }
}

cairo_t* make_context(int width, int height) {
    cairo_surface_t* surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    cairo_t* context = cairo_create(surface);
    cairo_surface_destroy(surface);
    return context;
}

void set_colour(cairo_t* context, Colour colour) {
    cairo_set_source_rgb(context, colour[0], colour[1], colour[2]);
}

} // namespace

Canvas::Canvas(int width, int height) : context_(make_context(width, height), cairo_destroy) {
    check(cairo_status(context_.get()));
    set_colour(context_.get(), paper);
    cairo_paint(context_.get());
    cairo_set_line_join(context_.get(), CAIRO_LINE_JOIN_ROUND);
    // The default may be made for one kind of screen, and leaves coloured fringes in print.
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(context_.get(), options);
    cairo_font_options_destroy(options);
}

double Canvas::text_width(const std::string& words, TextStyle style) {
    cairo_select_font_face(context_.get(), "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(context_.get(), style.size);
    cairo_text_extents_t extents{};
    cairo_text_extents(context_.get(), words.c_str(), &extents);
    return extents.x_advance;
}

void Canvas::text(const std::string& words, Position at, TextStyle style, double room) {
    cairo_t* context = context_.get();
    style.size *= room / std::max(room, text_width(words, style));
    const double width = text_width(words, style);
    cairo_save(context);
    cairo_translate(context, at[0], at[1]);
    cairo_rotate(context, style.upward ? -std::numbers::pi / 2 : 0);
    cairo_move_to(context, -style.anchor * width, 0.36 * style.size);
    set_colour(context, ink);
    cairo_show_text(context, words.c_str());
    cairo_new_path(context);
    cairo_restore(context);
}

void Canvas::line(std::span<const Position> points, Colour colour, double width) {
    for (const Position& point : points) {
        cairo_line_to(context_.get(), point[0], point[1]);
    }
    set_colour(context_.get(), colour);
    cairo_set_line_width(context_.get(), width);
    cairo_stroke(context_.get());
}

void Canvas::dot(Position at, double radius, Colour colour) {
    cairo_arc(context_.get(), at[0], at[1], radius, 0, 2 * std::numbers::pi);
    set_colour(context_.get(), colour);
    cairo_fill(context_.get());
}

void Canvas::outline(Rectangle area) {
    cairo_rectangle(context_.get(), area.left, area.top, area.width, area.height);
    line({});
}

void Canvas::fill(Rectangle area, const std::function<Colour(int column, int row)>& colour) {
    cairo_surface_t* surface = cairo_get_target(context_.get());
    cairo_surface_flush(surface);
    unsigned char* data = cairo_image_surface_get_data(surface);
    const std::size_t stride = cairo_image_surface_get_stride(surface);
    for (int row = 0; row < area.height; ++row) {
        for (int column = 0; column < area.width; ++column) {
            std::uint32_t pixel = 0;
            for (const double part : colour(column, row)) {
                pixel = pixel << 8 | static_cast<std::uint32_t>(std::lround(255 * part));
            }
            std::memcpy(data + (area.top + row) * stride + (area.left + column) * sizeof pixel,
                        &pixel, sizeof pixel);
        }
    }
    cairo_surface_mark_dirty(surface);
}

void Canvas::clipped(Rectangle area, const std::function<void()>& draw) {
    cairo_rectangle(context_.get(), area.left, area.top, area.width, area.height);
    cairo_clip(context_.get());
    draw();
    cairo_reset_clip(context_.get());
}

void Canvas::write_png(std::ostream& stream) {
    check(cairo_status(context_.get()));
    // The stream may throw, which it must not do through Cairo's frames.
    std::string bytes;
    const auto append = [](void* target, const unsigned char* data, unsigned size) {
        static_cast<std::string*>(target)->append(data, data + size);
        return CAIRO_STATUS_SUCCESS;
    };
    check(cairo_surface_write_to_png_stream(cairo_get_target(context_.get()), append, &bytes));
    stream << bytes;
}

} // namespace telar::io
