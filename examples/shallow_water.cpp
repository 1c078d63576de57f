// A round dam breaks in a square tank. The plotfile "tank" opens in yt and ParaView.
#include <telar/io/hierarchy.hpp>
#include <telar/tasks/amr/equation.hpp>

using namespace telar;

struct ShallowWater {
    static constexpr int dimensions = 2;
    static constexpr std::array names{"h", "hu", "hv"};
    double g = 9.81;

    static bool odd(int axis, int field) { return field == 1 + axis; }
    TELAR_PORTABLE static auto admissible(const auto& u) { return u[0] > 0.0; }
    TELAR_PORTABLE auto flux(int axis, const auto& u, const auto&) const {
        const auto velocity = u[1 + axis] / u[0];
        std::array f{u[1 + axis], u[1] * velocity, u[2] * velocity};
        f[1 + axis] += 0.5 * g * u[0] * u[0];
        return f;
    }
    TELAR_PORTABLE auto max_speed(int axis, const auto& u, const auto&) const {
        return amr::abs(u[1 + axis] / u[0]) + amr::sqrt(g * u[0]);
    }
};

#ifdef __CUDACC__
const amr::GpuEquations<ShallowWater> bodies;
#else
int main() {
    amr::Domain tank{.cells = {64, 64}, .low = {-20, -20}, .high = {20, 20}};
    tank.boundaries.fill({amr::Boundary::reflecting, amr::Boundary::reflecting});
    const auto dam = [](const Point& x, std::span<double> u) {
        u[0] = std::hypot(x[0], x[1]) < 2.5 ? 2.5 : 0.5;
    };
    Runtime runtime;
    amr::Simulation run(runtime, {amr::model_of(ShallowWater{}), tank, dam}, {.levels = 2});
    const double volume = run.snapshot().totals()[0];
    run.advance(7);
    const amr::Hierarchy water = run.snapshot();
    if (runtime.rank() == 0) {
        io::write_plotfile("tank", water);
    }
    return std::abs(water.totals()[0] / volume - 1) < 1e-13 ? 0 : 1;
}
#endif
