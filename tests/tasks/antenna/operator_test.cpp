#include "support.hpp"

#include <telar/tasks/antenna/check.hpp>

using namespace telar;
using namespace telar::antenna;
using namespace telar::test;

namespace {

/// Two dipoles of each kind, off the probe's centre and of no symmetry.
const Probe lopsided{
    {{{0.1, 0.2, 0}, {1.0, Phasor(0, 0.2), 0.1}, {0.0, 0.7, 0.0}},
     {{-0.2, 0, -0.15}, {Phasor(0.3, 0.4), 0.0, 0.0}, {0.2, Phasor(0.5, -0.1), 0.3}}}};

/// The reading by the definition: the probe looks along `sign` times the third axis.
Phasor probe_reading(const bench::Emitter& source, const Scan& scan, const Pose& pose, int axis,
                     double sign) {
    const std::array axes{pose.axis(axis), cross(sign * pose.axis(2), pose.axis(axis)),
                          sign * pose.axis(2)};
    Phasor sum;
    for (const auto& [offset, p, m] : scan.probe.dipoles) {
        const Vector3 at =
            pose.position +
            scan.wavelength() * (offset.x * axes[0] + offset.y * axes[1] + offset.z * axes[2]);
        const FieldVector electric = source.electric(at);
        const FieldVector magnetic = source.magnetic(at);
        for (int k = 0; k < 3; ++k) {
            sum += p[k] * component(electric, axes[k]) - m[k] * component(magnetic, axes[k]);
        }
    }
    return sum;
}

struct Trial {
    Surface surface;
    Scan scan;
    const char* method;
    std::size_t sides = 1;
    std::vector<int> kinds{0, 1};
    double tolerance = 1e-4;
    std::size_t least_levels = 0;
    bool by_faces = false;
};

/// One side of x as currents.
Currents currents_of(const Trial& trial, const std::vector<Phasor>& x, std::size_t side) {
    Currents currents{trial.scan.frequency,
                      std::vector<std::array<Phasor, 4>>(trial.surface.facets.size())};
    for (std::size_t at = side, facet = 0; auto& densities : currents.densities) {
        for (const int kind : trial.kinds) {
            for (int axis = 0; axis < 2; ++axis, at += trial.sides) {
                densities[2 * kind + axis] =
                    x[at] / std::sqrt(trial.surface.areas[facet]) / (kind == 0 ? impedance : 1);
            }
        }
        ++facet;
    }
    return currents;
}

/// The product against the textbook's formula at some samples, and against its adjoint.
template <class T>
void check_operator(Runtime& runtime, const Trial& trial) {
    INFO(std::string(trial.method), ", ", sizeof(T), " bytes, ", trial.sides, " sides, to ",
         trial.tolerance);
    const Scan& scan = trial.scan;
    const Link link({}, trial.surface, scan.frequency, trial.kinds, ports_of(trial.surface, scan),
                    trial.sides);
    // A core's costs, so that every device meets the same plan; and so many products that set-up is
    // free.
    const Plan plan = make_plan(
        {}, Grain(), link,
        {trial.tolerance,
         1e4,
         {{"method", trial.method}, {"precision", sizeof(T) == 4 ? "single" : "double"}}});
    REQUIRE(plan.method == trial.method);
    CHECK(plan.scheme.bases.size() >= trial.least_levels);
    CHECK((plan.by_faces() || !trial.by_faces));
    const auto matrix = make_operator<T>(runtime, Grain(runtime), link, plan);
    const std::vector<Phasor> x = random_phasors(link.facets.rows() * trial.sides, 1);
    const std::vector<Phasor> y = random_phasors(link.receivers.rows() * trial.sides, 2);
    const Vectors<T> forward = matrix->readings();
    const Vectors<T> back = matrix->unknowns();
    matrix->forward(filled(matrix->unknowns(), x), forward);
    matrix->adjoint(filled(matrix->readings(), y), back);
    const std::vector<Phasor> product = gathered(forward);
    const std::vector<Phasor> adjoint = gathered(back);

    const auto dot_of = [](const std::vector<Phasor>& a, const std::vector<Phasor>& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), Phasor(), std::plus(),
                                  [](Phasor p, Phasor q) { return std::conj(p) * q; });
    };
    // Random vectors are nearly orthogonal: this is the size that their product has.
    const double size = std::sqrt(std::abs(dot_of(product, product)));
    CHECK(std::abs(dot_of(y, product) - dot_of(adjoint, x)) <
          (sizeof(T) == 4 ? 1e-5 : 1e-12) * size);

    const std::size_t side = trial.sides - 1;
    const bench::Emitter source = bench::emitter_of(trial.surface, currents_of(trial, x, side));
    std::vector<Phasor> found;
    std::vector<Phasor> exact;
    for (const std::uint32_t sample : sample_of(scan.samples.size(), 24)) {
        const Pose& pose = scan.samples[sample];
        for (std::size_t row = sample * scan.axes.size(); const int axis : scan.axes) {
            found.push_back(link.gain * product[row++ * trial.sides + side]);
            exact.push_back(scan.probe.dipoles.empty()
                                ? component(scan.far ? source.far(pose.position)
                                                     : source.electric(pose.position),
                                            pose.axis(axis))
                                : probe_reading(source, scan, pose, axis, -1));
        }
    }
    CHECK(distance(found, exact) < trial.tolerance);
}

void check_both(Runtime& runtime, Trial trial, double finer) {
    check_operator<float>(runtime, trial);
    trial.tolerance = finer;
    check_operator<double>(runtime, trial);
}

} // namespace

TEST_CASE("the closed forms of the tests give a dipole's known fields") {
    const Vector3 at{0.3, -0.4, 1.2};
    const FieldVector electric = bench::Emitter{metre_wave, {{{}, {1, 0, 0}}}}.electric(at);
    const FieldVector magnetic = bench::Emitter{metre_wave, {{{}, {}, {0, 1, 0}}}}.electric(at);
    CHECK(distance(flattened(std::array{electric, magnetic}), {{-0.329478208365, 0.148654478066},
                                                               {-0.021705861083, 0.017599272161},
                                                               {0.065117583249, -0.052797816484},
                                                               {-0.324221726635, 0.151048003209},
                                                               0,
                                                               {0.081055431659, -0.037762000802}}) <
          1e-11);
}

TEST_SUITE("graphs") {
    TEST_CASE("the antenna's pair operators match the closed form and their adjoints") {
        Runtime runtime;
        const Surface surface = Surface::box({{-0.3, -0.2, 0.1}, {0.4, 0.5, 0.6}}, 0.13);
        for (const char* method : {"recomputed", "stored"}) {
            check_both(
                runtime,
                {surface, {metre_wave, spiral(1.1, 101), {2, 0, 1}}, method, 1, {0, 1}, 3e-6},
                1e-12);
            check_both(runtime,
                       {surface, {metre_wave, spiral(1.5, 37), {1}}, method, 19, {0}, 3e-6}, 1e-12);
            check_both(runtime,
                       {surface,
                        {.frequency = metre_wave, .samples = spiral(1.5, 37), .probe = lopsided},
                        method,
                        3,
                        {0, 1},
                        3e-6},
                       1e-12);
        }
    }

    TEST_CASE("the antenna's modal operator matches the closed form and its adjoint") {
        Runtime runtime;
        const Surface surface = Surface::box({{-0.3, -0.2, 0.1}, {0.4, 0.5, 1.6}}, 0.13);
        check_both(runtime, {surface, {metre_wave, bench::spherical_grid(4, 9, 35)}, "modal"},
                   1e-10);
        check_both(runtime, {surface, {metre_wave, spiral(4, 70), {2, 0, 1}}, "modal", 5, {1}},
                   1e-7);
        check_both(runtime,
                   {surface,
                    {.frequency = metre_wave, .samples = spiral(5, 30), .probe = lopsided},
                    "modal",
                    2},
                   1e-7);
        check_both(
            runtime,
            {surface,
             {.frequency = metre_wave, .samples = bench::spherical_grid(1, 6, 12), .far = true},
             "modal"},
            1e-6);
        const Surface fine = Surface::cylinder(0.7, -1.5, 1.5, 0.07);
        check_both(
            runtime,
            {fine, {metre_wave, bench::spherical_grid(9, 8, 8)}, "modal", 1, {0, 1}, 1e-4, 2},
            1e-6);
    }

    TEST_CASE("the modes of a box's or a plane's faces match the closed form and their adjoint") {
        Runtime runtime;
        const Scan scan{metre_wave, bench::spherical_grid(9, 8, 8)};
        check_both(runtime,
                   {Surface::box({{-0.6, -0.2, -1.5}, {0.9, 0.6, 1}}, 0.09),
                    scan,
                    "modal",
                    3,
                    {0, 1},
                    1e-4,
                    1,
                    true},
                   1e-11);
        for (int axis = 0; axis < 3; ++axis) {
            Box plane{{-1, -0.7, -0.3}, {1.2, 1.1, 1.6}};
            plane.high[axis] = plane.low[axis];
            check_operator<float>(
                runtime, {Surface::box(plane, 0.07),
                          {.frequency = metre_wave, .samples = spiral(7, 20), .probe = lopsided},
                          "modal",
                          1,
                          {1},
                          1e-3,
                          1,
                          true});
        }
    }

    TEST_CASE("the antenna's multipole operator matches the closed form and its adjoint") {
        Runtime runtime;
        const Surface rod = Surface::box({{-4, -0.2, -0.4}, {4, 0.2, 0}}, 0.2);
        std::vector<Pose> line = bench::planar_grid(12, 0.6, 24);
        std::ranges::for_each(line, [](Pose& pose) { pose.position.y /= 10; });
        check_both(runtime, {rod, {metre_wave, line}, "fmm", 2, {0, 1}, 1e-3, 1}, 1e-4);
        check_operator<float>(runtime,
                              {rod,
                               {.frequency = metre_wave, .samples = line, .probe = lopsided},
                               "fmm",
                               1,
                               {1},
                               1e-4,
                               1});
    }
}

TEST_CASE("the antenna's fast operators keep their tolerance on random set-ups") {
    Runtime runtime;
    std::mt19937 random(7);
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    for (int trial = 0; trial < 6; ++trial) {
        const Point half{between(0.05, 4), between(0.05, 3), between(0.05, 1)};
        const Vector3 centre{between(-1, 1), between(-1, 1), between(-1, 1)};
        const Surface surface = Surface::box(
            {point(centre - vector(half)), point(centre + vector(half))}, between(0.12, 0.25));
        const double tolerance = std::pow(10, between(-4.5, -2));
        const double radius = length(centre) + between(2, 6) * length(vector(half)) + 1;
        for (const Surface& shape : {surface, Surface::of(surface.mesh, true)}) {
            check_operator<float>(
                runtime, {shape, {metre_wave, spiral(radius, 200)}, "modal", 1, {0, 1}, tolerance});
        }
        check_operator<float>(
            runtime, {surface,
                      {metre_wave, bench::planar_grid(between(12, 20), between(2.5, 5), 50)},
                      "fmm",
                      1,
                      {0, 1},
                      tolerance});
    }
}
