#include "receivers.hpp"

#include "columns.hpp"
#include "values.hpp"

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

Words shape_words(const std::string& item, const char* form) {
    return {"--receivers", item, form, ',', item.find(':') + 1};
}

void check_count(const Words& words, double count) {
    words.require(count <= receiver_limit,
                  fmt::format("more than the limit of {} points", receiver_limit));
}

/// The axis that the first word names, and then the other two in alphabetical order.
std::array<std::size_t, 3> axes(const Words& words) {
    const std::size_t axis = std::string_view("xyz").find(io::folded(words[0]));
    words.require(words[0].size() == 1 && axis < 3, "AXIS must be x, y or z");
    return {axis, axis == 0 ? 1U : 0U, axis == 2 ? 1U : 2U};
}

double fraction(std::size_t part, std::size_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

void add_plane(const Words& words, std::vector<Point>& points) {
    words.expect(8, 8);
    const auto [normal, u, v] = axes(words);
    const auto [level, u0, u1] = words.point(1);
    const double v0 = words.number(4);
    const double v1 = words.number(5);
    const std::size_t nu = words.count(6);
    const std::size_t nv = words.count(7);
    check_count(words, words.number(6) * words.number(7));
    words.require((nu == 1) == (u0 == u1) && (nv == 1) == (v0 == v1),
                  "an axis has one point if its ends are equal, and at least two if they differ");
    for (std::size_t j = 0; j < nv; ++j) {
        for (std::size_t i = 0; i < nu; ++i) {
            Point& point = points.emplace_back();
            point[normal] = level;
            point[u] = std::lerp(u0, u1, fraction(i, nu - 1));
            point[v] = std::lerp(v0, v1, fraction(j, nv - 1));
        }
    }
}

/// The words from `at` on are RADIUS,N[,X,Y,Z]; `unit` gives the direction of each point.
void add_round(const Words& words, std::size_t at, std::vector<Point>& points, const auto& unit) {
    const double radius = words.number(at);
    const std::size_t count = words.count(at + 1);
    const Point centre = words.size() > at + 2 ? words.point(at + 2) : Point{};
    words.require(radius > 0, "RADIUS must be above 0");
    check_count(words, words.number(at + 1));
    for (std::size_t index = 0; index < count; ++index) {
        const Point along = unit(index, count);
        points.push_back({centre[0] + radius * along[0], centre[1] + radius * along[1],
                          centre[2] + radius * along[2]});
    }
}

void add_ring(const Words& words, std::vector<Point>& points) {
    words.expect(3, 6);
    const auto axis = axes(words);
    add_round(words, 1, points, [&](std::size_t index, std::size_t count) {
        const Point flat = direction(90, fraction(360 * index, count));
        Point along{};
        along[axis[1]] = flat[0];
        along[axis[2]] = flat[1];
        return along;
    });
}

/// Fibonacci's spiral, which gives each point nearly the same area.
void add_sphere(const Words& words, std::vector<Point>& points) {
    words.expect(2, 5);
    add_round(words, 0, points, [](std::size_t index, std::size_t count) {
        const double z = 1 - fraction(2 * index + 1, count);
        const double angle = 2 * std::numbers::pi * static_cast<double>(index) / std::numbers::phi;
        const double across = std::sqrt(1 - z * z);
        return Point{across * std::cos(angle), across * std::sin(angle), z};
    });
}

void add_table(const std::filesystem::path& path, std::vector<Point>& points) {
    const io::Table table = read_rows(path, position_columns());
    const auto& at = table.columns;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        points.push_back(
            checked_position({at[0][row], at[1][row], at[2][row]}, path, table.lines[row]));
    }
}

} // namespace

std::vector<Point> read_receivers(const std::vector<std::string>& items) {
    std::vector<Point> points;
    for (const std::string& item : items) {
        if (item.starts_with("plane:")) {
            add_plane(shape_words(item, "plane:AXIS,LEVEL,U0,U1,V0,V1,NU,NV"), points);
        } else if (item.starts_with("ring:")) {
            add_ring(shape_words(item, "ring:AXIS,RADIUS,N[,X,Y,Z]"), points);
        } else if (item.starts_with("sphere:")) {
            add_sphere(shape_words(item, "sphere:RADIUS,N[,X,Y,Z]"), points);
        } else {
            add_table(item, points);
        }
    }
    const std::filesystem::path name = "--receivers";
    for (const Point& point : points) {
        checked_position(point, name, 0);
    }
    return points;
}

std::vector<Angles> read_directions(const std::string& text) {
    std::vector<Angles> all;
    if (!text.starts_with("grid:")) {
        const io::Table table = read_rows(text, angle_columns());
        for (std::size_t row = 0; row < table.rows(); ++row) {
            all.push_back({table.columns[0][row], table.columns[1][row]});
        }
        return all;
    }
    const Words words("--directions", text, "grid:STEP", ',', text.find(':') + 1);
    words.expect(1, 1);
    const double steps = std::round(180 / words.number(0));
    words.require(steps >= 1 && std::abs(steps * words.number(0) - 180) < 1e-6,
                  "STEP must divide 180 degrees");
    check_count(words, 2 * steps * (steps + 1));
    for (int i = 0; i <= steps; ++i) {
        for (int j = 0; j < 2 * steps; ++j) {
            all.push_back({180 * i / steps, 180 * j / steps});
        }
    }
    return all;
}

} // namespace telar::app
