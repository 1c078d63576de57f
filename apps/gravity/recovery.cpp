#include "recovery.hpp"

#include "inputs.hpp"

#include <telar/io/output.hpp>
#include <telar/io/picture.hpp>
#include <telar/io/vtk.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

constexpr double air = -100;

/// The mesh without its padding: under the stations, and no deeper than they are wide.
Box core_of(const gravity::InverseProblem& problem) {
    Box mesh;
    for (const Box& cell : problem.cells) {
        mesh.include(cell.low);
        mesh.include(cell.high);
    }
    Box survey;
    std::ranges::for_each(problem.stations, [&](const Point& station) { survey.include(station); });
    const double width = std::max(survey.side(0), survey.side(1));
    Box core = mesh;
    for (int axis = 0; axis < 2; ++axis) {
        core.low[axis] = std::max(mesh.low[axis], survey.low[axis] - 0.1 * width);
        core.high[axis] = std::min(mesh.high[axis], survey.high[axis] + 0.1 * width);
    }
    core.low[2] = std::max(mesh.low[2], std::min(survey.low[2], mesh.high[2]) - width);
    return core.side(0) > 0 && core.side(1) > 0 && core.side(2) > 0 ? core : mesh;
}

/// The model on the plane through a point that spans two axes.
io::MapPanel cut(const Recovery& recovery, const Box& core, const Point& through, int a, int b) {
    constexpr std::array names{"Easting", "Northing", "Upward"};
    const bool magnetic = recovery.observed.magnetic;
    const int normal = 3 - a - b;
    const auto [name, unit] = Recovery::quantity(magnetic);
    io::MapPanel panel{
        fmt::format("{} at {} {:.0f} m", name, io::folded(names.at(normal)), through[normal]),
        unit,
        {},
        {},
        {},
        names.at(a),
        names.at(b)};
    const double step = std::max(core.side(a), core.side(b)) / 270;
    const auto pixel = [&](int axis, double at) {
        const double most = std::max(2.0, std::ceil(core.side(axis) / step - 0.5));
        return static_cast<std::size_t>(
            std::clamp(std::ceil((at - core.low[axis]) / step - 0.5), 0.0, most));
    };
    const std::size_t across = pixel(a, Box::far);
    for (std::size_t j = 0; j < pixel(b, Box::far); ++j) {
        for (std::size_t i = 0; i < across; ++i) {
            panel.x.push_back(core.low[a] + (static_cast<double>(i) + 0.5) * step);
            panel.y.push_back(core.low[b] + (static_cast<double>(j) + 0.5) * step);
        }
    }
    panel.values.assign(panel.x.size(), NAN);
    for (auto value = recovery.result.model.begin();
         const Box& cell : recovery.observed.problem.cells) {
        const bool crossed =
            cell.low[normal] <= through[normal] && through[normal] < cell.high[normal];
        for (std::size_t j = pixel(b, cell.low[b]); crossed && j < pixel(b, cell.high[b]); ++j) {
            const auto row = panel.values.begin() +
                             static_cast<std::ptrdiff_t>(j * across + pixel(a, cell.low[a]));
            std::fill_n(row, pixel(a, cell.high[a]) - pixel(a, cell.low[a]),
                        *value / Recovery::scale(magnetic));
        }
        ++value;
    }
    return panel;
}

} // namespace

Quantity Recovery::quantity(bool magnetic) {
    return magnetic ? Quantity{"susceptibility", "SI"} : Quantity{"density", "g/cm³"};
}

double Recovery::scale(bool magnetic) {
    return magnetic ? 1 : kilograms_per_gram_unit;
}

void Recovery::write_model(const Path& path) const {
    std::vector<double> values(active.size());
    std::ranges::transform(active, values.begin(),
                           [&, next = result.model.begin()](bool is_active) mutable {
                               return is_active ? *next++ / scale(observed.magnetic) : air;
                           });
    io::write_ubc_model(path, values);
}

void Recovery::write_cells(const Path& vtu) const {
    const io::CellArray values{quantity(observed.magnetic).name, [&](std::size_t cell) {
                                   return result.model[cell] / scale(observed.magnetic);
                               }};
    io::write_vtu(vtu, observed.problem.cells, {&values, 1});
}

void Recovery::write_predicted(const Path& csv) const {
    Survey survey{observed.problem.stations, {}};
    for (const auto& [name, unit] : observed.columns) {
        survey.columns.insert(survey.columns.end(),
                              {{name, unit}, {name + "_observed", unit}, {name + "_error", unit}});
    }
    for (std::size_t datum = 0; datum < result.predicted.size(); ++datum) {
        survey.result.values.insert(survey.result.values.end(),
                                    {result.predicted[datum], observed.problem.data[datum],
                                     observed.problem.errors[datum]});
    }
    io::write_file(csv, [&](std::ostream& stream) { survey.write_table(stream); });
}

void Recovery::draw(const Path& png) const {
    const gravity::InverseProblem& problem = observed.problem;
    const auto& [name, unit] = observed.columns.front();
    io::Map map{fmt::format("Inversion of {} for {}: misfit {:.3g}",
                            counted(problem.stations.size(), "station"),
                            counted(problem.cells.size(), "cell"), result.misfit),
                {},
                {},
                {{name + " observed", unit, {}},
                 {name + " predicted", unit, {}},
                 {"(observed − predicted) / error", "", {}}}};
    for (std::size_t datum = 0; const Point& station : problem.stations) {
        map.x.push_back(station[0]);
        map.y.push_back(station[1]);
        map.panels[0].values.push_back(problem.data[datum]);
        map.panels[1].values.push_back(result.predicted[datum]);
        map.panels[2].values.push_back((problem.data[datum] - result.predicted[datum]) /
                                       problem.errors[datum]);
        datum += observed.columns.size();
    }
    map.panels[1].scale = map.panels[0].values;
    const Box core = core_of(problem);
    Point through{core.centre(0), core.centre(1), core.centre(2)};
    double strongest = 0;
    for (auto value = result.model.begin(); const Box& cell : problem.cells) {
        const Point centre{cell.centre(0), cell.centre(1), cell.centre(2)};
        if (const double size = std::abs(*value++); size > strongest && core.contains(centre)) {
            strongest = size;
            through = centre;
        }
    }
    map.panels.insert(map.panels.end(),
                      {cut(*this, core, through, 0, 1), cut(*this, core, through, 0, 2),
                       cut(*this, core, through, 1, 2)});
    io::write_map(png, map);
}

void Recovery::describe(Json& report) const {
    const gravity::InversionOptions& options = result.options;
    report["choices"].update({{"method", "tree"},
                              {"tolerance", options.tolerance.value_or(0)},
                              {"length", options.length.value_or(0)},
                              {"depth_exponent", options.depth_exponent.value_or(0)},
                              {"compact", options.compact}});
    report["error_estimate"] = result.error_estimate;
    Json& summary = report["result"];
    const auto [least, most] = std::ranges::minmax(result.model);
    summary["converged"] = result.failure.empty();
    summary["misfit"] = result.misfit;
    summary["model"] = {{"unit", quantity(observed.magnetic).unit},
                        {"min", least / scale(observed.magnetic)},
                        {"max", most / scale(observed.magnetic)}};
    summary["steps"] = Json::array();
    for (const gravity::InversionStep& step : result.steps) {
        summary["steps"].push_back({{"beta", step.beta},
                                    {"misfit", step.misfit},
                                    {"model_norm", step.model_norm},
                                    {"iterations", step.iterations}});
    }
}

} // namespace telar::app
