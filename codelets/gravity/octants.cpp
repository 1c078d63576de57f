#include <telar/codelets/blocks/all_pairs_cpu.hpp>
#include <telar/codelets/gravity/octants.hpp>

#include <numbers>

namespace telar {

template struct AllPairs<gravity::OctantPair>;

namespace gravity {
namespace {

/// Densities that are equal may have been summed in different orders.
double noise(Octants octants) {
    return 1e-13 * std::abs(std::ranges::max(octants, {},
                                             [](double density) { return std::abs(density); }));
}

/// The mean density, signed by the side of each axis whose bit is in `axes`. One axis measures a
/// face, two an edge and three a vertex.
double contrast(Octants octants, unsigned axes) {
    double sum = 0;
    for (unsigned octant = 0; octant < 8; ++octant) {
        sum += std::popcount(~octant & axes) % 2 == 0 ? octants[octant] : -octants[octant];
    }
    return std::abs(sum / 8) > noise(octants) ? sum / 8 : 0;
}

} // namespace

bool is_buried(Octants octants) {
    return std::ranges::none_of(octants, [](double density) { return density == 0; });
}

double boundary_term(Octants octants, Field component) {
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
    const bool high_side = half_step * contrast(octants, 0) <= 0;
    return (high_side ? -4 : 4) * std::numbers::pi * half_step;
}

} // namespace gravity
} // namespace telar
