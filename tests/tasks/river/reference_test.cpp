#include "basin.hpp"

#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>
#include <telar/tasks/river/streams.hpp>

namespace telar::test {
namespace {

using namespace river;
namespace fs = std::filesystem;

std::vector<double> whole(const GridSource& source) {
    std::vector<double> cells(source.frame.cells());
    source.read({0, source.frame.y.cells}, cells.data(), true);
    return cells;
}

/// Against PCRaster, in single precision.
void check_hydrograph(const Basin& basin, const Directions& network, Cell mouth,
                      const fs::path& path, std::size_t wet_steps) {
    const io::Table table = io::read_table(
        path, std::vector<io::Column>{
                  {{"t_s"}}, {{"q_main_outlet_m3s"}}, {{"q_all_outlets_m3s"}}, {{"storage_m3"}}});
    const double step = table.columns[0][0];
    const double wet = step * static_cast<double>(wet_steps);
    Routing routing(basin.grid, network, basin.heights, {}, {{wet}, {wet * 0.01 / 3600}},
                    {.step = step, .gauges = {mouth}, .knobs = on_device(basin.grid.runtime)});
    routing.advance(table.rows());
    const Hydrographs& found = routing.hydrographs();
    for (std::size_t row = 0; row < table.rows(); ++row) {
        for (std::size_t column = 1;
             const double value : {found.discharges[2 * row], found.discharges[2 * row + 1],
                                   found.storages[2 * row + 1]}) {
            const std::vector<double>& expected = table.columns[column++];
            CHECK(std::abs(value - expected[row]) <= 1e-5 * std::ranges::max(expected));
        }
    }
    CHECK(std::abs(routing.balance().relative()) < 1e-10);
}

void check_dem(const fs::path& data, const fs::path& name,
               const std::map<std::string, double>& expected) {
    Runtime runtime;
    const auto dem = io::open_raster(data / "dem" / name);
    const auto reference = [&](const char* ending) {
        return data / "ref" / (name.stem().string() + ending);
    };
    const std::vector<double> raw = whole(*dem);
    const Basin basin(runtime, dem->frame, {raw.data()}, 64, {},
                      rectangles(dem->frame.y.cells, expected.at("cell_m"), expected.at("cell_m")));
    const Mosaic& grid = basin.grid;
    if (fs::exists(reference("_filled.tif"))) {
        CHECK(same_bits(basin.filled(), whole(*io::open_raster(reference("_filled.tif")))));
    }
    CHECK(accumulate(grid, basin.codes).at_outlets == expected.at("valid"));

    const Directions network =
        read_directions(grid, *io::open_raster(reference("_d8.tif")), Coding::esri);
    const Accumulation counts = accumulate(grid, network);
    std::vector<double> amounts = basin.values(counts);
    CHECK(same_bits(amounts, whole(*io::open_raster(reference("_acc.tif")))));
    std::erase_if(amounts, [](double amount) { return std::isnan(amount); });
    const SlopeSummary slopes = slope(grid, read_heights(grid, *dem), {});
    for (const auto& found : std::map<std::string, double>{
             {"valid", basin.summary.valid},
             {"raised_cells", basin.summary.raised},
             {"raise_sum_m", basin.summary.raise_sum},
             {"raise_max_m", basin.summary.raise_max},
             {"outlets", counts.outlets},
             {"max_acc", counts.greatest},
             {"max_acc_row", grid.place(counts.greatest_cell).row},
             {"max_acc_col", grid.place(counts.greatest_cell).column},
             {"sum_acc", std::accumulate(amounts.begin(), amounts.end(), 0.0)},
             {"max_strahler", std::ranges::max(find_streams(grid, network, counts, 1).orders)},
             {"interior", slopes.interior},
             {"no_lower_neighbour", slopes.no_lower_neighbour},
             {"angle_mean_deg", slopes.sum / static_cast<double>(slopes.interior)},
             {"angle_max_deg", slopes.greatest}}) {
        CAPTURE(found.first);
        CHECK(std::abs(found.second - expected.at(found.first)) <= 1e-8 * expected.at(found.first));
    }
    if (fs::exists(reference("_hydrograph.csv"))) {
        check_hydrograph(basin, network, counts.greatest_cell, reference("_hydrograph.csv"),
                         name.stem() == "jacksboro" ? 18 : 24);
    }
}

} // namespace

TEST_CASE("real DEMs drain as pyflwdir has it, and their rivers flow as PCRaster has it") {
    const auto data = reference_data("land");
    if (!data || !has_module("gdal")) {
        return;
    }
    std::vector<std::string> names;
    const io::Text text(*data / "ref/river_drainage.csv");
    const io::Table table = io::read_whole_table(
        io::Lines(text),
        std::vector<io::Column>{{.names = {"input"}, .take_text = [&](std::string_view name) {
                                     names.emplace_back(name);
                                 }}});
    REQUIRE(names.size() == 3);
    for (std::size_t row = 0; row < names.size(); ++row) {
        std::map<std::string, double> expected;
        for (std::size_t column = 0; column < table.others.size(); ++column) {
            expected[table.others[column]] = table.columns[column + 1][row];
        }
        CAPTURE(names[row]);
        check_dem(*data, names[row], expected);
    }
}

} // namespace telar::test
