// A kink of the sine-Gordon equation φ_tt = φ_xx − sin φ, followed by three levels.
#include <telar/tasks/amr/equation.hpp>

#include <cstdio>

using namespace telar;

struct SineGordon {
    static constexpr int dimensions = 1;
    static constexpr std::array names{"phi", "pi"};

    TELAR_PORTABLE static auto rhs(const auto& u, const auto&) {
        return std::array{u[1], u.second(0, 0) - amr::sin(u[0])};
    }
    TELAR_PORTABLE static double max_speed(int, const auto&, const auto&) { return 1; }
};

#ifdef __CUDACC__
const amr::GpuEquations<SineGordon> bodies;
#else
int main() {
    const auto phase = [](double x, double t) { return (x - 0.6 * t) / 0.8; };
    const amr::Problem problem{amr::model_of(SineGordon{}),
                               {.cells = {128}, .low = {-32}, .high = {32}},
                               [&](const Point& x, std::span<double> u) {
                                   u[0] = 4 * std::atan(std::exp(phase(x[0], 0)));
                                   u[1] = -1.5 / std::cosh(phase(x[0], 0));
                               }};
    Runtime runtime;
    amr::Simulation run(runtime, problem, {.levels = 3});
    run.advance(10);
    double error = 0;
    run.snapshot().each_leaf([&](const amr::Hierarchy::Leaf& leaf) {
        const double exact = 4 * std::atan(std::exp(phase(leaf.centre[0], 10)));
        error = std::max(error, std::abs(leaf.fields[0] - exact));
    });
    std::printf("the kink is within %.0e\n", error);
    return error < 1e-4 ? 0 : 1;
}
#endif
