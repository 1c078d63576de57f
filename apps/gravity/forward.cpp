#include "../commands.hpp"
#include "plausible.hpp"
#include "survey_command.hpp"

#include <cmath>

namespace telar::app {
namespace {

constexpr double default_tolerance = 1e-9;

class GravityForward final : public SurveyCommand {
    std::vector<Option> options() override {
        std::vector<Option> all = with_shared(
            {{"--prisms", &prisms_, "FILE",
              "A table of west, east, south, north, bottom, top (m) and density (kg/m³); for "
              "magnetic "
              "fields, susceptibility (SI) or remanence_e, _n and _u (A/m)"},
             {"--mesh", &mesh_, "FILE", "A UBC-GIF tensor or octree mesh"},
             {"--model", &model_, "FILE", "Its UBC-GIF model, in g/cm³ or SI susceptibility"},
             {"--dem", &dem_, "FILE", "A raster of heights in m; each cell is a prism"},
             {"--fields", &fields_, "NAMES",
              "potential (J/kg); g_e, g_n, g_z (mGal); g_ee, g_nn, g_zz, g_en, g_ez, g_nz "
              "(Eötvös); "
              "vector, tensor or all. z points down. Or b_e, b_n, b_u, tmi (nT), or magnetic for "
              "those. Default g_z"},
             {"--inducing", &inducing_, "NT,INC,DEC",
              "The Earth's field (default: that of UBC-GIF magnetic observations)"},
             {"--remanence", &remanence_, "Q,INC,DEC",
              "Adds Q times the induced magnetisation, in this direction"},
             {"--method", &knobs_["method"], "NAME",
              "direct, tree, fft, vertices or terrain (default: the cheapest)"}},
            "1e-9");
        all.insert(all.end(),
                   {{"--split", &knobs_["split"], "stations|prisms",
                     "What ranks and devices share out of a direct sum"},
                    {"--threads", &knobs_["threads"], "N",
                     "Threads in its CUDA blocks: 32, 64, 128 or 256"},
                    {"--blocks", &knobs_["blocks"], "N",
                     "CUDA blocks in its launch: 14, 224, 3584, or 0 to fill the card"}});
        return all;
    }

    void run(const Common& common) override {
        refuse_if(mesh_.empty() != model_.empty(), "--mesh and --model go together");
        refuse_if(std::ranges::count(std::array{prisms_, mesh_, dem_}, Path()) != 2,
                  "give one of --prisms, --mesh with --model, or --dem");
        refuse_if(dem_.empty() && (density_ || reference_ || water_density_),
                  "--density, --reference and --water-density apply to --dem alone");
        refuse_if(!prisms_.empty() && no_data_, "--no-data applies to --model and --dem alone");
        check_shared();
        Job job(common, {output_, plot_}, {prisms_, mesh_, model_, dem_, stations_});
        const std::vector<gravity::MagneticField> magnetic =
            gravity::parse_magnetic_fields(fields_);
        magnetic.empty() ? run_gravity(job) : run_magnetics(job, magnetic);
    }

    /// The terrain method gives g_z alone, and is then the cheapest for a DEM.
    bool by_terrain(const gravity::ForwardOptions& options) const {
        const bool able = !dem_.empty() && options.fields == std::vector{gravity::Field::g_z};
        const bool asked = knobs_.at("method") == "terrain";
        refuse_if(asked && !able, "the terrain method gives g_z of a --dem alone");
        return asked || (able && options.knobs.size() == options.knobs.count("precision"));
    }

    void run_gravity(Job& job) const {
        refuse_if(!inducing_.empty() || !remanence_.empty(),
                  "--inducing and --remanence need magnetic --fields, such as tmi");
        const gravity::TerrainOptions terrain = terrain_options(default_tolerance);
        const gravity::ForwardOptions options{gravity::parse_fields(fields_), terrain.tolerance,
                                              newton_, terrain.knobs};
        const auto work = [&](const GravityModel& model, std::span<const Point> stations) {
            return by_terrain(options)
                       ? Work::of(gravity::TerrainPlan(model.dems, stations, terrain))
                       : Work::of(gravity::ForwardPlan(model.prisms, stations, options));
        };
        work({}, {}); // refuses bad options before a long read
        GravityModel model;
        if (dem_.empty()) {
            model = mesh_.empty() ? read_prisms(prisms_) : read_mesh_model(mesh_, model_, no_data_);
        } else {
            model = read_dem(dem_, no_data_);
            check_filling(terrain, model.warnings);
            if (by_terrain(options)) {
                model.skipped = count_empty(model.dems, terrain.reference);
            } else {
                add_columns(model, std::exchange(model.dems, {}).front(), terrain);
            }
        }
        const std::vector<Point> stations =
            grid_.empty() ? read_stations(stations_, model.warnings).points : grid_stations(grid_);
        job.lap("read");
        execute(job, model, work(model, stations),
                {stations, columns_of(options.fields), {}, model.reference_system},
                options.tolerance, "Gravity");
    }

    void run_magnetics(Job& job, const std::vector<gravity::MagneticField>& fields) const {
        refuse_if(!dem_.empty(), "magnetic fields need --prisms or --mesh");
        gravity::MagneticOptions options{
            {}, fields, tolerance_.value_or(default_tolerance), given_knobs(knobs_)};
        const gravity::MagneticPlan empty({}, {},
                                          options); // refuses bad options before a long read
        const gravity::Polar ratio =
            remanence_.empty() ? gravity::Polar{} : parse_polar(remanence_, "--remanence");
        GravityModel model =
            mesh_.empty() ? read_magnets(prisms_) : read_mesh_magnets(mesh_, model_, no_data_);
        StationFile stations = grid_.empty() ? read_stations(stations_, model.warnings)
                                             : StationFile{grid_stations(grid_)};
        if (!inducing_.empty()) {
            stations.inducing = parse_polar(inducing_, "--inducing");
        }
        const bool needed = std::ranges::count(fields, gravity::MagneticField::tmi) > 0 ||
                            std::ranges::any_of(model.magnets, [](const auto& magnet) {
                                return magnet.susceptibility != 0;
                            });
        refuse_if(needed && !stations.inducing,
                  "give the Earth's field: --inducing NT,INCLINATION,DECLINATION");
        refuse_if(
            stations.own_directions && std::ranges::count(fields, gravity::MagneticField::tmi) > 0,
            "each station has a direction of its own; ask for b_e, b_n and b_u in place of tmi");
        options.inducing = stations.inducing.value_or(options.inducing);
        options.anomaly = stations.anomaly;
        if (stations.inducing) {
            check_inducing(options.inducing, model.warnings);
        }
        const Point remanence = gravity::induced_by(
            {ratio.strength * options.inducing.strength, ratio.inclination, ratio.declination});
        for (gravity::Magnet& magnet : model.magnets) {
            unroll<3>([&](int axis) {
                magnet.remanence[axis] += magnet.susceptibility * remanence[axis];
            });
        }
        job.lap("read");
        Survey survey{stations.points, {}};
        for (const gravity::MagneticField field : fields) {
            survey.columns.push_back(
                {std::string(gravity::magnetic_names.at(static_cast<int>(field))), "nT"});
        }
        execute(job, model,
                Work::of(gravity::MagneticPlan(model.magnets, stations.points, options)), survey,
                options.tolerance, "Magnetic field");
    }

    Path prisms_, mesh_, model_, dem_;
    std::string inducing_, remanence_;
    std::vector<std::string> fields_{"g_z"};
};

} // namespace

std::unique_ptr<Command> gravity_forward() {
    return std::make_unique<GravityForward>();
}

} // namespace telar::app
