#include "../../support/support.hpp"

#include <telar/codelets/acoustics/integrals.hpp>
#include <telar/geometry/sphere.hpp>

#include <complex>
#include <random>

using namespace telar;
using namespace telar::acoustics;

namespace {

using Number = std::complex<double>;
constexpr Number j(0, 1);

struct Four {
    Number single, dipole, adjoint, hypersingular;
};

/// At the panel's own centre if there is no point.
template <class T>
Four integrate(const Corners& corners, std::optional<Vector3> at, const Vector3& normal, double k,
               double accuracy) {
    using V = simd::Native<T>;
    const Panel<T> panel = make_panel<T>(corners, 0, {k, accuracy});
    const auto with = [&](const Vector3& slant) {
        const Receiver<T> receiver{at ? Site<T>::of(*at) : panel.centre, slant.as<T>()};
        const Layers<V> both = layers(panel, in_lanes<V>([&](int) { return receiver; }), T(k),
                                      [&] { return corners; });
        const auto first = [](const Complex<V>& lanes) {
            return Number(simd::spread(lanes.re)[0], simd::spread(lanes.im)[0]);
        };
        return std::pair(first(both.monopole), first(both.dipole));
    };
    const auto [single, dipole] = with({0, 0, 0});
    const auto [with_adjoint, with_hyper] = with(normal);
    return {single, dipole, j * (with_adjoint - single), j * (with_hyper - dipole)};
}

/// The kernels as they are defined, by midpoints on parts that shrink towards the receiver.
// NOLINTNEXTLINE(misc-no-recursion)
void subdivide(const Corners& corners, const Vector3& at, const Vector3& normal, double k,
               double fineness, Four& sum) {
    const auto& [a, b, c] = corners;
    const Vector3 ray = at - 1.0 / 3 * (a + b + c);
    const double r = length(ray);
    if (std::max({length(a - b), length(b - c), length(c - a)}) > fineness * std::min(r, 1 / k)) {
        const Vector3 ab = 0.5 * (a + b);
        const Vector3 bc = 0.5 * (b + c);
        const Vector3 ca = 0.5 * (c + a);
        for (const Corners& part : {Corners{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}}) {
            subdivide(part, at, normal, k, fineness, sum);
        }
        return;
    }
    const Vector3 area = 0.5 * cross(b - a, c - a);
    const Number green = std::polar(1 / (4 * pi * r), -k * r);
    const double x = dot(ray, normal) / r;
    const double y = dot(ray, area) / r;
    sum.single += green * length(area);
    sum.dipole += green * (1.0 + j * k * r) * y / r;
    sum.adjoint -= green * (1.0 + j * k * r) * x / r * length(area);
    sum.hypersingular +=
        green / (r * r) *
        ((1.0 + j * k * r) * dot(normal, area) - (3.0 + 3.0 * j * k * r - k * k * r * r) * x * y);
}

const Corners unit{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};

} // namespace

TEST_CASE_TEMPLATE("one triangle's integrals are the published ones", T, float, double) {
    const Four self = integrate<T>(unit, {}, {0, 0, 1}, 2, 1e-8);
    CHECK(std::abs(self.single - Number(0.1687845, -0.0739125)) < 1e-6);
    CHECK(std::abs(self.hypersingular - Number(-1.0453139, -0.1015196)) < 1e-6);
    CHECK(std::abs(self.dipole + 0.5) < 1e-6); // the limits from inside
    CHECK(std::abs(self.adjoint - 0.5) < 1e-6);
    const Four near = integrate<T>(unit, Vector3{0.4, 0.3, 0.2}, {0, 0.6, 0.8}, 2, 1e-8);
    CHECK(std::abs(near.single - Number(0.0880464, -0.0716335)) < 1e-6);
    CHECK(std::abs(near.dipole - Number(0.2955319, -0.0199331)) < 1e-6);
    CHECK(std::abs(near.adjoint - Number(-0.2377243, 0.0142145)) < 1e-6);
    CHECK(std::abs(near.hypersingular - Number(-0.6616339, -0.0774290)) < 1e-6);
}

TEST_CASE("random triangles' integrals agree with subdivision, near and far, fine and coarse") {
    std::mt19937 random(5);
    std::normal_distribution<double> normal;
    const auto draw = [&] { return Vector3{normal(random), normal(random), normal(random)}; };
    for (int trial = 0; trial < 24; ++trial) {
        const Corners corners{0.3 * draw(), 0.3 * draw(), 0.3 * draw()};
        const Vector3 at = 0.2 * std::pow(2, trial % 6) * draw();
        Vector3 direction = draw();
        direction = 1 / length(direction) * direction;
        const double k = trial % 4 == 0 ? 0.01 : 1.0 * (trial % 4) * (trial % 4);
        Four exact{};
        subdivide(corners, at, direction, k, 0.015, exact);
        const Four got = integrate<double>(corners, at, direction, k, 1e-6);
        const double inverse = k + 1 / length(at - corners[0]);
        const double scale = 2e-4 * std::abs(exact.single);
        INFO(trial);
        CHECK(std::abs(got.single - exact.single) < scale);
        CHECK(std::abs(got.dipole - exact.dipole) < scale * inverse);
        CHECK(std::abs(got.adjoint - exact.adjoint) < scale * inverse);
        CHECK(std::abs(got.hypersingular - exact.hypersingular) < scale * inverse * inverse);
        // Rounding goes with the size of the integrand, however the waves cancel.
        const Four rough = integrate<float>(corners, at, direction, k, 1e-6);
        const double rounding =
            5e-5 * std::abs(integrate<double>(corners, at, direction, 1e-9, 1e-6).single);
        CHECK(std::abs(rough.single - got.single) < rounding);
        CHECK(std::abs(rough.dipole - got.dipole) < rounding * inverse);
        CHECK(std::abs(rough.adjoint - got.adjoint) < rounding * inverse);
        CHECK(std::abs(rough.hypersingular - got.hypersingular) < rounding * inverse * inverse);
    }
}

TEST_CASE(
    "on a closed mesh of slivers the static layers add up as Gauss says, in single precision") {
    Mesh mesh = geodesic_sphere(3);
    for (Point& vertex : mesh.vertices) {
        vertex = {vertex[0], 1e-2 * vertex[1], 1e-4 * vertex[2]};
    }
    const auto total = [&](const Vector3& at) {
        Four sum{};
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const auto [a, b, c] = mesh.corners(triangle);
            const Four part =
                integrate<float>({vector(a), vector(b), vector(c)}, at, {0, 0, 1e-2}, 1e-6, 1e-6);
            sum.dipole += part.dipole;
            sum.hypersingular += part.hypersingular;
        }
        return sum;
    };
    for (const auto& [at, dipole] : {std::pair{Vector3{0.3, 1e-3, 1e-5}, -1.0},
                                     {{0.3, 1e-3, 1.1e-4}, 0.0},
                                     {{1.001, 0, 0}, 0.0},
                                     {{0, 0, 0}, -1.0}}) {
        CHECK(std::abs(total(at).dipole - dipole) < 1e-5);
        CHECK(std::abs(total(at).hypersingular) < 1e-4);
    }
}

TEST_CASE("a triangle's form factor is its divided difference of the exponential") {
    using V = simd::Native<double>;
    for (const auto& [a, b] : {std::pair{0.3, -1.1}, {2.0, 0.5}, {-0.7, -0.2}}) {
        const double c = -a - b;
        const auto term = [](double x, double y, double z) {
            return std::polar(1.0, x) / ((x - y) * (x - z));
        };
        const Number exact = -2.0 * (term(a, b, c) + term(b, c, a) + term(c, a, b));
        const Complex<V> got = form_factor(V(a), V(b), 21);
        CHECK(std::abs(Number(simd::spread(got.re)[0], simd::spread(got.im)[0]) - exact) < 1e-12);
    }
}
