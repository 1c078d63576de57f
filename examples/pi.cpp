// π by the midpoint rule. The same file runs on cores, on GPUs and under mpirun.
#include <telar/runtime/reduce.hpp>
#include <telar/runtime/tiled.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace telar;

struct Integrate {
    static constexpr auto name = "integrate";
    static double cost(In<double> x, double, Out<double>) { return 10.0 * double(x.size()); }
    TELAR_PORTABLE static void run(Team team, In<double> x, double step, Out<double> area) {
        team.sum(x.size(), area[0], [&](std::size_t i) { return 4 * step / (1 + x[i] * x[i]); });
    }
};

int main() { // NOLINT(bugprone-exception-escape): an error may end an example
    Runtime runtime;
    const Tiled<double> x(runtime, 1'000'000, 100'000);
    x.generate([](std::size_t i) { return (double(i) + 0.5) * 1e-6; });

    std::vector<Tile<double>> areas;
    for (const Tile<double>& tile : x) {
        areas.emplace_back(runtime, 1, 1, tile.owner());
        runtime.submit<Integrate>(tile, 1e-6, areas.back());
    }
    const double pi = reduce(runtime, areas).read()[0];

    if (runtime.rank() == 0) {
        std::printf("pi = %.12f\n", pi);
    }
    return std::abs(pi - std::numbers::pi) < 1e-12 ? 0 : 1;
}
