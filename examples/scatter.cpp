// A plane wave on a rigid sphere: the pressure behind it, and the echo.
#include <telar/geometry/sphere.hpp>
#include <telar/tasks/acoustics/field.hpp>

#include <cstdio>

using namespace telar;
using namespace telar::acoustics;

int main() {
    const Surface sphere(geodesic_sphere(16));
    const Problem problem{.frequency = 500, .incidents = {{.plane_waves = {{{0, 0, 1}}}}}};

    Runtime runtime({.expected_flops = forecast(sphere, problem).flops});
    const SolveResult result = solve(runtime, sphere, problem);
    const std::vector<Point> behind{{0, 0, 2}};
    const std::vector<Point> back{{0, 0, -1}};
    const Phasor total = field(runtime, sphere, result.solution, behind).scattered[0][0] +
                         problem.incidents[0].pressure(problem.fluid.wavenumber(500), behind[0]);
    const Phasor echo = far_field(runtime, sphere, result.solution, back)[0][0];

    if (runtime.rank() == 0) {
        std::printf("%d iterations; |p| = %.3f Pa behind; target strength %.1f dB\n",
                    result.iterations(), std::abs(total), 20 * std::log10(std::abs(echo)));
    }
}
