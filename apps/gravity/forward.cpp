#include "../commands.hpp"
#include "inputs.hpp"
#include "survey.hpp"

#include <telar/io/output.hpp>
#include <telar/io/picture.hpp>
#include <telar/io/raster.hpp>

#include <fmt/core.h>

#include <iostream>

namespace telar::app {
namespace {

class GravityForward final : public Command {
    std::vector<Option> options() override {
        return {
            {"--prisms", &prisms_, "FILE",
             "A table of west, east, south, north, bottom, top (m) and density (kg/m³)"},
            {"--mesh", &mesh_, "FILE", "A UBC-GIF tensor or octree mesh"},
            {"--model", &model_, "FILE", "Its UBC-GIF model, in g/cm³"},
            {"--dem", &dem_, "FILE", "A raster of heights in m; each cell is a prism"},
            {"--density", &density_, "KG/M3", "Of the DEM's rock (default 2670)"},
            {"--reference", &reference_, "M",
             "The level on which the DEM's prisms stand (default 0)"},
            {"--water-density", &water_density_, "KG/M3",
             "Of what covers the DEM below that level (default 1040)"},
            {"--no-data", &no_data_, "VALUE", "Marks the model's or the DEM's empty cells"},
            {"--stations", &stations_, "FILE",
             "A table of easting, northing and upward (m), or UBC-GIF observations"},
            {"--grid", &grid_, "W,E,S,N,NX,NY,UP", "A level grid of stations, ends included"},
            {"--fields", &fields_, "NAMES",
             "potential (J/kg); g_e, g_n, g_z (mGal); g_ee, g_nn, g_zz, g_en, g_ez, g_nz (Eötvös); "
             "vector, tensor or all. z points down. Default g_z"},
            {"-o,--output", &output_, "FILE",
             ".csv, or with --grid .tif or .nc (default: CSV on standard output)"},
            {"--plot", &plot_, "FILE.png", "A map of each field"},
            {"--tolerance", &forward_.tolerance, "T",
             "The largest error over each field's peak (default 1e-9)"},
            {"--precision", &knobs_["precision"], "double|mixed",
             "Default: mixed where the tolerance allows"},
            {"--method", &method_, "direct", "Every prism at every station"},
            {"--split", &knobs_["split"], "stations|prisms", "What ranks and devices share out"},
            {"--threads", &knobs_["threads"], "N", "Threads in a CUDA block: 32, 64, 128 or 256"},
            {"--blocks", &knobs_["blocks"], "N",
             "CUDA blocks in a launch: 14, 224, 3584, or 0 to fill the card"},
            {"--G", &forward_.gravitational_constant, "G",
             "The gravitational constant (default 6.6743e-11)"},
            {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"},
        };
    }

    void check_usage() const {
        refuse_if(mesh_.empty() != model_.empty(), "--mesh and --model go together");
        refuse_if(std::ranges::count(std::array{prisms_, mesh_, dem_}, Path()) != 2,
                  "give one of --prisms, --mesh with --model, or --dem");
        refuse_if(stations_.empty() == grid_.empty(), "give one of --stations or --grid");
        refuse_if(dem_.empty() && (density_ || reference_ || water_density_),
                  "--density, --reference and --water-density apply to --dem alone");
        refuse_if(!prisms_.empty() && no_data_, "--no-data applies to --model and --dem alone");
        refuse_if(method_ != "direct" && method_ != "auto", "--method must be direct or auto");
        if (io::names_grid(output_)) {
            refuse_if(grid_.empty(),
                      "-o writes a .tif or .nc file only with --grid; else a .csv file");
            const std::vector<Point> nodes = grid_stations(grid_);
            refuse_if(nodes.front()[0] == nodes.back()[0] || nodes.front()[1] == nodes.back()[1],
                      "a .tif or .nc file needs at least two stations each way");
            io::check_grids();
        } else {
            require_extension(output_, ".csv", "-o, unless it is .tif or .nc,");
        }
        require_extension(plot_, ".png", "--plot");
    }

    GravityModel read_model() const {
        if (!dem_.empty()) {
            return read_dem(dem_, density_.value_or(2670), reference_.value_or(0),
                            water_density_.value_or(1040), no_data_);
        }
        return mesh_.empty() ? read_prisms(prisms_) : read_mesh_model(mesh_, model_, no_data_);
    }

    void write(const Survey& survey, const GravityModel& model) const {
        if (output_.empty()) {
            survey.write_table(std::cout);
            std::cout.flush();
        } else if (io::names_grid(output_)) {
            survey.write_grid(output_, model.reference_system);
        } else {
            io::write_file(output_, [&](std::ostream& stream) { survey.write_table(stream); });
        }
        if (!plot_.empty()) {
            survey.draw(plot_, "Gravity of " + counted(model.prisms.size(), "prism"),
                        survey.fields);
        }
    }

    static void summarise(const Job& job, const GravityModel& model, const Survey& survey) {
        const gravity::ForwardResult& result = survey.result;
        if (model.skipped > 0) {
            job.say(fmt::format("skipped {} with no volume, density or data",
                                counted(model.skipped, "cell")));
        }
        if (result.buried_stations > 0) {
            job.say(
                fmt::format("{} inside the masses", counted(result.buried_stations, "station")));
        }
        if (result.singular_stations > 0) {
            job.say(fmt::format("warning: {} on an edge or a corner, where parts of the tensor "
                                "have no value: they are nan",
                                counted(result.singular_stations, "station")));
        }
        job.say(fmt::format(
            "{} at {}: direct sum in {} precision on {}, {:.3g} s, sampled error {:.1e}",
            counted(model.prisms.size(), "prism"), counted(survey.stations.size(), "station"),
            result.choices.at("precision"), job.workers(),
            job.report["seconds"]["compute"].get<double>(), result.error_estimate));
    }

    void run(const Common& common) override {
        check_usage();
        Job job(common, {output_, plot_}, {prisms_, mesh_, model_, dem_, stations_});
        forward_.fields = gravity::parse_fields(fields_);
        forward_.knobs = given_knobs(knobs_);
        // This refuses bad options before a long read.
        const gravity::ForwardPlan empty({}, {}, forward_);
        if (!plot_.empty()) {
            io::check_pictures();
        }
        GravityModel model = read_model();
        const std::vector<Point> stations =
            grid_.empty() ? read_stations(stations_, model.warnings) : grid_stations(grid_);
        job.lap("read");
        const gravity::ForwardPlan plan(model.prisms, stations, forward_);
        const double flops = plan.flops();
        job.lap("compute");

        Runtime& runtime = job.start(flops, plan.memory_bytes());
        for (const std::string& warning : model.warnings) {
            job.say("warning: " + warning);
        }
        job.report["result"] = {{"prisms", model.prisms.size()},
                                {"skipped_cells", model.skipped},
                                {"warnings", model.warnings}};
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        Survey survey{stations, forward_.fields, {}};
        std::string missed;
        try {
            survey.result = plan.run(runtime);
        } catch (const gravity::ToleranceMissed& error) {
            survey.result = error.reached;
            missed = error.what();
        }
        job.report["result"]["tolerance_met"] = missed.empty();
        job.computed();
        if (job.leads()) {
            write(survey, model);
        }
        job.report["choices"]["tolerance"] = forward_.tolerance;
        survey.describe(job.report);
        summarise(job, model, survey);
        job.finish();
        runtime.wait(); // no rank fails before the first has written
        if (!missed.empty()) {
            throw NumericalError(missed + "; the result was written as it is");
        }
    }

    Path prisms_, mesh_, model_, dem_, stations_, output_, plot_;
    std::optional<double> density_, reference_, water_density_, no_data_;
    std::string grid_;
    std::string method_ = "auto";
    std::vector<std::string> fields_{"g_z"};
    tuning::Settings knobs_;
    gravity::ForwardOptions forward_;
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> gravity_forward() {
    return std::make_unique<GravityForward>();
}

} // namespace telar::app
