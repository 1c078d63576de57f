#include <telar/io/cairo/projection.hpp>

#include <cmath>

namespace telar::io {
namespace {

/// So few bodies have no bulk. All are framed, unless `escape_ratio` times as far out as most.
constexpr std::size_t small_system = 20;
constexpr double escape_ratio = 8;

/// The share of a larger system that may lie beyond each face before the margin is added.
constexpr double tail = 0.05;
constexpr double bulk_margin = 1.8;
constexpr std::size_t sample_limit = 100000;

/// A body is spread over the smallest cell, of 1 to 32 pixels a side, that holds so many.
constexpr double neighbours = 10;
constexpr int levels = 6;

bool is_drawable(const Point& point) {
    return std::ranges::all_of(point, [](double value) { return std::abs(value) < 1e300; });
}

double distance(const Point& from, const Point& to) {
    return std::max(
        {std::abs(to[0] - from[0]), std::abs(to[1] - from[1]), std::abs(to[2] - from[2])});
}

struct Sample {
    Point position;
    double mass;
};

/// The range along an axis that holds all but the tails, both by number and by mass. No body
/// weighs more than a fraction of a tail, so that one heavy escaper does not count.
Range bulk_range(std::vector<Sample>& samples, int axis) {
    std::ranges::sort(samples, {}, [&](const Sample& each) { return each.position[axis]; });
    double mass = 0;
    for (const Sample& each : samples) {
        mass += each.mass;
    }
    const auto weight = [&](const Sample& each) { return std::min(each.mass, mass * tail / 5); };
    double total = 0;
    for (const Sample& each : samples) {
        total += weight(each);
    }
    const auto edge = [&](auto each) {
        const auto last =
            each + std::lround(std::floor(tail * static_cast<double>(samples.size())));
        // Where a few bodies have most of the mass, the cap leaves no bulk of mass to find.
        for (double sum = weight(*each); each != last && sum <= tail * std::max(total, mass / 2);) {
            sum += weight(*++each);
        }
        return each->position[axis];
    };
    return {edge(samples.begin()), edge(samples.rbegin())};
}

Box large_box(std::vector<Sample>& samples) {
    Box box;
    double side = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const Range bulk = bulk_range(samples, axis);
        box.low[axis] = box.high[axis] = bulk.middle();
        side = std::max(side, bulk_margin * bulk.width());
    }
    Box all;
    for (const Sample& each : samples) {
        all.include(each.position);
    }
    if (side == 0 || side > std::max({all.side(0), all.side(1), all.side(2)})) {
        return all;
    }
    box.low[0] -= side / 2;
    box.high[0] += side / 2;
    return box;
}

Box small_box(std::vector<Sample>& samples, const std::vector<Curve>& paths) {
    Point centre{};
    for (int axis = 0; axis < 3; ++axis) {
        std::ranges::sort(samples, {}, [&](const Sample& each) { return each.position[axis]; });
        centre[axis] = samples[samples.size() / 2].position[axis];
    }
    std::ranges::sort(samples, {},
                      [&](const Sample& each) { return distance(centre, each.position); });
    const double reach = escape_ratio * distance(centre, samples[3 * samples.size() / 4].position);
    const bool whole = reach == 0 || distance(centre, samples.back().position) <= reach;
    Box box;
    const auto include = [&](const Point& point) {
        if (is_drawable(point) && (whole || distance(centre, point) <= reach)) {
            box.include(point);
        }
    };
    for (const Sample& each : samples) {
        include(each.position);
    }
    for (const Curve& path : paths) {
        for (std::size_t at = 0; at < path.x.size(); ++at) {
            include({path.x[at], path.y[at], centre[2]});
        }
    }
    return box;
}

/// Square, with its edge values continued outward.
struct Grid {
    explicit Grid(int cells) : side(cells), values(static_cast<std::size_t>(cells) * cells) {}

    double& operator()(int column, int row) {
        return values[std::clamp(row, 0, side - 1) * side + std::clamp(column, 0, side - 1)];
    }

    int side;
    std::vector<double> values;
};

void each_cell(const Grid& grid, const auto& visit) {
    for (int row = 0; row < grid.side; ++row) {
        for (int column = 0; column < grid.side; ++column) {
            visit(column, row);
        }
    }
}

/// By a binomial filter of five cells along each axis.
void blur(Grid& grid) {
    for (const int down : {0, 1, 0, 1}) {
        Grid source = grid;
        each_cell(grid, [&](int column, int row) {
            grid(column, row) = source(column, row) / 2 +
                                source(column - 1 + down, row - down) / 4 +
                                source(column + 1 - down, row + down) / 4;
        });
    }
}

} // namespace

Frame frame_of(const Bodies& bodies, const std::vector<Curve>& paths) {
    std::vector<Sample> samples;
    const std::size_t stride = bodies.size() / sample_limit + 1;
    for (std::size_t start = 0; start < bodies.size(); start += stride) {
        // The offset varies, so that the period of a lattice cannot match the stride.
        const std::size_t body = std::min(start + start / stride % stride, bodies.size() - 1);
        if (is_drawable(bodies.positions[body])) {
            samples.push_back({bodies.positions[body], bodies.masses[body]});
        }
    }
    Box box{{}, {}};
    if (!samples.empty()) {
        box = samples.size() <= small_system ? small_box(samples, paths) : large_box(samples);
    }
    double side = 1.12 * std::max({box.side(0), box.side(1), box.side(2)});
    const double offset = distance({}, {box.centre(0), box.centre(1), box.centre(2)});
    side = side < 1e-290 ? std::max(2.0, offset / 5) : std::max(side, 1e-9 * offset);
    Frame frame;
    for (int axis = 0; axis < 3; ++axis) {
        frame[axis] = Range{box.low[axis], box.high[axis]}.resized(side);
    }
    return frame;
}

bool is_in_view(const Frame& frame, int up, const Point& point) {
    const auto within = [&](int axis) {
        return frame[axis].low <= point[axis] && point[axis] <= frame[axis].high;
    };
    return within(0) && within(up);
}

std::vector<double> project(const Frame& frame, int up, std::span<const Point> positions,
                            const std::function<double(std::size_t body)>& weight) {
    std::vector<Grid> counts;
    counts.reserve(levels);
    for (int level = 0; level < levels; ++level) {
        counts.emplace_back(view_side >> level);
    }
    std::vector<Grid> layers = counts;
    Grid sharp(view_side);
    for (std::size_t body = 0; body < positions.size(); ++body) {
        const Point& point = positions[body];
        if (const double share = weight(body); share > 0 && is_in_view(frame, up, point)) {
            const auto column = static_cast<int>(view_side * frame[0].fraction(point[0]));
            const auto row = static_cast<int>(view_side * (1 - frame[up].fraction(point[up])));
            sharp(column, row) += share;
            for (int level = 0; level < levels; ++level) {
                ++counts[level](column >> level, row >> level);
            }
        }
    }
    each_cell(sharp, [&](int column, int row) {
        int level = 0;
        while (level + 1 < levels && counts[level](column >> level, row >> level) < neighbours) {
            ++level;
        }
        layers[level](column >> level, row >> level) += sharp(column, row);
    });
    for (int level = levels - 1; level > 0; --level) {
        blur(layers[level]);
        each_cell(layers[level - 1], [&](int column, int row) {
            layers[level - 1](column, row) += layers[level](column / 2, row / 2) / 4;
        });
    }
    blur(layers.front());
    return std::move(layers.front().values);
}

} // namespace telar::io
