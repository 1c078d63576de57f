#include "../commands.hpp"
#include "checkpoint.hpp"
#include "course.hpp"
#include "ground.hpp"
#include "sections.hpp"
#include "storm.hpp"

#include <telar/tasks/river/catchments.hpp>
#include <telar/tasks/river/inflows.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

constexpr double value_limit = 2e8;

class RiverRoute final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = basin_.drainage_options();
        for (const std::vector<Option>& more :
             {storm_.options(), ground_.options(), gauges_.options()}) {
            all.insert(all.end(), more.begin(), more.end());
        }
        all.insert(
            all.end(),
            {{"--catchments-only", &only_catchments_, "",
              "Route only what drains through the gauges"},
             {"--sections", &sections_, "FILE.csv",
              "Write what enters this river at each section, for `river channel`"},
             {"--step", &step_, "TIME",
              "Between rows (default: round, about a second for each metre of a cell)"},
             {"--substeps", &substeps_, "N", "Compute so many steps for each row"},
             {"--until", &until_, "TIME",
              "Default: until the rain is over, and the flow a tenth of its peak"},
             {"--observed", &observed_, "FILE.csv", "Discharges at the gauges, for NSE and KGE"},
             {"-o,--output", &output_, "FILE.csv", "The hydrographs (default: standard output)"},
             {"--peak", &peak_, "RASTER", "Write each cell's greatest discharge"},
             {"--runoff", &runoff_, "RASTER", "Write the depth that ran off each cell"},
             {"--plot", &plot_, "FILE.png", "Draw the rain and the hydrographs"},
             {"--checkpoint", &course_.checkpoint, "FILE",
              "Written on an interval, on SIGTERM and at the end; the run resumes from it"},
             {"--checkpoint-every", &course_.checkpoint_seconds, "SECONDS", "Default 600"},
             {"--subbasin", &subbasin_, "CELLS", "Of a task, a power of 4; it changes no result"},
             {"--block", &block_, "STEPS", "Likewise"},
             {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    std::vector<Path> inputs() const {
        refuse_if(!sections_.empty() && (gauges_.given() || !observed_.empty()),
                  "with --sections the columns are inflows, so leave out gauges and --observed");
        refuse_if(substeps_ < 1, "--substeps must be 1 or more");
        const bool can_save =
            course_.checkpoint_seconds.value_or(0) >= 0 && !course_.checkpoint.empty();
        refuse_if(course_.checkpoint_seconds && !can_save,
                  "--checkpoint-every is 0 or more, and needs --checkpoint");
        require_extension(output_, ".csv", "-o");
        check_picture(plot_);
        std::vector<Path> all{gauges_.file, sections_, observed_};
        for (const std::vector<Path>& more : {basin_.files(), storm_.files(), ground_.files()}) {
            all.insert(all.end(), more.begin(), more.end());
        }
        return all;
    }

    /// Sets the steps, and returns about how many rows the run has.
    std::size_t plan(std::size_t columns) {
        double shortest = rain_.ends[0];
        for (std::size_t at = 1; at < rain_.ends.size(); ++at) {
            shortest = std::min(shortest, rain_.ends[at] - rain_.ends[at - 1]);
        }
        row_seconds_ =
            step_.empty()
                ? round_step(std::min({std::max(basin_.cell_side(), rain_.ends.back() / 2e4),
                                       std::max(shortest, 1.0), rain_.ends.back() / 10}))
                : seconds_of("--step", step_);
        options_.step = row_seconds_ / substeps_;
        options_.every = substeps_;
        options_.knobs = given_knobs({{"subbasin", subbasin_}, {"block", block_}});
        options_.knobs.insert(basin_.knobs.begin(), basin_.knobs.end());
        const double rows = std::ceil(
            (until_.empty() ? rain_.ends.back() : seconds_of("--until", until_)) / row_seconds_ -
            1e-9);
        const double most = value_limit / static_cast<double>(columns + 3);
        refuse_if(rows > most, "the rows times the columns are more than the limit of 2e8; take a "
                               "longer --step, with --substeps");
        course_.least_rows = static_cast<std::size_t>(std::max(rows, 1.0));
        course_.most_rows =
            until_.empty() ? static_cast<std::size_t>(
                                 std::min(most, rows + std::max(1e5, 30 * 86400 / row_seconds_)))
                           : course_.least_rows;
        const double way = basin_.cell_side() * std::sqrt(basin_.cells());
        return course_.least_rows +
               (until_.empty() ? static_cast<std::size_t>(2 * way / row_seconds_) : 0);
    }

    /// Places the gauges, and returns the land.
    river::Land place(const std::optional<River>& river) {
        const river::Mosaic& grid = *basin_.grid;
        const river::Accumulation areas = upstream_area(grid, basin_.codes, basin_.count());
        if (points_.cells.empty()) {
            points_.cells = {areas.greatest_cell};
        } else if (!river) {
            gauges_.snap(basin_, areas, points_);
        }
        options_.gauges = points_.cells;
        if (river) {
            Points ends;
            std::vector<std::size_t> sections = river->heads;
            sections.push_back(river->mouth);
            for (const std::size_t section : sections) {
                ends.names.push_back(points_.names[section]);
                ends.cells.push_back(points_.cells[section]);
            }
            gauges_.snap(basin_, areas, ends);
            for (std::size_t at = 0; at < sections.size(); ++at) {
                points_.cells[sections[at]] = ends.cells[at];
            }
            inflows_.emplace(grid, basin_.codes, river->sections, points_.cells, options_);
        } else {
            const river::Catchments all(grid, basin_.codes, points_.cells);
            for (std::size_t at = 0; const river::Catchment& catchment : all.outlines(grid)) {
                touching_.push_back(catchment.touches_edge);
                options_.outlets.insert(options_.outlets.end(),
                                        only_catchments_ && all.below[at] == 0 ? 1 : 0,
                                        all.points[at]);
                ++at;
            }
        }
        areas_ = values_at(grid, areas, options_.gauges);
        return ground_.land(basin_, areas);
    }

    Timetable tabulate(const river::Hydrographs& found) const {
        Timetable table{storm_.origin, row_seconds_, row_seconds_, found.records()};
        for (const std::string& name : points_.names) {
            table.names.push_back("q_" + name + "_m3s");
        }
        table.names.insert(table.names.end(), {"q_all_outlets_m3s", "storage_m3", "rain_mm"});
        table.value = [&](std::size_t row, std::size_t column) {
            if (column < found.columns) {
                return inflows_ && column + 1 < found.columns
                           ? (*inflows_)(found, row, column)
                           : found.discharges[row * found.columns + column];
            }
            return column == found.columns
                       ? found.storages[(row + 1) * found.columns - 1]
                       : 1000 * (found.rain[row] - (row == 0 ? 0 : found.rain[row - 1]));
        };
        return table;
    }

    void tell(Job& job, const river::Routing& routing, const Timetable& table,
              const Observed& observed) const {
        const river::RoutingSummary& summary = routing.summary();
        const double courant = routing.courant();
        job.report["choices"].update({{"routing", summary.settings}, {"step_s", options_.step}});
        Json& result = job.report["result"] = basin_.describe();
        result.update({{"cells", summary.cells},
                       {"area_km2", summary.area / 1e6},
                       {"steps", routing.hydrographs().steps},
                       {"at_least_slope", summary.at_least_slope},
                       {"courant", courant}});
        job.say(fmt::format("{} through {} of {:g} s; {} have the least slope, {:.4g} m³ of "
                            "depressions are filled, and the Courant number reaches {:.3g}",
                            counted(summary.cells, "cell"),
                            counted(routing.hydrographs().steps, "step"), options_.step,
                            summary.at_least_slope, basin_.filling.volume, courant));
        job.say(storm_.describe(rain_, routing.hydrographs().rain.back()));
        for (std::size_t at = 0; at < points_.names.size(); ++at) {
            river::Series series = table.series(at);
            series.times.insert(series.times.begin(), 0);
            series.values.insert(series.values.begin(), 0);
            const std::size_t peak =
                std::ranges::max_element(series.values) - series.values.begin();
            const auto [row, column] = basin_.grid->place(options_.gauges[at]);
            Json entry{{"name", points_.names[at]},       {"x", basin_.dem->frame.x[column]},
                       {"y", basin_.dem->frame.y[row]},   {"area_km2", areas_[at] / 1e6},
                       {"peak_m3s", series.values[peak]}, {"peak_t_s", series.times[peak]}};
            if (!inflows_) {
                entry.update({{"volume_m3", routing.hydrographs().volumes[at]},
                              {"touches_edge", bool{touching_[at]}}});
                job.say(fmt::format("{} ({:.6g} km²{}): {} {:.6g} m³/s at {:g} s",
                                    io::excerpt(points_.names[at]), areas_[at] / 1e6,
                                    touching_[at] ? ", touching the edge of the data" : "",
                                    peak == table.rows ? "still rising, to" : "a peak of",
                                    series.values[peak], series.times[peak]));
            }
            observed.score(job, at, series, entry);
            result["gauges"].push_back(entry);
        }
        result["balance"] = tell_balance(job, routing.balance(), "rain");
    }

    void draw_run(const Timetable& table, const Observed& observed) const {
        river::Series rain = table.series(table.names.size() - 1);
        std::ranges::for_each(rain.values, [&](double& depth) { depth *= 3600 / row_seconds_; });
        std::vector<std::size_t> shown(points_.names.size());
        std::iota(shown.begin(), shown.end(), 0);
        io::write_charts(
            plot_, {basin_.dem->path.filename().string(),
                    {{"", table.time_label(), "Mean rain (mm/h)", false, {table.curve("", rain)}},
                     observed.panel(table, shown)}});
    }

    void write_map(Job& job, const Path& path, io::Band band,
                   const std::vector<double>& cells) const {
        write_grids(job, path, basin_.plan(std::move(band)), [&](const GridSink& sink) {
            sink(0, {0, basin_.dem->frame.y.cells}, {cells.data()});
        });
    }

    void run(const Common& given) override {
        const Common common = basin_.with_device(given);
        Job job(common, {output_, peak_, runoff_, plot_, course_.checkpoint}, inputs());
        basin_.open();
        check_grid(peak_, basin_.plan({}));
        check_grid(runoff_, basin_.plan({}));
        rain_ = storm_.read(basin_);
        const std::optional<River> river =
            sections_.empty() ? std::nullopt : std::optional(River(sections_, true));
        points_ = river ? basin_.locate(river->places, river->names()) : gauges_.read(basin_);
        points_.names.resize(std::max<std::size_t>(points_.names.size(), 1), "main_outlet");
        const Observed observed(observed_, basin_.marks, points_.names, storm_.origin,
                                points_.names.size() == 1 ? std::optional<std::size_t>(0)
                                                          : std::nullopt);
        const double steps = static_cast<double>(plan(points_.names.size())) * substeps_;
        ground_.read(basin_);
        job.lap("read");
        Runtime& runtime = job.start(river::drainage_flops(basin_.cells()) +
                                         river::routing_flops(basin_.cells(), steps),
                                     river::routing_bytes(basin_.cells()));
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        basin_.load(job, runtime);
        basin_.drain(job);
        const river::Land land = place(river);

        river::Routing routing(*basin_.grid, basin_.codes, basin_.heights, land, rain_, options_);
        if (!course_.checkpoint.empty()) {
            course_.print = fingerprint(*basin_.grid, basin_.codes, basin_.heights, land, options_);
        }
        course_.follow(job, runtime, routing, rain_, options_);
        job.computed();
        const Timetable table = tabulate(routing.hydrographs());
        if (job.leads()) {
            table.write(output_);
        }
        if (job.leads() && !plot_.empty()) {
            draw_run(table, observed);
        }
        if (!peak_.empty()) {
            write_map(job, peak_, {"peak discharge", "m3/s"}, routing.state().peaks);
        }
        if (!runoff_.empty()) {
            std::vector<double> depths = routing.runoff();
            std::ranges::for_each(depths, [](double& depth) { depth *= 1000; });
            write_map(job, runoff_, {"runoff", "mm"}, depths);
        }
        tell(job, routing, table, observed);
        job.finish();
    }

    Basin basin_;
    Storm storm_;
    Ground ground_;
    Gauges gauges_;
    Path sections_, observed_, output_, peak_, runoff_, plot_;
    Course course_;
    std::string step_, until_, subbasin_, block_;

    int substeps_ = 1;
    bool only_catchments_ = false, dry_run_ = false;

    river::Rain rain_;
    river::RoutingOptions options_;
    std::optional<river::Inflows> inflows_;
    Points points_;
    std::vector<double> areas_;
    std::vector<bool> touching_;
    double row_seconds_ = 0;
};

} // namespace

std::unique_ptr<Command> river_route() {
    return std::make_unique<RiverRoute>();
}

} // namespace telar::app
