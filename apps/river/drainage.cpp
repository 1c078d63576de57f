#include "../commands.hpp"
#include "features.hpp"

#include <fmt/core.h>

namespace telar::app {
namespace {

using io::Stored;

class RiverDrainage final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = basin_.drainage_options();
        std::ranges::move(gauges_.options(), std::back_inserter(all));
        all.insert(
            all.end(),
            {{"-o,--output", &folder_, "DIR",
              "For the filled heights, directions, accumulation, streams and catchments"},
             {"--stream-area", &stream_area_, "KM2",
              "Where a stream begins (default: 1, or a hundredth of the largest basin if that is "
              "less)"},
             {"--weights", &weights_, "RASTER",
              "Also accumulate these, times each cell's area if --per-area"},
             {"--per-area", &per_area_, "",
              "The weights are for a square metre, as a depth of runoff is"},
             {"--also", &also_, "MAP,...", "More maps: area, flow-length, height-above-stream"},
             {"--plot", &plot_, "FILE.png", "Draw the heights and the upstream area"},
             {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    std::vector<Path> outputs() {
        names_ = {"filled.tif", "directions.tif", "accumulation.tif", "streams.tif",
                  "streams.geojson"};
        const std::vector<std::string> extras{"area", "flow-length", "height-above-stream"};
        for (const std::string& word : also_) {
            if (const std::string name = extras[pick("--also", word, extras)] + ".tif";
                !wants(name)) {
                names_.push_back(name);
            }
        }
        if (gauges_.given()) {
            names_.insert(names_.end(), {"catchments.tif", "catchments.geojson"});
        }
        names_.insert(names_.end(), weights_.empty() ? 0 : 1, "weighted.tif");
        refuse_if(folder_.empty() && (!also_.empty() || !weights_.empty()),
                  "--also and --weights need -o DIR");
        refuse_if(per_area_ && weights_.empty(), "--per-area needs --weights");
        refuse_if(io::names_grid(folder_), "-o names a folder here, not a file");
        names_.resize(folder_.empty() || dry_run_ ? 0 : names_.size());
        std::error_code error;
        if (!names_.empty() && std::filesystem::exists(basin_.files()[0], error)) {
            std::filesystem::create_directories(folder_, error);
        }
        std::vector<Path> paths{plot_};
        for (const std::string& name : std::filesystem::exists(basin_.files()[0], error)
                                           ? names_
                                           : std::vector<std::string>()) {
            paths.push_back(folder_ / name);
        }
        return paths;
    }

    bool wants(const std::string& name) const { return std::ranges::count(names_, name) > 0; }

    void write(Job& job, const std::string& name, const io::RasterPlan& plan,
               const io::Producer& produce) const {
        if (wants(name)) {
            job.computed();
            write_grids(job, folder_ / name, plan, produce);
        }
    }

    void write(Job& job, const std::string& name, const io::RasterPlan& plan,
               const river::Amounts& amounts) const {
        write(job, name, plan,
              [&](const GridSink& sink) { write_amounts(*basin_.grid, amounts, sink); });
    }

    io::RasterPlan heights_plan(const char* name) const {
        io::RasterPlan plan = basin_.plan({name, "m"});
        plan.single = !basin_.dem->whole.wide;
        return plan;
    }

    river::Accumulation count(Job& job, Json& result) const {
        const river::Mosaic& grid = *basin_.grid;
        job.computed();
        const double conditioned = job.report["seconds"]["compute"];
        river::Accumulation counts = basin_.count();
        job.computed();
        result["seconds"] = {
            {"condition", conditioned},
            {"accumulate", job.report["seconds"]["compute"].get<double>() - conditioned}};
        result.update({{"outlets", counts.outlets},
                       {"cells_at_outlets", counts.at_outlets},
                       {"max_acc", counts.greatest},
                       {"max_acc_row", grid.place(counts.greatest_cell).row},
                       {"max_acc_col", grid.place(counts.greatest_cell).column}});
        job.say(fmt::format(
            "{}, of which {:.0f} reach {}; {} raised by up to {:.4g} m, which fills {:.4g} m³",
            counted(basin_.filling.valid, "cell"), counts.at_outlets,
            counted(counts.outlets, "outlet"), basin_.filling.raised, basin_.filling.raise_max,
            basin_.filling.volume));
        write(job, "accumulation.tif", basin_.plan({"upstream cells", ""}, Stored::word), counts);
        return counts;
    }

    void streams(Job& job, const river::Accumulation& areas, Json& result) const {
        const river::Mosaic& grid = *basin_.grid;
        const double cell = std::pow(basin_.cell_side(), 2);
        const double threshold = stream_area_
                                     ? *stream_area_ * 1e6
                                     : std::max(std::min(1e6, areas.greatest / 100), 10 * cell);
        const river::Streams found =
            find_streams(grid, basin_.codes, areas, threshold * (1 - 1e-12));
        const int order = found.orders.empty() ? 0 : std::ranges::max(found.orders);
        result.update({{"max_area_km2", areas.greatest / 1e6},
                       {"stream_area_km2", threshold / 1e6},
                       {"reaches", found.reaches.size()},
                       {"max_strahler", order}});
        job.say(fmt::format(
            "the largest basin has {:.6g} km²; streams from {:.3g} km²: {} up to order {}",
            areas.greatest / 1e6, threshold / 1e6, found.reaches.size(), order));
        write(job, "streams.tif", basin_.plan({"Strahler order", ""}, Stored::byte),
              [&](const GridSink& sink) { write_orders(grid, found, areas, sink); });
        write(job, "height-above-stream.tif", heights_plan("height above stream"),
              [&](const GridSink& sink) {
                  write_heights_above(grid, found, basin_.codes, basin_.heights, sink);
              });
        if (job.leads() && wants("streams.geojson")) {
            write_streams(folder_ / "streams.geojson", basin_, found);
            job.lap("write");
        }
    }

    void catchments(Job& job, const Points& points, std::span<const double> areas,
                    Json& list) const {
        const river::Mosaic& grid = *basin_.grid;
        const river::Catchments found(grid, basin_.codes, points.cells);
        const std::vector<river::Catchment> outlines = found.outlines(grid);
        for (std::size_t at = 0; at < areas.size(); ++at) {
            const auto [row, column] = grid.place(points.cells[at]);
            list.push_back({{"id", at + 1},
                            {"name", points.names[at]},
                            {"x", grid.frame.x[column]},
                            {"y", grid.frame.y[row]},
                            {"area_km2", areas[at] / 1e6},
                            {"flows_to", found.below[at] > 0 ? Json(found.below[at]) : Json()},
                            {"touches_edge", outlines[at].touches_edge}});
            job.say(fmt::format("{} at {:.9g}, {:.9g}: {:.6g} km²{}", io::excerpt(points.names[at]),
                                grid.frame.x[column], grid.frame.y[row], areas[at] / 1e6,
                                outlines[at].touches_edge
                                    ? "; it touches the edge of the data, and may be cut off"
                                    : ""));
        }
        write(job, "catchments.tif", basin_.plan({"catchment", ""}, Stored::word), found.labels);
        if (job.leads() && wants("catchments.geojson")) {
            write_catchments(folder_ / "catchments.geojson", basin_, outlines, list);
            job.lap("write");
        }
    }

    void draw_basin(Job& job, const river::Amounts& areas) const {
        Thumbnail picture(basin_.dem->frame, 2);
        write_heights(*basin_.grid, basin_.heights,
                      [&](std::size_t, Range rows, Cells cells) { picture.take(0, rows, cells); });
        write_amounts(*basin_.grid, areas, [&](std::size_t, Range rows, Cells cells) {
            picture.take_greatest(1, rows, cells);
        });
        std::ranges::for_each(picture.layers[1], [](double& area) { area = std::log10(area); });
        io::Map map = picture.map(basin_.dem->path.filename().string());
        map.panels = {{"Filled height", "m", std::move(picture.layers[0])},
                      {"Upstream area", "log₁₀ m²", std::move(picture.layers[1])}};
        if (job.leads()) {
            draw(plot_, std::move(map), basin_.geographic, basin_.dem->file->coordinate_unit);
        }
        job.lap("write");
    }

    /// Returns the points' areas. Each map is dropped before the next is made.
    std::vector<double> by_area(Job& job, Points& points, Json& result) const {
        const river::Accumulation areas =
            upstream_area(*basin_.grid, basin_.codes, count(job, result));
        gauges_.snap(basin_, areas, points);
        write(job, "area.tif", basin_.plan({"upstream area", "m2"}), areas);
        streams(job, areas, result);
        if (!plot_.empty()) {
            draw_basin(job, areas);
        }
        return values_at(*basin_.grid, areas, points.cells);
    }

    void run(const Common& given) override {
        const Common common = basin_.with_device(given);
        std::vector<Path> inputs = basin_.files();
        inputs.insert(inputs.end(), {gauges_.file, weights_});
        refuse_if(std::clamp(stream_area_.value_or(0), 0.0, 1e9) != stream_area_.value_or(0),
                  "--stream-area must be 0 or more");
        Job job(common, outputs(), inputs);
        basin_.open();
        check_picture(plot_);
        Points points = gauges_.read(basin_);
        const auto weights = weights_.empty() ? nullptr : basin_.open_beside(weights_);
        job.lap("read");
        Runtime& runtime = job.start(river::drainage_flops(basin_.cells()),
                                     river::drainage_bytes(basin_.cells(), basin_.dem->whole.wide));
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        basin_.load(job, runtime);
        basin_.drain(job);
        const river::Mosaic& grid = *basin_.grid;
        Json result = basin_.describe();
        const std::vector<double> areas = by_area(job, points, result);
        write(job, "filled.tif", heights_plan("filled height"),
              [&](const GridSink& sink) { write_heights(grid, basin_.heights, sink); });
        write(job, "directions.tif", basin_.plan({"direction", ""}, Stored::byte),
              [&](const GridSink& sink) {
                  write_directions(grid, basin_.codes, basin_.coding, sink);
              });
        basin_.heights = {};
        if (!points.cells.empty()) {
            catchments(job, points, areas, result["catchments"]);
        }
        if (wants("flow-length.tif")) {
            write(job, "flow-length.tif", basin_.plan({"flow length", "m"}),
                  flow_length(grid, basin_.codes));
        }
        if (weights) {
            const river::Accumulation sums = about(
                weights_, [&] { return accumulate(grid, basin_.codes, *weights, per_area_); });
            weights->require_declared_gaps();
            result["weight_at_outlets"] = sums.at_outlets;
            write(job, "weighted.tif", basin_.plan({"upstream weight", ""}), sums);
        }
        job.computed();
        job.report["result"] = result;
        for (const char* name : {"area.tif", "flow-length.tif", "height-above-stream.tif",
                                 "catchments.tif", "catchments.geojson", "weighted.tif"}) {
            if (!folder_.empty() && !wants(name) && std::filesystem::exists(folder_ / name)) {
                job.say(fmt::format("warning: {} is left from an earlier run",
                                    (folder_ / name).string()));
            }
        }
        job.finish();
    }

    Basin basin_;
    Gauges gauges_;
    Path folder_, weights_, plot_;
    std::optional<double> stream_area_;
    std::vector<std::string> also_, names_;
    bool per_area_ = false, dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> river_drainage() {
    return std::make_unique<RiverDrainage>();
}

} // namespace telar::app
