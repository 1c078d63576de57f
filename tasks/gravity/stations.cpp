#include <telar/codelets/gravity/prism.hpp>
#include <telar/geometry/morton.hpp>
#include <telar/runtime/error.hpp>
#include <telar/tasks/gravity/stations.hpp>

#include <fmt/ranges.h>

namespace telar::gravity {
namespace {

std::vector<Point> in_order(const Crew& crew, std::span<const Point> given,
                            const std::vector<std::size_t>& order) {
    std::vector<Point> points(order.size());
    crew.each(order.size(), [&](std::size_t row) { points[row] = given[order[row]]; });
    return points;
}

} // namespace

Stations::Stations(const Crew& crew, std::span<const Point> given)
    : order(morton_order(given, crew)), points(in_order(crew, given, order)),
      tree(crew, points.size(), [&](std::size_t row) { return Box{points[row], points[row]}; }) {}

double Stations::clearance2(const Point& point) const {
    // What cannot be nearer by a tenth is not looked at.
    constexpr double slack = 0.8;
    double least = Box::far;
    tree.search({point, point}, least, [&](Range run, double) {
        for (std::size_t row = run.begin; row < run.end; ++row) {
            least =
                std::min(least, slack * squared_gap({point, point}, {points[row], points[row]}));
        }
        return least;
    });
    return least;
}

std::size_t Stations::count_within(const Point& point, double distance2, std::size_t enough) const {
    std::size_t count = 0;
    tree.search({point, point}, distance2, [&](Range run, double) {
        count += run.size();
        return count < enough ? distance2 : -1;
    });
    return count;
}

void check_stations(std::span<const Point> stations) {
    for (const Point& station : stations) {
        if (!within_limit(station)) {
            throw InputError(fmt::format("station {} is at ({}): it must be within ±{} m",
                                         &station - stations.data(), fmt::join(station, ", "),
                                         coordinate_limit));
        }
    }
}

} // namespace telar::gravity
