#include <telar/runtime/error.hpp>
#include <telar/runtime/view.hpp>
#include <telar/tasks/river/sections.hpp>

#include <fmt/core.h>

#include <optional>

namespace telar::river {
namespace {

constexpr std::size_t point_limit = 5000;

void require(double value, const char* name, double least, double most) {
    if (std::clamp(value, least, most) != value) {
        throw InputError(fmt::format("{} is {}; it must be from {} to {}", name,
                                     std::isnan(value) ? "missing" : fmt::format("{}", value),
                                     least, most));
    }
}

/// Adds a straight piece of ground to the layer whose floor is at this height.
void add_ground(Layer& layer, double floor, double run, double low, double high) {
    if (low > floor) {
        return;
    }
    const double wet = high > floor ? (floor - low) / (high - low) : 1;
    const double length = std::hypot(run, high - low);
    layer.top += wet * run;
    layer.area += wet * run * (floor - 0.5 * (low + std::min(high, floor)));
    layer.perimeter += wet * length;
    if (high > floor) {
        layer.widening += run / (high - low);
        layer.lengthening += length / (high - low);
    }
}

/// Of the ground from a part's first point to its last, which is `part.end`.
std::vector<Layer> layers_of(std::span<const SurveyPoint> points, Range part, double bed) {
    std::vector<double> floors;
    for (std::size_t at = part.begin; at <= part.end; ++at) {
        floors.push_back(points[at].height);
    }
    std::ranges::sort(floors);
    floors.erase(std::ranges::unique(floors).begin(), floors.end());
    std::vector<Layer> layers;
    for (const double floor : floors) {
        Layer layer{floor - bed,
                    0,
                    0,
                    0,
                    0,
                    0,
                    points[part.begin].manning,
                    floors.size() - layers.size() - 1};
        for (std::size_t at = part.begin; at < part.end; ++at) {
            const auto [low, high] = std::minmax(points[at].height, points[at + 1].height);
            add_ground(layer, floor, std::abs(points[at + 1].offset - points[at].offset), low,
                       high);
        }
        for (const std::size_t end : {part.begin, part.end}) {
            if ((end == 0 || end + 1 == points.size()) && points[end].height <= floor) {
                layer.perimeter += floor - points[end].height;
                layer.lengthening += 1;
            }
        }
        layers.push_back(layer);
    }
    return layers;
}

/// Where the water of a part's deepest channel ends at a height, on the side that has more ground
/// beyond it up to another.
std::optional<std::size_t> shore(std::span<const SurveyPoint> points, Range part, double height,
                                 double flood) {
    const auto inner = points.subspan(part.begin, part.size() + 1);
    std::size_t left =
        part.begin + (std::ranges::min_element(inner, {}, &SurveyPoint::height) - inner.begin());
    std::size_t right = left;
    while (left > part.begin && points[left].height < height) {
        --left;
    }
    while (right < part.end && points[right].height < height) {
        ++right;
    }
    const auto flooded = [&](std::size_t begin, std::size_t end) {
        double width = 0;
        for (std::size_t at = begin; at < end; ++at) {
            const bool wet = std::min(points[at].height, points[at + 1].height) <= flood;
            width += wet ? std::abs(points[at + 1].offset - points[at].offset) : 0;
        }
        return width;
    };
    const std::size_t bank = flooded(part.begin, left) > flooded(right, part.end) ? left : right;
    return bank > part.begin && bank < part.end ? std::optional(bank) : std::nullopt;
}

/// The point at which a shelf begins, if one makes the part's conveyance fall by some hundredths of
/// the whole section's.
std::optional<std::size_t> find_bank(std::span<const SurveyPoint> points, Range part,
                                     std::span<const Layer> layers, std::span<const Layer> whole,
                                     double bed) {
    double most = 0;
    double at_most = 0;
    for (std::size_t index = 0; index < layers.size(); ++index) {
        const double floor = layers[index].depth;
        const double ceiling = index + 1 < layers.size() ? layers[index + 1].depth : floor + 1;
        for (const double way : {0.0, 1e-6, 0.01, 0.1, 0.3}) {
            const double depth = std::lerp(floor, ceiling, way);
            const double conveyance = wetted(layers, depth).conveyance;
            at_most = conveyance > most ? floor : at_most;
            most = std::max(most, conveyance);
            if (most - conveyance > 0.03 * wetted(whole, at_most).conveyance && most > 0) {
                return shore(points, part, bed + at_most - 1e-9, bed + depth);
            }
        }
    }
    return {};
}

void check(std::span<const SurveyPoint> points) {
    if (points.size() < 2 || points.size() > point_limit) {
        throw InputError(fmt::format("a survey has from 2 to {} points", point_limit));
    }
    for (std::size_t at = 0; at < points.size(); ++at) {
        require(points[at].offset, "an offset", -1e8, 1e8);
        require(points[at].height, "a height", -1e5, 1e5);
        if (at + 1 < points.size()) {
            require(points[at].manning, "Manning's n", 1e-4, 10);
        }
    }
    if (!std::ranges::is_sorted(points, {}, &SurveyPoint::offset) &&
        !std::ranges::is_sorted(points, std::greater(), &SurveyPoint::offset)) {
        throw InputError("its offsets turn back; list the points from one side to the other");
    }
}

} // namespace

Shape trapezoid(double bed, double width, double side, double manning) {
    require(bed, "the bed's height", -1e5, 1e5);
    require(side, "the side slope", 0, 1e4);
    require(width, "the width", side > 0 ? 0 : 1e-3, 1e6);
    require(manning, "Manning's n", 1e-4, 10);
    return {bed, HUGE_VAL, {{0, 0, width, width, 2 * side, 2 * std::hypot(1, side), manning}}};
}

Shape surveyed(std::span<const SurveyPoint> points) {
    check(points);
    Shape shape{std::ranges::min(points, {}, &SurveyPoint::height).height,
                std::min(points.front().height, points.back().height)};
    std::vector<Range> parts{{0, points.size() - 1}};
    const std::vector<Layer> whole = layers_of(points, parts[0], shape.bed);
    const auto split = [&](std::size_t at) {
        const std::size_t end = std::exchange(parts.back().end, at);
        parts.push_back({at, end});
    };
    for (std::size_t at = 1; at + 1 < points.size(); ++at) {
        if (points[at].bank || points[at].manning != points[at - 1].manning) {
            split(at);
        }
    }
    while (!parts.empty()) {
        std::vector<Layer> layers = layers_of(points, parts.back(), shape.bed);
        if (const auto bank = find_bank(points, parts.back(), layers, whole, shape.bed)) {
            split(*bank);
        } else {
            for (Layer& layer : layers) {
                layer.least = wetted(layers, layer.depth).conveyance;
            }
            shape.layers.insert(shape.layers.end(), layers.begin(), layers.end());
            parts.pop_back();
        }
    }
    if (wetted(shape.layers, 1e-6).area == 0) {
        throw InputError("it has no width at its lowest point");
    }
    return shape;
}

} // namespace telar::river
