#include "../commands.hpp"
#include "landscape.hpp"
#include "plausible.hpp"
#include "survey_command.hpp"

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

double surveyed_height(const Landscape& land, std::size_t row) {
    return land.surveyed.empty() ? land.stations[row][2] : land.surveyed[row];
}

/// From absolute gravity, unless the file gives it. Empty if neither will do.
std::vector<double> free_air_anomaly(Landscape& land) {
    if (!land.free_air.empty() || land.gravity.empty()) {
        return land.free_air;
    }
    const auto odd = std::ranges::find_if(
        land.gravity, [](double value) { return value < 9.6e5 || value > 9.9e5; });
    if (odd != land.gravity.end() || land.latitudes.empty()) {
        land.model.warnings.push_back(
            "no Bouguer anomaly is written, because " +
            (odd != land.gravity.end()
                 ? fmt::format(
                       "{} is not absolute gravity in mGal; name a column of anomalies free_air",
                       *odd)
                 : "normal gravity needs a column of latitudes, or a DEM with a reference system"));
        return {};
    }
    std::vector<double> anomaly = land.gravity;
    for (std::size_t row = 0; row < anomaly.size(); ++row) {
        anomaly[row] -= gravity::normal_gravity(land.latitudes[row], surveyed_height(land, row));
    }
    return anomaly;
}

/// With the rock that is under a station.
gravity::TerrainOptions options_at(const Landscape& land, const Point& station,
                                   gravity::TerrainOptions options) {
    for (const gravity::Dem& dem : land.model.dems) {
        const auto cell = dem.cell_at(station[0], station[1]);
        if (cell && !dem.densities.empty()) {
            options.density = dem.densities[*cell];
            break;
        }
    }
    return options;
}

class GravityTerrain final : public SurveyCommand {
    std::vector<Option> options() override {
        return with_shared(
            {{"--dem", &dems_, "FILE",
              "A raster of heights in m. Give several to nest fine ones in coarse ones. Stations "
              "are in the finest one's coordinates, or in longitude and latitude"},
             {"--density-grid", &density_grid_, "FILE", "A raster of the rock's density in kg/m³"},
             {"--radius", &radius_, "M",
              "Leave out cells beyond this range; 166735 is customary (default: none)"},
             {"--curvature", &curvature_, "", "Bend the terrain with the Earth (default: flat)"},
             {"--drape", &drape_, "M",
              "Put the stations so high above the DEM, or above its water"},
             {"--method", &knobs_["method"], "terrain|direct", "Default: the cheaper"}},
            "1e-6");
    }

    static void drape(Landscape& land, const gravity::TerrainOptions& options, double height) {
        for (std::size_t row = 0; row < land.stations.size(); ++row) {
            Point& station = land.stations[row];
            const double ground = gravity::height_at(land.model.dems, station[0], station[1]);
            refuse_if(std::isnan(ground),
                      fmt::format("--drape finds no height for the station at ({}, {})",
                                  land.given[row][0], land.given[row][1]));
            land.given[row][2] = station[2] =
                height +
                (options.water_density == 0 ? ground : std::max(ground, options.reference));
        }
    }

    void run(const Common& common) override {
        refuse_if(dems_.empty(), "give a --dem");
        check_shared();
        LandscapeFiles files{{dems_.begin(), dems_.end()},
                             density_grid_,
                             stations_,
                             grid_,
                             no_data_,
                             drape_.has_value()};
        std::vector<Path> inputs = files.dems;
        inputs.insert(inputs.end(), {density_grid_, stations_});
        Job job(common, {output_, plot_}, inputs);
        gravity::TerrainOptions options = terrain_options(1e-6);
        options.radius = radius_.value_or(options.radius);
        options.curvature = curvature_;
        const gravity::TerrainPlan empty({}, {}, options); // refuses bad options before a long read
        check_coordinates({0, 0, drape_.value_or(0)}, "--drape", 0);

        Landscape land = read_landscape(files, options);
        check_filling(options, land.model.warnings);
        if (options.radius < 500 && !land.model.dems.empty() &&
            options.radius < 2 * (land.model.dems[0].y_edges[1] - land.model.dems[0].y_edges[0])) {
            land.model.warnings.push_back(
                fmt::format("a radius of {} m holds hardly a cell; it is in metres, not kilometres",
                            options.radius));
        }
        if (drape_) {
            drape(land, options, *drape_);
        }
        const std::vector<double> free_air = free_air_anomaly(land);
        job.lap("read");

        Survey survey{land.given,
                      {{"topographic_effect", "mGal"}, {"terrain_correction", "mGal"}},
                      {},
                      land.reference_system,
                      land.in_degrees,
                      land.stations};
        if (!free_air.empty()) {
            survey.columns.insert(survey.columns.end(),
                                  {{"free_air", "mGal"}, {"bouguer", "mGal"}});
        }
        const auto complete = [&](Survey& done) {
            const std::vector<double> effects = std::exchange(done.result.values, {});
            std::vector<double>& values = done.result.values;
            for (std::size_t row = 0; row < effects.size(); ++row) {
                const gravity::TerrainOptions own = options_at(land, land.stations[row], options);
                const double correction =
                    gravity::slab_effect(land.stations[row][2], own) - effects[row];
                values.insert(values.end(), {effects[row], correction});
                if (!free_air.empty()) {
                    const double simple =
                        gravity::simple_bouguer(free_air[row], surveyed_height(land, row), own);
                    values.insert(values.end(), {free_air[row], simple + correction});
                }
            }
            job.report["result"]["curvature"] = curvature_;
            job.report["result"]["radius"] = options.radius;
            job.say(fmt::format("{} Earth, {}", curvature_ ? "curved" : "flat",
                                radius_ ? fmt::format("out to {} m", options.radius)
                                        : "out to the DEM's border"));
        };
        execute(job, land.model,
                Work::of(gravity::TerrainPlan(land.model.dems, land.stations, options)), survey,
                options.tolerance, "Terrain", complete);
    }

    Repeated dems_;
    Path density_grid_;
    std::optional<double> radius_, drape_;
    bool curvature_ = false;
};

} // namespace

std::unique_ptr<Command> gravity_terrain() {
    return std::make_unique<GravityTerrain>();
}

} // namespace telar::app
