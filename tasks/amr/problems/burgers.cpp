#include <telar/codelets/amr/equations/burgers.hpp>
#include <telar/tasks/amr/problems/common.hpp>

namespace telar::amr {

using std::numbers::pi;

template <int Dimensions>
using PlainBurgers = Burgers<Dimensions>;

Model burgers(int dimensions) {
    return in_dimensions<PlainBurgers>(dimensions);
}

Problem breaking_sine(int dimensions, int cells) {
    return {burgers(dimensions), unit_box(cells, Boundary::periodic),
            [](const Point& x, std::span<double> w) { w[0] = 0.5 + std::sin(2 * pi * x[0]); }};
}

Problem vibe(int cells) {
    Domain domain = unit_box(cells, Boundary::periodic);
    domain.low.fill(-0.5);
    domain.high.fill(0.5);
    const auto initial = [](const Point& at, std::span<double> w) {
        const auto [x, y, z] = at;
        w[0] = (1 - std::tanh(20 * x) * std::cos(pi * x)) * std::exp(-30 * (y * y + z * z));
        w[1] = (0.2 + std::sin(pi * y)) * std::exp(-30 * (x * x + z * z));
        w[2] = (0.5 - std::tanh(20 * z) * std::cos(pi * z)) * std::exp(-30 * (x * x + y * y));
        const bool inside = std::abs(x) < 0.025 && std::abs(z) < 0.025 && std::abs(y) < 0.15;
        std::ranges::fill(w.subspan(3), inside ? 11 : 1);
    };
    return {model_of(Burgers<3, 8>{}), domain, initial, {1, 1, 1}};
}

Options vibe_options() {
    return {.levels = 2,
            .scheme = Scheme::weno,
            .integrator = Integrator::heun,
            .courant = 0.8,
            .subcycle = false,
            .criterion = Criterion::gradient,
            .threshold = 0.5,
            .keep = 0.4,
            .watch = {"q1"}};
}

} // namespace telar::amr
