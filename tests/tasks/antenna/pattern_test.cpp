#include "support.hpp"

#include <telar/geometry/angles.hpp>
#include <telar/tasks/antenna/fields.hpp>
#include <telar/tasks/antenna/link.hpp>
#include <telar/tasks/blocks/quadrature.hpp>

using namespace telar;
using namespace telar::antenna;
using namespace telar::test;
using std::numbers::pi;

namespace {

/// One facet a metre square, whose u is x.
const Surface patch = Surface::box({{-0.5, -0.5, 0}, {0.5, 0.5, 0}}, 1);

Currents love_of(const bench::Emitter& source, const Surface& surface) {
    Currents currents{source.frequency};
    for (const auto& [at, u, v] : surface.facets) {
        const FieldVector electric = source.electric(at);
        const FieldVector magnetic = source.magnetic(at);
        currents.densities.push_back({-component(magnetic, v) / impedance,
                                      component(magnetic, u) / impedance, component(electric, v),
                                      -component(electric, u)});
    }
    return currents;
}

/// Mie's current on a metal sphere at ka = π, under a wave of 1 V/m along +z: its θ and φ parts.
std::array<Phasor, 4> mie_current(double cosine, double phi) {
    const Phasor j{0, 1};
    const auto riccati = [](unsigned n) {
        return pi * Phasor(std::sph_bessel(n, pi), -std::sph_neumann(n, pi));
    };
    std::array<Phasor, 4> current{};
    double before = 0;
    double legendre = 1;
    for (int n = 1; n < 20; ++n) {
        const double slope = n * cosine * legendre - (n + 1) * before;
        const Phasor derivative = riccati(n - 1) - n / pi * riccati(n);
        const Phasor factor =
            j / (impedance * pi) * std::pow(-j, n) * (2.0 * n + 1) / (n * (n + 1.0));
        current[0] += factor * std::cos(phi) * (j * legendre / riccati(n) - slope / derivative);
        current[1] += factor * std::sin(phi) * (legendre / derivative - j * slope / riccati(n));
        before = std::exchange(legendre, ((2 * n + 1) * cosine * legendre - (n + 1) * before) / n);
    }
    return current;
}

} // namespace

TEST_CASE("a dipole and a Huygens pair have their known figures") {
    Runtime runtime;
    const Pattern dipole(runtime, patch, {metre_wave, {{1 / impedance, 0, 0, 0}}});
    const Figures single = figures_of(dipole, {.boresight = Vector3{0, 0, 1}});
    CHECK(single.directivity == doctest::Approx(1.5).epsilon(1e-7));
    CHECK(dipole.radiated_power() == doctest::Approx(pi / (3 * impedance)).epsilon(1e-7));

    const Pattern huygens(runtime, patch, {metre_wave, {{1 / impedance, 0, 0, 1}}});
    const Figures pair = figures_of(huygens);
    CHECK(pair.directivity == doctest::Approx(3).epsilon(1e-7));
    CHECK(pair.peak.z == 1);
    CHECK(pair.polarisation.reference.x == 1);
    CHECK(std::sqrt(huygens.directivity(squared(huygens({{{0, 0, -1}}})[0]))) < 1e-6);
    CHECK(pair.cross_polar_db < -120);
    CHECK(pair.axial_ratio_db > 100);
    for (const Cut& cut : pair.cuts) {
        CHECK(cut.beam_width.value_or(0) ==
              doctest::Approx(360 / pi * std::acos(std::sqrt(2) - 1)).epsilon(1e-4));
        CHECK(!cut.sidelobe_db);
    }
    // x − jy turns clockwise as it leaves along +z.
    const Figures circular =
        figures_of({runtime,
                    patch,
                    {metre_wave, {{1 / impedance, Phasor(0, -1 / impedance), Phasor(0, 1), 1}}}});
    CHECK(circular.polarisation.sense == Polarisation::Sense::right);
    CHECK(circular.axial_ratio_db < 1e-4);
    CHECK(figures_of({runtime, patch, {metre_wave, {{0, 0, 0, 0}}}}).directivity == 0);
}

TEST_CASE("the co-polar part follows an omni, a slant and a steered beam") {
    Runtime runtime;
    const Surface upright = Surface::box({{-0.5, 0, -0.5}, {0.5, 0, 0.5}}, 1); // its u is z
    for (const auto& [currents, sense] :
         {std::pair{std::array<Phasor, 4>{1, 0, 0, 0}, Polarisation::Sense::theta},
          {{0, 0, 1, 0}, Polarisation::Sense::phi}}) {
        const Figures omni = figures_of({runtime, upright, {metre_wave, {currents}}});
        CHECK(omni.polarisation.sense == sense);
        CHECK(omni.polarisation.boresight.z == 1);
        CHECK(omni.cross_polar_db < -100);
        CHECK((!omni.cuts[0].sidelobe_db && !omni.cuts[1].sidelobe_db));
    }
    const Figures slant =
        figures_of({runtime, patch, {metre_wave, {{1 / impedance, 1 / impedance, -1, 1}}}});
    CHECK(length(slant.polarisation.reference - std::sqrt(0.5) * Vector3{1, 1, 0}) < 1e-9);
    const Surface array = Surface::box({{-2, -2, 0}, {2, 2, 0}}, 0.25);
    Currents steered{metre_wave};
    for (const Pose& facet : array.facets) {
        const Phasor feed = std::polar(1.0, -2 * pi * 0.85 * facet.position.x);
        steered.densities.push_back({feed / impedance, 0, 0, feed});
    }
    const Figures far_off = figures_of({runtime, array, steered});
    CHECK(far_off.peak.x > far_off.peak.z);
    CHECK(far_off.polarisation.boresight.z == 1);
    CHECK(far_off.cross_polar_db < -100);
}

TEST_CASE("a steered row of sources has the array factor's beam and sidelobe") {
    Runtime runtime;
    const Surface row = Surface::box({{-0.1, 0, 5}, {0.1, 20, 5}}, 0.25);
    Currents currents{metre_wave, {}, Vector3{0, 0, 1}};
    for (const Pose& facet : row.facets) {
        currents.densities.push_back(
            {std::polar(1.0, -2 * pi * facet.position.y * std::sin(17.3 * pi / 180)), 0, 0, 0});
    }
    const Pattern pattern(runtime, row, currents);
    const Figures figures = figures_of(pattern);
    CHECK(length(figures.peak - vector(direction(17.3, 90))) < 1e-4);
    CHECK(figures.cuts[1].beam_width.value_or(0) ==
          doctest::Approx(0.8859 / 20 / std::cos(17.3 * pi / 180) * 180 / pi).epsilon(2e-3));
    CHECK(std::abs(figures.cuts[1].sidelobe_db.value_or(0) + 13.26) < 0.05);
    CHECK(squared(pattern({{direction(162.7, 90)}})[0]) == 0);
}

TEST_CASE("Mie's currents on a metal sphere give its cross-section") {
    Runtime runtime;
    Surface sphere = Surface::sphere({}, 0.5, 1);
    sphere.facets.clear();
    sphere.areas.clear();
    Currents currents{metre_wave};
    for (int ring = 0; ring < 20; ++ring) {
        const auto [cosine, weight] = gauss_legendre(20, ring);
        for (int column = 0; column < 24; ++column) {
            sphere.facets.push_back(spherical_pose(std::acos(cosine) * 180 / pi, 15 * column, 0.5));
            sphere.areas.push_back(0.25 * weight * pi / 12);
            currents.densities.push_back(mie_current(cosine, pi * column / 12));
        }
    }
    CHECK(std::abs(16 * squared(Pattern(runtime, sphere, currents)({{{0, 0, -1}}})[0]) - 0.756405) <
          1e-5);
}

TEST_CASE("Love's currents of a dipole converge on its field with the square of the cell") {
    Runtime runtime;
    const bench::Emitter source{metre_wave, {{{}, {0, 0, 1}}}};
    for (const auto& [cells, expected] : {std::pair{5, 2.2e-2}, {10, 5.2e-3}, {20, 1.3e-3}}) {
        const Surface surface = Surface::box(cube(1), 1.0 / cells);
        const Fields fields =
            near_field(runtime, surface, love_of(source, surface), {{{3, 1, 2}}}, 1e-6);
        CHECK(std::abs(distance(fields.electric[0], source.electric({3, 1, 2})) / expected - 1) <
              0.1);
    }
}

TEST_SUITE("graphs") {
    TEST_CASE("currents give the closed form's far field, near fields and Love currents") {
        Runtime runtime;
        const Surface surface = Surface::box({{0.2, -0.4, -0.3}, {1, 0.4, 0.9}}, 0.2);
        Currents currents{2 * metre_wave / 3};
        for (unsigned facet = 0; facet < surface.facets.size(); ++facet) {
            const std::vector<Phasor> four = random_phasors(4, facet);
            currents.densities.push_back(
                {four[0] / impedance, four[1] / impedance, four[2], four[3]});
        }
        const bench::Emitter source = bench::emitter_of(surface, currents);
        CHECK(bench::far_error(runtime, surface, currents, source) < 1e-7);

        const std::vector<Point> points{
            {3, 1, 2}, {0.6, 0, 0.3}, {1.3, 0.1, 0}, {1.05, 0.1, 0}, {0, 0, -40}};
        const Fields fields = near_field(runtime, surface, currents, points, 1e-9);
        CHECK(fields.valid == std::vector{true, false, false, false, true});
        CHECK(squared(fields.electric[1]) + squared(fields.electric[3]) == 0);
        for (const std::size_t index : {0, 2, 4}) {
            FieldVector magnetic = source.magnetic(vector(points[index]));
            std::ranges::for_each(magnetic, [](Phasor& part) { part /= impedance; });
            CHECK(distance(fields.electric[index], source.electric(vector(points[index]))) < 1e-9);
            CHECK(distance(fields.magnetic[index], magnetic) < 1e-9);
        }
        const Surface outer = surface.grown();
        CHECK(distance(unknowns_of(outer, {{love_currents(runtime, surface, currents, outer)}}),
                       unknowns_of(outer, {{love_of(source, outer)}})) < 1e-3);
    }
}
