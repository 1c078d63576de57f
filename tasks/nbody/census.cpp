#include <telar/runtime/error.hpp>
#include <telar/tasks/blocks/median.hpp>
#include <telar/tasks/nbody/census.hpp>

#include <fmt/format.h>

#include <mutex>
#include <numeric>

namespace telar::nbody {
namespace {

/// Squares and cubes of lengths, and products of masses, stay finite below this.
constexpr double largest = 1e60;

struct Totals {
    Box box;
    double mass = 0;
    double lightest = largest, heaviest = 0;
    std::size_t massless = 0;
};

bool sound(const Point& point) {
    return std::ranges::all_of(point, [](double part) { return std::abs(part) <= largest; });
}

void check_body(const Bodies& bodies, std::size_t index) {
    const auto refuse = [&](const std::string& what) {
        throw InputError(fmt::format("body {} (index {}) has {}", bodies.id(index), index, what));
    };
    if (const double mass = bodies.masses[index]; std::isnan(mass) || mass < 0 || mass > largest) {
        refuse(fmt::format("the mass {}, which must be from 0 to 1e60", bodies.masses[index]));
    }
    if (!sound(bodies.positions[index]) ||
        (!bodies.velocities.empty() && !sound(bodies.velocities[index]))) {
        refuse("a position or a velocity that is not a number, or is beyond 1e60");
    }
}

Totals survey(const Bodies& bodies, const Crew& crew) {
    const std::size_t count = bodies.size();
    const auto fits = [&](std::size_t size) { return size == 0 || size == count; };
    if (bodies.positions.size() != count || !fits(bodies.velocities.size()) ||
        !fits(bodies.ids.size()) || !fits(bodies.types.size())) {
        throw InputError("the bodies' arrays differ in length");
    }
    constexpr std::size_t grain = 1 << 16;
    std::vector<Totals> parts(divide_up(count, grain));
    crew.share(count, grain, [&](Range range) {
        Totals part;
        for (std::size_t index = range.begin; index < range.end; ++index) {
            check_body(bodies, index);
            const double mass = bodies.masses[index];
            part.box.include(bodies.positions[index]);
            part.mass += mass;
            part.lightest = mass > 0 ? std::min(part.lightest, mass) : part.lightest;
            part.heaviest = std::max(part.heaviest, mass);
            part.massless += mass > 0 ? 0 : 1;
        }
        parts[range.begin / grain] = part;
    });
    return std::accumulate(parts.begin(), parts.end(), Totals{}, [](Totals a, const Totals& b) {
        a.box.include(b.box.low);
        a.box.include(b.box.high);
        return Totals{a.box, a.mass + b.mass, std::min(a.lightest, b.lightest),
                      std::max(a.heaviest, b.heaviest), a.massless + b.massless};
    });
}

} // namespace

void require(bool right, const char* what, double value, const char* must) {
    if (!right) {
        throw InputError(fmt::format("{} is {}, and must be {}", what, value, must));
    }
}

Law softened(const Gravity& gravity, double scale) {
    const double softening = scale * gravity.softening;
    return {.scale = scale,
            .constant = gravity.constant,
            .plummer = gravity.spline ? 0 : softening * softening,
            .support = gravity.spline ? 2.8 * softening : 0};
}

Census::Census(const Bodies& bodies, std::span<const Point> targets, const Gravity& gravity,
               const Crew& crew)
    : bodies_(bodies), targets_(targets) {
    require(gravity.constant >= 1 / largest && gravity.constant <= largest, "G", gravity.constant,
            "from 1e-60 to 1e60");
    require(gravity.softening >= 0 && gravity.softening <= largest, "the softening",
            gravity.softening, "from 0 to 1e60");
    const std::size_t count = bodies.size() + targets.size();
    require(count >> 31 == 0, "the number of bodies and targets", static_cast<double>(count),
            "under 2^31");
    Totals totals = survey(bodies, crew);
    for (const Point& target : targets) {
        if (!sound(target)) {
            throw InputError(fmt::format("target {} is not a number, or is beyond 1e60",
                                         &target - targets.data()));
        }
        totals.box.include(target);
    }
    sources = bodies.size() - totals.massless;
    rows = targets.empty() ? bodies.size() : sources + targets.size();
    wanted = {targets.empty() ? 0 : sources, rows};
    mass = totals.mass;
    heaviest = totals.heaviest;
    planar = totals.box.side(2) == 0 &&
             std::ranges::all_of(bodies.velocities,
                                 [](const Point& velocity) { return velocity[2] == 0; });
    if (totals.massless > 0) {
        order_.resize(bodies.size());
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_partition(order_,
                                      [&](std::size_t index) { return bodies.masses[index] > 0; });
    }
    if (rows > 0) {
        frame(gravity, totals.box, totals.lightest);
    }
}

void Census::frame(const Gravity& gravity, const Box& box, double lightest) {
    const std::size_t among = sources > 1 ? sources : rows;
    std::vector<double> values(std::min<std::size_t>(among, 501));
    const auto median_of = [&](auto value) {
        for (std::size_t index = 0; double& each : values) {
            each = value((*this)[index++ * among / values.size()].at);
        }
        return median(values);
    };
    Point centre{};
    unroll<3>([&](int axis) {
        centre[axis] = median_of([&](const Vector3& at) { return point(at)[axis]; });
    });
    const double extent = std::max({box.side(0), box.side(1), box.side(2), gravity.softening});
    size = median_of([&](const Vector3& at) { return length(at - vector(centre)); });
    size = std::max(size > 0 ? size : extent, gravity.softening);
    size = size > 1 / largest ? size : 1;
    law = softened(gravity, std::ldexp(1, -std::ilogb(size)));
    law.origin = vector(centre);
    law.mass_scale = mass > 1e-200 ? std::ldexp(1, -std::ilogb(mass)) : 1;
    law.skips = !targets_.empty();
    moderate = extent < 1e5 * size && lightest > 1e-15 * mass;
}

Mass Census::operator[](std::size_t row) const {
    if (row >= sources && !targets_.empty()) {
        return {vector(targets_[row - sources]), 0};
    }
    return {vector(bodies_.positions[body(row)]), bodies_.masses[body(row)]};
}

std::size_t Census::targets_on_masses(const Crew& crew) const {
    std::vector<Point> sorted(targets_.begin(), targets_.end());
    std::ranges::sort(sorted);
    std::vector<bool> met(sorted.size());
    std::mutex mutex;
    crew.each(sorted.empty() ? 0 : sources, [&](std::size_t row) {
        if (const auto same = std::ranges::equal_range(sorted, point((*this)[row].at));
            !same.empty()) {
            const std::scoped_lock lock(mutex);
            if (const auto first = met.begin() + (same.begin() - sorted.begin()); !*first) {
                std::fill_n(first, same.size(), true);
            }
        }
    });
    return std::ranges::count(met, true);
}

void Census::refuse_coincidence() const {
    if (law.plummer + law.support > 0 || law.skips) {
        return;
    }
    std::vector<std::uint32_t> sorted(rows);
    std::iota(sorted.begin(), sorted.end(), 0);
    const auto at = [&](std::size_t row) { return bodies_.positions[body(row)]; };
    std::ranges::stable_sort(sorted, {}, at);
    const auto pair = std::ranges::adjacent_find(
        sorted, [&](std::size_t a, std::size_t b) { return a < sources && at(a) == at(b); });
    if (pair != sorted.end()) {
        throw InputError(fmt::format(
            "bodies {} and {} are both at ({}), where the pull is infinite: move one, or soften",
            bodies_.id(body(pair[0])), bodies_.id(body(pair[1])), fmt::join(at(pair[0]), ", ")));
    }
}

} // namespace telar::nbody
