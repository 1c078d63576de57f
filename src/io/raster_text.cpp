#include <telar/io/raster_text.hpp>
#include <telar/io/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace telar::io {
namespace {

void append(std::string& line, double value, bool single) {
    // fmt would print the sign of a NaN.
    value = std::isnan(value) ? std::abs(value) : value;
    single ? fmt::format_to(std::back_inserter(line), "{}", static_cast<float>(value))
           : fmt::format_to(std::back_inserter(line), "{}", value);
}

} // namespace

void write_esri_ascii(std::ostream& stream, const RasterPlan& plan,
                      std::span<const double> values) {
    const auto& [x, y] = plan.frame;
    double mark = -9999;
    while (std::ranges::any_of(
        values, [&](double value) { return std::abs(value - mark) < 1e-6 * -mark; })) {
        mark = 10 * mark - 9;
    }
    const auto low = [](const Ruler& ruler) {
        return std::min(ruler.edge, ruler.edge + ruler.step * static_cast<double>(ruler.cells));
    };
    stream << fmt::format(
        "ncols {}\nnrows {}\nxllcorner {}\nyllcorner {}\ncellsize {}\nNODATA_value {}\n", x.cells,
        y.cells, low(x), low(y), std::abs(x.step), mark);
    std::string line;
    for (std::size_t row = 0; row < y.cells; ++row, line.clear()) {
        for (std::size_t column = 0; column < x.cells; ++column) {
            const double value = values[(y.step < 0 ? row : y.cells - 1 - row) * x.cells +
                                        (x.step > 0 ? column : x.cells - 1 - column)];
            append(line, std::isnan(value) ? mark : value, plan.single);
            line += column + 1 < x.cells ? ' ' : '\n';
        }
        stream << line;
    }
}

void write_cell_table(std::ostream& stream, const RasterPlan& plan,
                      std::span<const double> values) {
    const auto& [x, y] = plan.frame;
    const bool series = !plan.quantity.empty();
    std::string line = std::string(series ? "date," : "") + (plan.geographic ? "lon,lat" : "x,y");
    for (const Band& band : series ? std::vector<Band>{{plan.quantity, ""}} : plan.bands) {
        line += ',' + text_field(band.name);
    }
    stream << line << '\n';
    for (std::size_t row = 0; row < y.cells * (series ? plan.bands.size() : 1); ++row) {
        line.clear();
        const std::string start = series ? text_field(plan.bands[row / y.cells].name) + ',' : "";
        for (std::size_t column = 0; column < x.cells; ++column) {
            fmt::format_to(std::back_inserter(line), "{}{},{}", start, x[column], y[row % y.cells]);
            for (std::size_t band = 0; band < (series ? 1 : plan.bands.size()); ++band) {
                append(line += ',', values[(band * y.cells + row) * x.cells + column], plan.single);
            }
            line += '\n';
        }
        stream << line;
    }
}

} // namespace telar::io
