// A storm on a valley: its drainage, its hydrograph, and the stage in the river below it.

#include <telar/tasks/river/channel.hpp>
#include <telar/tasks/river/flow.hpp>
#include <telar/tasks/river/routing.hpp>

#include <cstdio>

int main() {
    using namespace telar;
    const Frame frame{{101, 0, 20}, {100, 0, -20}};
    std::vector<double> dem(frame.cells());
    for (std::size_t cell = 0; cell < dem.size(); ++cell) {
        dem[cell] = 0.05 * std::abs(frame.x[cell % 101] - 1010) + 0.01 * frame.y[cell / 101];
    }
    Runtime runtime;

    const river::Mosaic grid(runtime, frame, river::planar(frame));
    river::Heights heights = read_heights(grid, GridInMemory(frame, {dem.data()}));
    fill(grid, heights);
    const river::Directions codes = directions(grid, heights);
    const river::Accumulation areas = upstream_area(grid, codes);

    const river::Rain rain{.ends = {6 * 3600}, .depths = {0.12}};
    river::Routing routing(grid, codes, heights, {.coefficient = {0.5}}, rain,
                           {.step = 60, .gauges = {areas.greatest_cell}});
    routing.advance(600);
    const river::Hydrographs& found = routing.hydrographs();

    river::Series inflow;
    for (std::size_t record = 0; record < found.records(); ++record) {
        inflow.times.push_back(60.0 * static_cast<double>(record + 1));
        inflow.values.push_back(0.5 + found.discharges[record * found.columns]);
    }
    const std::vector<river::Section> sections{
        {.name = "gauge",
         .shape = river::trapezoid(1, 8, 2, 0.035),
         .below = 1,
         .length = 2000,
         .inflow = inflow},
        {.name = "mouth", .shape = river::trapezoid(0, 8, 2, 0.035)}};
    const river::ChannelRun run = flow_down(runtime, sections, {}, {.steps = 600});

    if (runtime.rank() == 0) {
        std::printf("%.2f km2, peak %.1f m3/s, depth %.2f m\n", areas.greatest / 1e6,
                    std::ranges::max(inflow.values) - 0.5,
                    std::ranges::max(run.readings, {}, &river::Reading::depth).depth);
    }
}
