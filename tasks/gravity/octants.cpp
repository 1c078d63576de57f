#include <telar/tasks/gravity/octants.hpp>

#include <numbers>

namespace telar::gravity {
namespace {

/// Densities that are equal may have been summed in different orders.
double noise(const Octants& octants) {
    return 1e-13 * std::abs(std::ranges::max(octants, {},
                                             [](double density) { return std::abs(density); }));
}

/// The mean density, signed by the side of each axis whose bit is in `axes`. One axis measures a
/// face, two an edge and three a vertex.
double contrast(const Octants& octants, unsigned axes) {
    double sum = 0;
    for (unsigned octant = 0; octant < 8; ++octant) {
        sum += std::popcount(~octant & axes) % 2 == 0 ? octants[octant] : -octants[octant];
    }
    return std::abs(sum / 8) > noise(octants) ? sum / 8 : 0;
}

void add_prism(const Prism& prism, const Point& station, Octants& octants) {
    const Box& box = prism.box;
    for (unsigned octant = 0; octant < 8 && box.contains(station); ++octant) {
        const auto fills = [&](unsigned axis) {
            return (octant >> axis & 1) != 0 ? station[axis] < box.high[axis]
                                             : box.low[axis] < station[axis];
        };
        octants[octant] += fills(0) && fills(1) && fills(2) ? prism.density : 0;
    }
}

} // namespace

std::vector<Surrounded> surroundings(const Crew& crew, std::size_t hands,
                                     std::span<const Prism> prisms, const Box& extent,
                                     const Stations& stations) {
    std::vector<Surrounded> amid;
    std::vector<Point> points;
    for (std::size_t row = 0; row < stations.points.size(); ++row) {
        if (extent.contains(stations.points[row])) {
            amid.push_back({stations.order[row], {}});
            points.push_back(stations.points[row]);
        }
    }
    // Each core takes all prisms in their order, so that the sums do not depend on timing.
    crew.share(amid.size(), divide_up(amid.size(), std::max<std::size_t>(hands, 1)),
               [&](Range part) {
                   const Point* own = &points[part.begin];
                   const BoxTree tree({}, part.size(),
                                      [&](std::size_t row) { return Box{own[row], own[row]}; });
                   for (const Prism& prism : prisms) {
                       tree.search(prism.box, 0, [&](Range run, double) {
                           for (std::size_t row = run.begin; row < run.end; ++row) {
                               add_prism(prism, own[row], amid[part.begin + row].octants);
                           }
                           return 0.0;
                       });
                   }
               });
    return amid;
}

bool is_buried(const Octants& octants) {
    return std::ranges::none_of(octants, [](double density) { return density == 0; });
}

double boundary_term(const Octants& octants, Field component, const Octants& strength) {
    constexpr std::array axes_of{0b001U, 0b010U, 0b100U, 0b011U, 0b101U, 0b110U};
    const unsigned own = axes_of.at(tensor.slot(component));
    for (const unsigned axes : {0b011U, 0b101U, 0b110U, 0b111U}) {
        if ((axes & own) == own && contrast(octants, axes) != 0) {
            return std::numeric_limits<double>::quiet_NaN();
        }
    }
    if (!std::has_single_bit(own)) {
        return 0;
    }
    const double half_step = contrast(octants, own);
    const bool high_side = contrast(strength, own) * contrast(strength, 0) <= 0;
    return (high_side ? -4 : 4) * std::numbers::pi * half_step;
}

} // namespace telar::gravity
