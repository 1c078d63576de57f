// A star cluster for one unit of time: its half-mass radius, and how well its energy is kept.
#include <telar/tasks/nbody/models.hpp>
#include <telar/tasks/nbody/run.hpp>
#include <telar/tasks/nbody/summary.hpp>

#include <cstdio>

using namespace telar;
using namespace telar::nbody;

int main() {
    const Bodies start = plummer_sphere({.count = 500});
    const RunOptions options{.integrator = "hermite4"};

    Runtime runtime({.expected_flops = forecast(start, options, 1).flops});
    const Bodies end = Simulation(runtime, start, options).at(1);
    const Summary before = summarise(start, forces(runtime, start).potentials);
    const Summary after = summarise(end, forces(runtime, end).potentials);

    if (runtime.rank() == 0) {
        std::printf("half-mass radius %.3f, then %.3f; energy error %.1e\n", before.radii[3],
                    after.radii[3], after.energy_error(before));
    }
}
