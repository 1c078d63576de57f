#include "../commands.hpp"
#include "../common/maps.hpp"
#include "../common/words.hpp"
#include "sources.hpp"

#include <telar/io/output.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

using terrain::Quantity;

void write_levels(std::ostream& stream, std::span<const terrain::Level> levels) {
    io::write_table(stream, std::vector<std::string>{"degree", "terms", "rmse", "r2"},
                    levels.size(), [&](std::size_t row, std::size_t column) {
                        const terrain::Level& level = levels[row];
                        return std::array{static_cast<double>(level.degree),
                                          static_cast<double>(level.terms), level.rmse,
                                          level.r2}[column];
                    });
}

class TerrainFit final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = input_.options();
        all.insert(
            all.end(),
            {{"--degree", &degree_, "D|DX,DY", "Of the polynomial, or in x and in y"},
             {"--terms", &terms_, "SET",
              "total (default): x^k y^l with k + l up to the degree; tensor: with k and l up to "
              "it"},
             {"--target-r2", &target_, "R2",
              "Take the lowest degree, up to --degree, that reaches this"},
             {"--robust", &loss_, "LOSS", "huber or tukey: outliers weigh less"},
             {"--ridge", &ridge_, "WEIGHT",
              "Damp the coefficients, for a degree that the data do not determine; try 1e-18"},
             {"--method", &method_, "NAME",
              "separable, moments, qr or iterative (default: by the conditioning)"},
             {"-o,--output", &output_, "FILE",
              "A raster's trend, in .tif, .nc, .asc or .csv; points with their trend and residual, "
              "in .csv"},
             {"--residual", &residual_, "FILE", "A raster's values less the trend"},
             {"--final-weights", &weights_, "FILE", "The weights of a raster's robust fit"},
             {"--fill", &fill_, "", "Write the trend in the gaps too"},
             {"--precision", &precision_, "NAME",
              "Of the rasters written: double (default) or single"},
             {"--model", &model_, "FILE.json", "Save the surface, for `terrain evaluate`"},
             {"--by-degree", &levels_, "FILE",
              "The RMSE and R² of each lower degree, in .csv or .png"},
             {"--plot", &plot_, "FILE.png", "Draw the data, the trend and the residual"},
             {"--memory", &memory_, "GIB",
              "Stream a raster that takes more than this (default: half of a rank's)"},
             {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    terrain::FitOptions resolve() const {
        refuse_if(degree_.empty(), "give the polynomial's --degree");
        const Words words("--degree", degree_, "D or DX,DY");
        words.expect(1, 2);
        const auto degree = [&](std::size_t at) {
            return words.number(at) == 0 ? 0 : words.count(at);
        };
        const bool total =
            terms_.empty() ? words.size() == 1 : pick("--terms", terms_, {"total", "tensor"}) == 0;
        const bool reachable = target_.value_or(1) > 0 && target_.value_or(1) <= 1;
        refuse_if(!reachable, "--target-r2 must be above 0, and at most 1");
        refuse_if(std::clamp(memory_, 0.0, 1e9) != memory_, "--memory must be 0 or more");
        return {{total, degree(0), degree(words.size() - 1)},
                static_cast<terrain::Loss>(pick("--robust", loss_, {"none", "huber", "tukey"})),
                ridge_,
                given_knobs({{"method", method_}})};
    }

    io::RasterPlan raster_plan(const char* name) const {
        const Provenance& data = input_.provenance;
        return {input_.grid->frame,
                {{name, name == std::string_view("weight") ? "" : data.value_unit}},
                data.reference_system,
                data.geographic,
                data.coordinate_unit,
                pick("--precision", precision_, {"double", "single"}) == 1};
    }

    void check_files() const {
        require_extension(model_, ".json", "--model");
        check_picture(plot_);
        draws_levels() ? check_picture(levels_)
                       : require_extension(levels_, ".csv", "--by-degree, unless it is .png,");
        if (!input_.grid) {
            require_extension(output_, ".csv", "for points, -o");
            refuse_if(!residual_.empty() || !weights_.empty(),
                      "for points, -o FILE.csv holds the residuals and the weights");
        }
        for (const Path* path : {&output_, &residual_, &weights_}) {
            if (input_.grid && !path->empty()) {
                io::check_raster(*path, raster_plan(""));
            }
        }
    }

    bool draws_levels() const { return io::folded(levels_.extension().string()) == ".png"; }

    void draw_fit(io::Map map, std::vector<double> trend, std::vector<double> residual,
                  const terrain::Fit& fit) const {
        const Provenance& data = input_.provenance;
        std::vector<double> values(trend.size());
        std::ranges::transform(trend, residual, values.begin(), std::plus());
        map.title = fmt::format("{}, {}: RMSE {:.4g}, R² {:.4g}", input_.path().filename().string(),
                                fit.model.terms.describe(), fit.rmse, fit.r2);
        map.panels = {{"Data", data.value_unit, values},
                      {"Trend", data.value_unit, std::move(trend)},
                      {"Residual", data.value_unit, std::move(residual)}};
        map.panels[1].scale = std::move(values);
        draw(plot_, std::move(map), data.geographic, data.coordinate_unit);
    }

    void write_rasters(Job& job, terrain::GridData& grid, const terrain::Fit& fit) const {
        Thumbnail picture(input_.grid->frame, plot_.empty() ? 0 : 2);
        const std::array quantities{fill_ ? Quantity::surface : Quantity::trend, Quantity::residual,
                                    Quantity::weight};
        for (std::size_t which = 0; const Path* path : {&output_, &residual_, &weights_}) {
            if (!path->empty() || which < picture.layers.size()) {
                write_grids(
                    job, *path, raster_plan(std::array{"trend", "residual", "weight"}[which]),
                    [&](const GridSink& sink) { grid.emit(fit, quantities[which], sink, 0); },
                    [&](std::size_t, Range rows, Cells cells) {
                        picture.take(which, rows, cells);
                    });
            }
            ++which;
        }
        if (job.leads() && !plot_.empty()) {
            draw_fit(picture.map(""), std::move(picture.layers[0]), std::move(picture.layers[1]),
                     fit);
        }
    }

    void write_points(Job& job, Runtime& runtime, const terrain::Fit& fit) const {
        if (output_.empty() && plot_.empty()) {
            return;
        }
        const terrain::Points points = input_.points();
        std::vector<double> trend =
            terrain::emit(runtime, points, fit, fill_ ? Quantity::surface : Quantity::trend);
        std::vector<double> residual = terrain::emit(runtime, points, fit, Quantity::residual);
        const bool weighs = !points.weights.empty() || fit.loss != terrain::Loss::squares;
        const std::vector<double> weights =
            weighs ? terrain::emit(runtime, points, fit, Quantity::weight) : std::vector<double>();
        job.computed();
        const bool degrees = input_.places.degrees;
        std::vector<std::string> names{degrees ? "lon" : "x",
                                       degrees ? "lat" : "y",
                                       io::text_field(input_.provenance.name),
                                       "trend",
                                       "residual",
                                       "weight"};
        names.resize(weighs ? 6 : 5);
        const std::array<std::span<const double>, 6> columns{input_.places.x, points.y, points.z,
                                                             trend,           residual, weights};
        if (job.leads() && !output_.empty()) {
            io::write_file(output_, [&](std::ostream& stream) {
                io::write_table(
                    stream, names, trend.size(),
                    [&](std::size_t row, std::size_t column) { return columns[column][row]; });
            });
        }
        if (job.leads() && !plot_.empty()) {
            draw_fit({"", {points.x.begin(), points.x.end()}, input_.places.y, {}},
                     std::move(trend), std::move(residual), fit);
        }
    }

    void write_summaries(const terrain::Fit& fit, const std::vector<terrain::Level>& levels) const {
        if (!model_.empty()) {
            write_model(model_, fit, input_.provenance);
        }
        if (draws_levels()) {
            io::Charts charts{
                input_.path().filename().string(),
                {{"", "Degree", "R²", false, {{}}}, {"", "Degree", "RMSE", true, {{}}}}};
            for (const terrain::Level& level : levels) {
                for (int panel = 0; panel < 2; ++panel) {
                    charts.panels[panel].curves[0].x.push_back(static_cast<double>(level.degree));
                    charts.panels[panel].curves[0].y.push_back(panel == 0 ? level.r2 : level.rmse);
                }
            }
            io::write_charts(levels_, charts);
        } else if (!levels_.empty()) {
            io::write_file(levels_, [&](std::ostream& stream) { write_levels(stream, levels); });
        }
        const terrain::Level own{fit.model.terms.degree(), fit.model.terms.count(), fit.rmse,
                                 fit.r2};
        write_or_print({}, [&](std::ostream& stream) { write_levels(stream, {&own, 1}); });
    }

    void tell(Job& job, const terrain::Fit& fit, const std::vector<terrain::Level>& levels,
              bool streams) const {
        job.report["choices"].update({{"method", fit.method}, {"streamed", streams}});
        job.report["error_estimate"] = fit.rounding;
        Json& result = job.report["result"] = describe(fit);
        result["degree"] = {fit.model.terms.x_degree, fit.model.terms.y_degree};
        for (const terrain::Level& level : levels) {
            result["by_degree"].push_back({{"degree", level.degree},
                                           {"terms", level.terms},
                                           {"rmse", level.rmse},
                                           {"r2", level.r2}});
        }
        if (const std::string warning = input_.warning(); !warning.empty()) {
            job.say(warning);
        }
        if (target_ && fit.r2 < *target_) {
            job.say("warning: no degree up to this one reaches --target-r2");
        }
        job.say(fmt::format(
            "{} through {}{}: {} method, condition {:.0e}{}, on {}, {:.3g} s",
            fit.model.terms.describe(), counted(fit.count, "value"),
            input_.grid ? "" : " of " + input_.provenance.name, fit.method, fit.condition,
            fit.reweightings > 0 ? ", " + counted(fit.reweightings, "reweighting") : "",
            job.workers(), job.report["seconds"]["compute"].get<double>()));
    }

    void run(const Common& common) override {
        terrain::FitOptions options = resolve();
        const bool needs_levels = target_ || !levels_.empty();
        refuse_if(needs_levels && (ridge_ > 0 || io::folded(method_) == "iterative"),
                  "--target-r2 and --by-degree need a fit without a ridge, by another method than "
                  "iterative");
        options.levels = needs_levels;
        Job job(common, {output_, residual_, weights_, model_, levels_, plot_}, input_.files());
        input_.read();
        check_files();
        job.lap("read");
        const double flops =
            terrain::forecast_flops(input_.count(), input_.grid != nullptr, options);
        const auto memory = static_cast<std::size_t>(std::ceil(memory_ * 0x1p30));
        Runtime& runtime = job.start(
            flops, input_.grid ? std::min(input_.count() * input_.grid->whole.cell_bytes(),
                                          memory > 0 ? memory : SIZE_MAX)
                               : 0);
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        std::optional<terrain::GridData> grid;
        if (input_.grid) {
            grid.emplace(runtime, *input_.grid, input_.grid_weights.get(), memory);
        }
        const auto solve = [&](const terrain::FitOptions& own) {
            return grid ? grid->fit(own) : terrain::fit(runtime, input_.points(), own);
        };
        terrain::Fit fit = solve(options);
        const std::vector<terrain::Level> levels = fit.levels;
        // A robust fit has other weights at each degree, so each is tried.
        for (std::size_t degree = 0; target_ && degree + 1 < levels.size(); ++degree) {
            if (options.loss != terrain::Loss::squares || levels[degree].r2 >= *target_) {
                terrain::FitOptions lower = options;
                lower.terms = options.terms.up_to(degree);
                if (terrain::Fit tried = solve(lower); tried.r2 >= *target_) {
                    fit = std::move(tried);
                    break;
                }
            }
        }
        job.computed();
        grid ? write_rasters(job, *grid, fit) : write_points(job, runtime, fit);
        if (job.leads()) {
            write_summaries(fit, levels);
        }
        tell(job, fit, levels, grid && grid->streams());
        job.finish();
        if (!fit.converged) {
            throw NumericalError(fmt::format(
                "the robust fit still moves after {} reweightings; what it reached is written",
                fit.reweightings));
        }
    }

    SurfaceInput input_;
    std::string degree_, terms_, loss_, method_, precision_;
    std::optional<double> target_;
    double ridge_ = 0, memory_ = 0;
    Path output_, residual_, weights_, model_, levels_, plot_;
    bool fill_ = false, dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> terrain_fit() {
    return std::make_unique<TerrainFit>();
}

} // namespace telar::app
