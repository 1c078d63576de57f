#include "../../support/support.hpp"

#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>
#include <telar/tasks/terrain/fit.hpp>

using namespace telar;
using namespace telar::terrain;

namespace {

/// Its rows begin with an input, a set of terms and a degree.
struct Reference {
    Reference(const std::filesystem::path& path, const char* first, const char* second) {
        table = io::read_table(
            path,
            std::vector<io::Column>{
                {{"degree"}},
                {{first}},
                {{second}},
                {{"input"}, {}, {}, [&](std::string_view text) { inputs.emplace_back(text); }},
                {{"terms"}, {}, {}, [&](std::string_view text) {
                     totals.push_back(text == "total");
                 }}});
    }
    auto key(std::size_t row) const {
        return std::tuple(inputs[row], totals[row],
                          static_cast<std::size_t>(table.columns[0][row]));
    }

    std::vector<std::string> inputs;
    std::vector<bool> totals;
    io::Table table;
};

} // namespace

TEST_CASE("three DEMs and the Swiss gauges give their reference fits") {
    const auto data = test::reference_data("land");
    if (!data || !test::has_module("gdal")) {
        return;
    }
    Runtime runtime;
    const Reference fits(*data / "ref/terrain_fit.csv", "rmse", "r2");
    const Reference values(*data / "ref/terrain_values.csv", "index", "fitted");
    const io::Table gauges = io::read_table(*data / "stations/sic97.csv",
                                            std::vector<io::Column>{{{"x"}}, {{"y"}}, {{"rain"}}});
    const Points points{gauges.columns[0], gauges.columns[1], gauges.columns[2]};
    std::size_t compared = 0;
    for (std::size_t row = 0; row < fits.table.rows(); ++row) {
        const auto [input, total, degree] = fits.key(row);
        const std::string label = input + ", " + Terms{total, degree, degree}.describe();
        INFO(label);
        Fit found;
        std::vector<double> trend;
        if (input == "sic97.csv") {
            found = fit(runtime, points, {{total, degree, degree}});
            trend = emit(runtime, points, found, Quantity::trend);
        } else {
            const auto raster = io::open_raster(*data / "dem" / input);
            GridData grid(runtime, *raster);
            found = grid.fit({{total, degree, degree}});
            grid.emit(found, Quantity::trend, [&](std::size_t, Range rows, Cells cells) {
                std::copy_n(static_cast<const double*>(cells.data),
                            rows.size() * raster->frame.x.cells, std::back_inserter(trend));
            });
        }
        CHECK(std::abs(found.rmse / fits.table.columns[1][row] - 1) < 1e-9);
        CHECK(std::abs(found.r2 - fits.table.columns[2][row]) < 1e-9);
        // Three times the spread is less than the range of these data.
        const double tolerance =
            (found.method == "separable" ? 1e-9 : 1e-6) * 3 * found.levels[0].rmse;
        for (std::size_t at = 0; at < values.table.rows(); ++at) {
            if (values.key(at) == fits.key(row)) {
                CHECK(std::abs(trend[static_cast<std::size_t>(values.table.columns[1][at])] -
                               values.table.columns[2][at]) < tolerance);
                ++compared;
            }
        }
    }
    CHECK(compared == values.table.rows());
}
