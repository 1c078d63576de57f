#include "survey_command.hpp"

#include "plausible.hpp"

#include <telar/io/picture.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

std::size_t count_prisms(const GravityModel& model) {
    std::size_t count = model.prisms.size() + model.magnets.size();
    for (const gravity::Dem& dem : model.dems) {
        count += dem.heights.size();
    }
    return count - (model.dems.empty() ? 0 : model.skipped);
}

void summarise(const Job& job, const GravityModel& model, const Survey& survey) {
    const gravity::ForwardResult& result = survey.result;
    if (model.skipped > 0) {
        job.say(fmt::format("skipped {} with no volume, density or data",
                            counted(model.skipped, "cell")));
    }
    if (result.buried_stations > 0) {
        job.say(fmt::format("{} inside the masses", counted(result.buried_stations, "station")));
    }
    if (result.singular_stations > 0) {
        job.say(fmt::format("warning: {} on an edge or a corner, where parts of the tensor "
                            "have no value: they are nan",
                            counted(result.singular_stations, "station")));
    }
    job.say(fmt::format("{} at {}: {} method in {} precision on {}, {:.3g} s, sampled error {:.1e}",
                        counted(count_prisms(model), "prism"),
                        counted(survey.stations.size(), "station"), result.choices.at("method"),
                        result.choices.at("precision"), job.workers(),
                        job.report["seconds"]["compute"].get<double>(), result.error_estimate));
}

} // namespace

std::vector<Option> SurveyCommand::with_shared(std::vector<Option> own,
                                               const char* default_tolerance) {
    own.insert(
        own.end(),
        {{"--density", &density_, "KG/M3", "Of the DEM's rock (default 2670)"},
         {"--reference", &reference_, "M", "The level on which the DEM's prisms stand (default 0)"},
         {"--water-density", &water_density_, "KG/M3",
          "Of what covers the DEM below that level (default 1040)"},
         {"--no-data", &no_data_, "VALUE", "Marks the empty cells of a DEM or a model"},
         {"--stations", &stations_, "FILE",
          "A table of easting, northing and upward (m), or UBC-GIF observations"},
         {"--grid", &grid_, "W,E,S,N,NX,NY,UP", "A level grid of stations, ends included"},
         {"-o,--output", &output_, "FILE",
          ".csv, or with --grid .tif or .nc (default: CSV on standard output)"},
         {"--plot", &plot_, "FILE.png", "A map of each field"},
         {"--tolerance", &tolerance_, "T",
          fmt::format("The largest error over each field's peak (default {})", default_tolerance)},
         {"--precision", &knobs_["precision"], "double|mixed",
          "Default: mixed where the tolerance and the method allow"},
         {"--G", &newton_, "G", "The gravitational constant (default 6.6743e-11)"},
         {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
    return own;
}

void SurveyCommand::check_shared() const {
    refuse_if(stations_.empty() == grid_.empty(), "give one of --stations or --grid");
    if (io::names_grid(output_)) {
        refuse_if(grid_.empty(), "-o writes a .tif or .nc file only with --grid; else a .csv file");
        const std::vector<Point> nodes = grid_stations(grid_);
        refuse_if(nodes.front()[0] == nodes.back()[0] || nodes.front()[1] == nodes.back()[1],
                  "a .tif or .nc file needs at least two stations each way");
        io::check_grids();
    } else {
        require_extension(output_, ".csv", "-o, unless it is .tif or .nc,");
    }
    require_extension(plot_, ".png", "--plot");
    if (!plot_.empty()) {
        io::check_pictures();
    }
}

gravity::TerrainOptions SurveyCommand::terrain_options(double default_tolerance) const {
    gravity::TerrainOptions options;
    options.density = density_.value_or(options.density);
    options.water_density = water_density_.value_or(options.water_density);
    options.reference = reference_.value_or(options.reference);
    options.tolerance = tolerance_.value_or(default_tolerance);
    options.gravitational_constant = newton_;
    options.knobs = given_knobs(knobs_);
    check_density(options.density, "the rock density", 0);
    check_density(options.water_density, "the water density", 0);
    check_density(options.water_density - options.density, "the contrast of water with rock", 0);
    check_coordinates({0, 0, options.reference}, "the reference level", 0);
    return options;
}

void SurveyCommand::execute(Job& job, const GravityModel& model, const Work& work, Survey survey,
                            double tolerance, const std::string& title,
                            const std::function<void(Survey&)>& complete) const {
    job.lap("compute");
    Runtime& runtime = job.start(work.flops, work.memory_bytes);
    for (const std::string& warning : model.warnings) {
        job.say("warning: " + warning);
    }
    job.report["result"] = {{"prisms", count_prisms(model)},
                            {"skipped_cells", model.skipped},
                            {"warnings", model.warnings}};
    if (dry_run_) {
        job.forecast_only();
        return;
    }
    std::string missed;
    try {
        survey.result = work.run(runtime);
    } catch (const gravity::ToleranceMissed& error) {
        survey.result = error.reached;
        missed = error.what();
    }
    if (complete) {
        complete(survey);
    }
    job.report["result"]["tolerance_met"] = missed.empty();
    job.computed();
    if (job.leads() && io::names_grid(output_)) {
        survey.write_grid(output_);
    } else if (job.leads()) {
        write_or_print(output_, [&](std::ostream& stream) { survey.write_table(stream); });
    }
    if (job.leads() && !plot_.empty()) {
        survey.draw(plot_, title + " of " + counted(count_prisms(model), "prism"));
    }
    job.report["choices"]["tolerance"] = tolerance;
    survey.describe(job.report);
    summarise(job, model, survey);
    job.finish();
    runtime.wait(); // no rank fails before the first has written
    if (!missed.empty()) {
        throw NumericalError(missed + "; the result was written as it is");
    }
}

} // namespace telar::app
