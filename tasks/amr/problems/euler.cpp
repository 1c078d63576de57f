#include <telar/codelets/amr/equations/euler.hpp>
#include <telar/tasks/amr/problems/common.hpp>

namespace telar::amr {

using std::numbers::pi;

template <int Dimensions>
using PlainEuler = Euler<Dimensions>;

Model euler(int dimensions, double gamma) {
    if (!std::isfinite(gamma) || gamma <= 1) {
        throw InputError("gamma must be above 1, such as 1.4");
    }
    return in_dimensions<PlainEuler>(dimensions, gamma);
}

Problem riemann(int dimensions, int cells, const Tube& tube) {
    Problem problem{euler(dimensions, tube.gamma),
                    unit_box(cells, Boundary::outflow),
                    [=](const Point& x, std::span<double> w) {
                        const auto& side = x[tube.axis] < tube.jump ? tube.left : tube.right;
                        w[0] = side[0];
                        w[1 + tube.axis] = side[1];
                        w.back() = side[2];
                    },
                    {1, 1, 1}};
    if (tube.axis < 0 || tube.axis >= dimensions) {
        throw InputError("the tube lies along an axis that the problem lacks");
    }
    require_positive("left: the density", tube.left[0]);
    require_positive("left: the pressure", tube.left[2]);
    require_positive("right: the density", tube.right[0]);
    require_positive("right: the pressure", tube.right[2]);
    problem.samples[tube.axis] = dimensions == 1 ? 64 : 16; // the jump may lie inside a cell
    return problem;
}

Problem blast(int dimensions, int cells, double gamma, double width) {
    Domain domain{.cells = {cells, cells, cells}, .high = {0.5, 0.5, 0.5}};
    domain.boundaries.fill({Boundary::reflecting, Boundary::outflow});
    const auto initial = [bump = initial_bump(dimensions, {{}, width}),
                          peak = (gamma - 1) / std::pow(std::sqrt(pi) * width, dimensions)](
                             const Point& x, std::span<double> w) {
        bump(x, w.last(1));
        w.back() = 1e-5 + peak * w.back();
        w[0] = 1;
    };
    return {euler(dimensions, gamma), domain, initial, {1, 1, 1}};
}

Problem kelvin_helmholtz(int dimensions, int cells, double gamma) {
    if (dimensions == 1) {
        throw InputError("dimensions is 1; a shear layer needs 2 or 3");
    }
    const auto initial = [](const Point& x, std::span<double> w) {
        const double distance = std::abs(x[1] - 0.5) - 0.25;
        const double inside = 0.5 - 0.5 * std::tanh(distance / 0.01);
        w[0] = 1 + inside;
        w[1] = inside - 0.5;
        w[2] = 0.01 * std::sin(4 * pi * x[0]) * std::cos(2 * pi * x[2]) *
               std::exp(-400 * distance * distance);
        w.back() = 2.5;
    };
    return {euler(dimensions, gamma), unit_box(cells, Boundary::periodic), initial, {1, 1, 1}};
}

} // namespace telar::amr
