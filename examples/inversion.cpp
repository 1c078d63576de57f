// Finds a buried block again from its gravity.

#include <telar/tasks/gravity/forward.hpp>
#include <telar/tasks/gravity/invert.hpp>

#include <cstdio>

int main() {
    using namespace telar;
    gravity::InverseProblem problem;
    for (int east = 0; east < 1000; east += 50) {
        for (int north = 0; north < 1000; north += 50) {
            const Point corner{1.0 * east, 1.0 * north, 0};
            problem.stations.push_back({corner[0] + 25, corner[1] + 25, 2});
            for (int top = 0; top > -400; top -= 50) {
                problem.cells.push_back({{corner[0], corner[1], top - 50.0},
                                         {corner[0] + 50, corner[1] + 50, 1.0 * top}});
            }
        }
    }
    const std::vector<gravity::Prism> block{{{{400, 500, -250}, {600, 700, -100}}, 400}};

    Runtime runtime;
    problem.components = {gravity::component_of(gravity::Field::g_z)};
    problem.data = gravity::ForwardPlan(block, problem.stations).run(runtime).values;
    problem.errors.assign(problem.data.size(), 0.002); // mGal
    const gravity::InversionResult found =
        gravity::InversionPlan(problem, {.lower = 0}).run(runtime);

    const auto densest = std::ranges::max_element(found.model);
    const Box& cell = problem.cells[densest - found.model.begin()];
    std::printf("misfit %.2f; %.0f kg/m³ at (%.0f, %.0f, %.0f)\n", found.misfit, *densest,
                cell.centre(0), cell.centre(1), cell.centre(2));
}
