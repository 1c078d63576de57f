// Six rain gauges: the plane that fits them, the exponent that predicts them, and the rain between.

#include <telar/tasks/climate/map.hpp>
#include <telar/tasks/climate/search.hpp>
#include <telar/tasks/terrain/fit.hpp>

#include <cstdio>

int main() {
    using namespace telar;
    const climate::Network gauges{
        .x = {0, 4, 9, 1, 6, 10}, .y = {0, 1, 0, 7, 8, 6}, .values = {12, 15, 22, 9, 16, 19}};
    Runtime runtime;

    const terrain::Fit plane =
        terrain::fit(runtime, {gauges.x, gauges.y, gauges.values}, {{true, 1, 1}});

    const climate::Steps today{0};
    const climate::Scan scan;
    const double exponent = scan[climate::search(runtime, gauges, {&today, 1}, scan)[0].best];
    const climate::Period period{today, exponent};
    const double rain =
        climate::estimate(runtime, gauges, {&period, 1}, {std::array{5.0}, std::array{4.0}})
            .values[0];

    if (runtime.rank() == 0) {
        std::printf("R2 %.3f, exponent %g, rain %.2f\n", plane.r2, exponent, rain);
    }
}
