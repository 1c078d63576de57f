#include "../commands.hpp"
#include "basin.hpp"

#include <fmt/core.h>

namespace telar::app {
namespace {

class RiverSlope final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = basin_.dem_options();
        all.insert(
            all.end(),
            {{"-o,--output", &output_, "FILE", "The angles in degrees, in .tif, .nc, .asc or .csv"},
             {"--precision", &precision_, "NAME", "Of that file: double (default) or single"},
             {"--pit-rise", &rises_, "", "A pit gets the angle of its gentlest rise, and not 0"},
             {"--plot", &plot_, "FILE.png", "Draw the angles"},
             {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    void run(const Common& given) override {
        const Common common = basin_.with_device(given);
        Job job(common, {output_, plot_}, basin_.files());
        basin_.open();
        io::RasterPlan plan = basin_.plan({"slope", "degree"});
        plan.single = pick("--precision", precision_, {"double", "single"}) == 1;
        check_grid(output_, plan);
        check_picture(plot_);
        job.lap("read");
        Runtime& runtime = job.start(100 * static_cast<double>(basin_.cells()),
                                     river::drainage_bytes(basin_.cells(), basin_.dem->whole.wide));
        if (dry_run_) {
            job.forecast_only();
            return;
        }

        basin_.load(job, runtime);
        river::SlopeSummary found;
        Thumbnail picture(plan.frame, plot_.empty() ? 0 : 1);
        write_grids(
            job, output_, plan,
            [&](const GridSink& sink) {
                found = slope(*basin_.grid, basin_.heights, sink, rises_);
            },
            [&](std::size_t, Range rows, Cells cells) { picture.take(0, rows, cells); });
        const double mean = found.sum / static_cast<double>(found.interior);
        job.report["result"] = {{"interior", found.interior},
                                {"no_lower_neighbour", found.no_lower_neighbour},
                                {"angle_mean_deg", mean},
                                {"angle_max_deg", found.greatest}};
        if (job.leads() && !plot_.empty()) {
            io::Map map = picture.map(basin_.dem->path.filename().string());
            map.panels = {{"Steepest slope", "°", std::move(picture.layers[0])}};
            draw(plot_, std::move(map), basin_.geographic, plan.coordinate_unit);
        }
        job.say(found.interior == 0 ? "no cell has eight neighbours, so none has an angle"
                                    : fmt::format("{} with eight neighbours: mean {:.4g}°, "
                                                  "steepest {:.4g}°, {} with no lower neighbour",
                                                  counted(found.interior, "cell"), mean,
                                                  found.greatest, found.no_lower_neighbour));
        job.finish();
    }

    Basin basin_;
    Path output_, plot_;
    std::string precision_;
    bool rises_ = false, dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> river_slope() {
    return std::make_unique<RiverSlope>();
}

} // namespace telar::app
