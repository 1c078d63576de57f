// The vertical gravity and its gradient along a line over one buried block.
#include <telar/tasks/gravity/forward.hpp>

#include <cstdio>

using namespace telar;

int main() {
    const std::vector<gravity::Prism> prisms{{{{-50, -50, -150}, {50, 50, -50}}, 500}};
    const std::vector<Point> stations{{0, 0, 0}, {100, 0, 0}, {200, 0, 0}};
    const gravity::ForwardPlan plan(prisms, stations,
                                    {.fields = {gravity::Field::g_z, gravity::Field::g_zz}});

    Runtime runtime({.expected_flops = plan.flops()});
    const gravity::ForwardResult result = plan.run(runtime);

    for (std::size_t row = 0; row < stations.size() && runtime.rank() == 0; ++row) {
        std::printf("%4.0f m: %.6f mGal, %.4f E\n", stations[row][0], result.values[2 * row],
                    result.values[2 * row + 1]);
    }
}
