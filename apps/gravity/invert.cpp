#include "../commands.hpp"
#include "inputs.hpp"
#include "plausible.hpp"
#include "recovery.hpp"

#include <telar/io/output.hpp>
#include <telar/tasks/gravity/roughness.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

namespace fs = std::filesystem;

/// A folder for results, which is removed again if it was made for none.
class Folder {
public:
    /// The check of the outputs names the cause of a failure.
    explicit Folder(Path path)
        : path_(std::move(path)), made_(fs::create_directories(path_, ignored_)) {}
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        if (made_) {
            fs::remove(path_, ignored_);
        }
    }

private:
    Path path_;
    std::error_code ignored_;
    bool made_;
};

class GravityInvert final : public Command {
    std::vector<Option> options() override {
        return {
            {"--mesh", &mesh_, "FILE", "A UBC-GIF tensor or octree mesh"},
            {"--data", &data_, "FILE",
             "UBC-GIF observations, or a table of easting, northing, upward, the data and their "
             "errors"},
            {"--fields", &fields_, "NAMES",
             "The data to use: g_z; g_ee, g_nn, g_zz, g_en, g_ez, g_nz, g_uv or tensor; or tmi, "
             "b_e, b_n, b_u (default: all that there are)"},
            {"--noise", &noise_, "SIGMA",
             "The error of each datum, in its unit, in place of the file's"},
            {"--noise-percent", &percent_, "P", "Adds so much of the datum's size to that"},
            {"--inducing", &inducing_, "NT,INC,DEC", "The Earth's field, in place of the file's"},
            {"--active", &active_, "FILE|all",
             "A UBC-GIF model that is 1 in the cells to solve for (default: those below the "
             "stations)"},
            {"--dem", &dem_, "FILE", "A raster of heights in m; the cells below it are active"},
            {"--no-data", &no_data_, "VALUE", "Marks the DEM's empty cells"},
            {"--lower", &lower_, "VALUE",
             "Bounds the model, in g/cm³ or SI (default: none, or 0 for susceptibility)"},
            {"--upper", &upper_, "VALUE", "The same from above (default: none)"},
            {"--reference-model", &reference_, "FILE",
             "A UBC-GIF model to stay near (default: zero)"},
            {"--length", &inversion_.length, "M",
             "Over which the model is smooth; 0 asks for smallness alone (default: two cells)"},
            {"--depth-exponent", &inversion_.depth_exponent, "E",
             "Of the depth weights (default: 1 for g_z, else 1.5)"},
            {"--compact", &inversion_.compact, "",
             "Prefer small bodies to smooth ones; best with bounds"},
            {"--misfit", &inversion_.misfit, "X",
             "The χ² to reach, over the number of data (default 1)"},
            {"--iterations", &inversion_.most_iterations, "N", "The most in all (default 5000)"},
            {"--tolerance", &inversion_.tolerance, "T",
             "Of the sensitivities, 1e-6 to 0.01 (default: a tenth of the least error over the "
             "peak)"},
            {"-o,--output", &folder_, "FOLDER",
             "For model.den or model.sus, model.vtu, predicted.csv and inversion.png"},
            {"--plot", &plot_, "FILE.png", "The picture, in another place"},
            {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"},
        };
    }

    void set_errors(Observations& observed, std::vector<std::string>& warnings) const {
        gravity::InverseProblem& problem = observed.problem;
        if (noise_ || percent_) {
            refuse_if(noise_.value_or(0) < 0 || percent_.value_or(0) < 0,
                      "--noise and --noise-percent cannot be negative");
            problem.errors.resize(problem.data.size());
            std::ranges::transform(problem.data, problem.errors.begin(), [&](double datum) {
                return noise_.value_or(0) + percent_.value_or(0) / 100 * std::abs(datum);
            });
        } else if (problem.errors.empty()) {
            io::fail_at(
                data_, 0,
                fmt::format(
                    "the data have no errors; add a column such as {}_error, or give --noise",
                    observed.columns[0].name));
        }
        for (std::size_t datum = 0; datum < problem.data.size(); ++datum) {
            if (!std::isnan(problem.data[datum]) &&
                (!std::isfinite(problem.errors[datum]) || problem.errors[datum] <= 0)) {
                io::fail_at(
                    data_, observed.lines[datum / observed.columns.size()],
                    fmt::format("the error is {}, and must be positive; --noise gives all data one",
                                problem.errors[datum]));
            }
        }
        double least = Box::far;
        double most = 0;
        for (std::size_t datum = 0; datum < problem.data.size(); ++datum) {
            least =
                std::isnan(problem.data[datum]) ? least : std::min(least, problem.errors[datum]);
            most = std::isnan(problem.data[datum]) ? most : std::max(most, problem.errors[datum]);
        }
        if (most > 300 * least) {
            warnings.push_back(fmt::format("the errors run from {:.2g} to {:.2g}, which makes the "
                                           "search slow; a percentage needs a floor, from --noise",
                                           least, most));
        }
    }

    std::vector<bool> find_active(const io::UbcMesh& mesh, std::span<const Box> cells,
                                  std::span<const Point> stations,
                                  std::vector<std::string>& warnings) const {
        std::vector<bool> active(cells.size(), true);
        if (!active_.empty() && active_ != "all") {
            const io::Table flags = io::read_ubc_model(active_, mesh);
            for (std::size_t cell = 0; const double flag : flags.columns.front()) {
                if (flag != 1 && flag != 0 && flag != -1) {
                    io::fail_at(active_, flags.lines[cell],
                                fmt::format("{} is not 1 (active), or 0 or −1 (inactive)", flag));
                }
                active[cell++] = flag == 1;
            }
        } else if (!dem_.empty()) {
            const GravityModel ground = read_dem(dem_, no_data_);
            warnings.insert(warnings.end(), ground.warnings.begin(), ground.warnings.end());
            std::size_t uncovered = 0;
            for (std::size_t cell = 0; cell < cells.size(); ++cell) {
                const double height =
                    gravity::height_at(ground.dems, cells[cell].centre(0), cells[cell].centre(1));
                active[cell] = cells[cell].centre(2) < height;
                uncovered += std::isnan(height) ? 1 : 0;
            }
            if (uncovered > 0) {
                warnings.push_back(fmt::format("the DEM has no height over {}, which are inactive",
                                               counted(uncovered, "cell")));
            }
        } else if (active_.empty()) {
            const std::vector<double> heights = gravity::survey_heights({}, cells, stations);
            for (std::size_t cell = 0; cell < cells.size(); ++cell) {
                active[cell] = cells[cell].high[2] <= heights[cell];
            }
        }
        return active;
    }

    /// Gives the problem its cells and its reference model, and returns which are active.
    std::vector<bool> read_cells(Observations& observed, std::vector<std::string>& warnings) const {
        gravity::InverseProblem& problem = observed.problem;
        const io::UbcMesh mesh = read_mesh(mesh_, warnings);
        refuse_if(mesh.cells() > gravity::inverted_cell_limit,
                  fmt::format("the mesh has more than the limit of {} cells",
                              gravity::inverted_cell_limit));
        std::vector<Box> cells(mesh.cells());
        std::ranges::generate(cells,
                              [&, index = std::size_t{0}]() mutable { return mesh.cell(index++); });
        const Box outline{{mesh.east.front(), mesh.north.front(), -Box::far},
                          {mesh.east.back(), mesh.north.back(), Box::far}};
        refuse_if(std::ranges::none_of(problem.stations,
                                       [&](const Point& at) { return outline.contains(at); }),
                  "no station lies over the mesh; are both in the same coordinates?");
        std::vector<bool> active = find_active(mesh, cells, problem.stations, warnings);
        const io::Table reference =
            reference_.empty() ? io::Table{} : io::read_ubc_model(reference_, mesh);
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            active[cell] = active[cell] && cells[cell].volume() > 0;
            if (active[cell]) {
                problem.cells.push_back(cells[cell]);
            }
            if (active[cell] && reference.rows() > 0) {
                const double value = reference.columns.front()[cell];
                if (std::isnan(value) || std::abs(value) > densest_matter) {
                    io::fail_at(reference_, reference.lines[cell],
                                fmt::format("this cell is active, but {} is no value in {}", value,
                                            Recovery::quantity(observed.magnetic).unit));
                }
                problem.reference.push_back(value * Recovery::scale(observed.magnetic));
            }
        }
        return active;
    }

    void set_bounds(bool magnetic) {
        for (const std::optional<double>& bound : {lower_, upper_}) {
            refuse_if(!magnetic && bound && std::isfinite(*bound) &&
                          std::abs(*bound) > densest_matter,
                      "--lower and --upper are in g/cm³, as the model is, and not in kg/m³");
        }
        inversion_.lower = lower_.value_or(magnetic ? 0 : -Box::far) * Recovery::scale(magnetic);
        inversion_.upper = upper_.value_or(Box::far) * Recovery::scale(magnetic);
    }

    void run(const Common& common) override {
        refuse_if(mesh_.empty() || data_.empty() || (folder_.empty() && !dry_run_),
                  "give --mesh, --data and -o");
        refuse_if(!active_.empty() && !dem_.empty(), "give one of --active or --dem");
        refuse_if(dem_.empty() && no_data_, "--no-data applies to --dem alone");
        require_extension(plot_, ".png", "--plot");
        const Folder folder(folder_);
        const std::vector<Path> inputs{mesh_, data_, active_, dem_, reference_};
        Job job(common, {plot_}, inputs);
        std::vector<std::string> warnings;
        Observations observed = read_observations(
            data_, fields_,
            inducing_.empty() ? std::nullopt : std::optional(parse_polar(inducing_, "--inducing")),
            warnings);
        set_errors(observed, warnings);
        set_bounds(observed.magnetic);
        const std::vector<bool> active = read_cells(observed, warnings);
        job.lap("read");
        inversion_.on_step = [&](const gravity::InversionStep& step) {
            job.status(fmt::format("β {:.3g}: misfit {:.4g}", step.beta, step.misfit));
        };
        const gravity::InversionPlan plan(observed.problem, inversion_);
        const std::array files{folder_ / (observed.magnetic ? "model.sus" : "model.den"),
                               folder_ / "model.vtu", folder_ / "predicted.csv",
                               plot_.empty() ? folder_ / "inversion.png" : plot_};
        if (!dry_run_) {
            io::check_outputs(files, inputs);
        }
        job.lap("compute");

        Runtime& runtime = job.start(plan.flops(), plan.memory_bytes());
        for (const std::string& warning : warnings) {
            job.say("warning: " + warning);
        }
        const std::size_t cells = observed.problem.cells.size();
        job.report["result"] = {{"stations", observed.problem.stations.size()},
                                {"cells", active.size()},
                                {"active_cells", cells},
                                {"warnings", warnings}};
        if (cells < active.size()) {
            job.say(fmt::format("{} inactive{}", counted(active.size() - cells, "cell"),
                                active_.empty() && dem_.empty()
                                    ? ", above the stations; --active or --dem chooses others"
                                    : ""));
        }
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        const Recovery recovery{observed, active, plan.run(runtime)};
        job.computed();
        if (job.leads()) {
            recovery.write_model(files[0]);
            recovery.write_cells(files[1]);
            recovery.write_predicted(files[2]);
            try {
                recovery.draw(files[3]);
            } catch (const Error& error) {
                job.say(fmt::format("warning: no picture: {}", error.what()));
            }
        }
        recovery.describe(job.report);
        summarise(job, recovery);
        job.finish();
        runtime.wait(); // no rank fails before the first has written
        if (!recovery.result.failure.empty()) {
            throw NumericalError(recovery.result.failure + "; the model was written as it is");
        }
    }

    static void summarise(const Job& job, const Recovery& recovery) {
        int iterations = 0;
        for (const gravity::InversionStep& step : recovery.result.steps) {
            iterations += step.iterations;
        }
        if (recovery.result.steps.empty()) {
            job.say(
                "warning: the reference model already fits the data; are their errors too large?");
        }
        const Json& model = job.report["result"]["model"];
        if (std::max(-model["min"].get<double>(), model["max"].get<double>()) > 5) {
            job.say("warning: the model has values that no rock has; give --lower and --upper");
        }
        job.say(fmt::format("{} from {}: misfit {:.3g} after {} on {}, {:.3g} s; the model runs "
                            "from {:.3g} to {:.3g} {}",
                            counted(recovery.result.model.size(), "cell"),
                            counted(recovery.observed.problem.stations.size(), "station"),
                            recovery.result.misfit, counted(iterations, "iteration"), job.workers(),
                            job.report["seconds"]["compute"].get<double>(),
                            model["min"].get<double>(), model["max"].get<double>(),
                            model["unit"].get<std::string>()));
    }

    Path mesh_, data_, active_, dem_, reference_, folder_, plot_;
    std::vector<std::string> fields_;
    std::string inducing_;
    std::optional<double> noise_, percent_, lower_, upper_, no_data_;
    gravity::InversionOptions inversion_;
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> gravity_invert() {
    return std::make_unique<GravityInvert>();
}

} // namespace telar::app
