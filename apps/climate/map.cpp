#include "../commands.hpp"
#include "../common/words.hpp"
#include "destination.hpp"

#include <telar/tasks/climate/map.hpp>

#include <fmt/format.h>

#include <ostream>
#include <set>

namespace telar::app {
namespace {

constexpr std::size_t most_drawn = 9;

class ClimateMap final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = input_.options();
        all.insert(
            all.end(),
            {{"--exponent", &exponent_, "P|best",
              "Weights fall as distance^-P (default 2); best, or --by, searches for it"},
             {"--period", &period_, "NAME",
              "A map for each step (default), or the mean of each month, season or year, or of "
              "all"},
             {"--pool", &pooled_, "", "One map for a month or a season of all the years"},
             {"--sum", &options_.totals, "", "A period's sum, as for rain, and not its mean"}});
        std::ranges::move(targets_.options(), std::back_inserter(all));
        all.insert(
            all.end(),
            {{"-o,--output", &output_, "FILE",
              "A grid in .tif, .nc, .asc or .csv; points in .csv (default: standard output)"},
             {"--plot", &plot_, "FILE.png", "Draw the maps, or nine of them"},
             {"--tolerance", &tolerance_, "T",
              "The error allowed, as a share of the values' range (default 1e-12)"},
             {"--precision", &precision_, "NAME",
              "double (default), or single: a tolerance of 1e-5, and a file of floats"},
             {"--method", &method_, "NAME", "direct or far-field (default: the faster)"},
             {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    bool searches() const {
        return io::folded(exponent_) == "best" || (exponent_.empty() && input_.groups_given());
    }
    bool single() const { return pick("--precision", precision_, {"double", "single"}) == 1; }
    climate::Network& network() { return input_.records.network; }

    void resolve_periods() {
        refuse_if(input_.groups_given() && !searches(),
                  "--by chooses the exponents, so leave out --exponent");
        const auto kind = static_cast<Grouping>(
            pick("--period", period_, {"step", "month", "season", "year", "all"}));
        refuse_if(pooled_ && kind != Grouping::month && kind != Grouping::season,
                  "--pool goes with --period month or season");
        spans_ = spans_of(input_.records.dates, kind, pooled_);
        const Words words("--exponent", searches() || exponent_.empty() ? "2" : exponent_,
                          "one number, or best");
        words.expect(1, 1);
        std::vector<std::size_t> group_of(network().steps());
        for (std::size_t group = 0; group < input_.groups.size(); ++group) {
            std::ranges::for_each(input_.groups[group].steps,
                                  [&](std::size_t step) { group_of[step] = group; });
        }
        for (const Span& span : spans_) {
            periods_.push_back({span.steps, words.number(0), span.years});
            groups_.push_back(group_of[span.steps[0]]);
            refuse_if(
                std::ranges::any_of(
                    span.steps, [&](std::size_t step) { return group_of[step] != groups_.back(); }),
                fmt::format("the period {} would have several exponents; choose --by and --period "
                            "so that a period lies within a group",
                            span.name));
        }
        options_.weighting = input_.weighting;
        options_.tolerance = tolerance_.value_or(single() ? 1e-5 : 1e-12);
        options_.knobs = given_knobs({{"method", method_}, {"precision", io::folded(precision_)}});
    }

    io::RasterPlan raster_plan() const {
        const Records& records = input_.records;
        const io::Georeference& place = targets_.place;
        io::RasterPlan plan{targets_.frame,         {},
                            place.reference_system, place.geographic,
                            place.coordinate_unit,  single()};
        plan.quantity = records.dates.empty() ? "" : records.quantity;
        for (const Span& span : spans_) {
            plan.bands.push_back(
                {records.dates.empty() ? records.quantity : span.name, records.unit});
            plan.times.insert(plan.times.end(), records.dates.empty() ? 0 : 1, span.days);
        }
        return plan;
    }

    /// "2", or "DJF 3.2, MAM 3.5".
    std::string exponents() const {
        std::vector<std::string> parts;
        for (const std::size_t group : std::set(groups_.begin(), groups_.end())) {
            const double exponent =
                periods_[std::ranges::find(groups_, group) - groups_.begin()].exponent;
            parts.push_back(fmt::format(
                "{}{}", input_.groups.size() > 1 ? input_.groups[group].name + " " : "", exponent));
        }
        return fmt::format("{}", fmt::join(parts, ", "));
    }

    /// Null after a forecast.
    Runtime* start(Job& job) {
        const Frame& frame = targets_.frame;
        const bool grid = targets_.is_grid();
        job.lap("read");
        const double flops =
            climate::map_flops(network(), periods_, frame, grid, options_) +
            (searches() ? climate::search_flops(network(), input_.scan, input_.weighting) : 0);
        Runtime& runtime = job.start(
            flops, sizeof(double) * (4 * network().values.size() +
                                     frame.cells() * std::min<std::size_t>(periods_.size(),
                                                                           grid ? 16 : SIZE_MAX)));
        input_.tell(job);
        if (dry_run_) {
            job.forecast_only();
            return nullptr;
        }
        if (searches()) {
            const std::vector<climate::Curve> curves = input_.search(job, runtime);
            for (std::size_t at = 0; at < periods_.size(); ++at) {
                const climate::Curve& curve = curves[groups_[at]];
                periods_[at].exponent = curve.errors[0].count > 0 ? input_.scan[curve.best] : 2;
            }
        }
        job.lap("compute");
        return &runtime;
    }

    /// The place of a period in the picture, or `most_drawn`.
    std::size_t panel_of(std::size_t period) const {
        const std::size_t stride = divide_up(periods_.size(), most_drawn);
        return period % stride == 0 ? period / stride : most_drawn;
    }

    void finish(Job& job, const climate::MapSummary& summary, io::Map map,
                std::vector<std::vector<double>> layers, const std::string& targets) {
        const Records& records = input_.records;
        if (job.leads() && !plot_.empty()) {
            map.title = fmt::format("{}: exponent {}; {}", records.quantity, exponents(),
                                    input_.describe());
            std::vector<double> scale;
            for (std::size_t period = 0; period < periods_.size(); ++period) {
                if (panel_of(period) < most_drawn) {
                    map.panels.push_back({records.dates.empty() ? "" : spans_[period].name,
                                          records.unit, std::move(layers[panel_of(period)])});
                    scale.insert(scale.end(), map.panels.back().values.begin(),
                                 map.panels.back().values.end());
                }
            }
            std::ranges::for_each(map.panels, [&](io::MapPanel& panel) { panel.scale = scale; });
            draw(plot_, std::move(map), targets_.place.geographic, targets_.place.coordinate_unit);
        }
        job.report["choices"].update(Json(summary.choices));
        job.report["error_estimate"] = summary.error ? Json(*summary.error) : Json();
        job.report["result"].update({{"maps", periods_.size()}, {"exponent", exponents()}});
        job.say(fmt::format("{} of {} from {} (exponent {}; {}): {} method on {}, {:.3g} s",
                            counted(periods_.size(), "map"), targets,
                            counted(records.names.size(), "station"), exponents(),
                            input_.describe(), job.report["choices"].value("method", "no"),
                            job.workers(), job.report["seconds"]["compute"].get<double>()));
        job.finish();
    }

    void on_grid(Job& job) {
        refuse_if(output_.empty() && plot_.empty() && !dry_run_,
                  "a grid needs -o or --plot; for single values give --points");
        io::RasterPlan plan = raster_plan();
        check_grid(output_, plan);
        Runtime* runtime = start(job);
        if (!runtime) {
            return;
        }
        plan.notes = {{"Conventions", "CF-1.8"},
                      {"source", "Telar: inverse distance weighting"},
                      {"exponent", exponents()},
                      {"weighting", input_.describe()},
                      {"period", fmt::format("{} of each {}", options_.totals ? "sum" : "mean",
                                             period_.empty() ? "step" : period_)}};
        Thumbnail picture(plan.frame, plot_.empty() ? 0 : most_drawn);
        climate::MapSummary summary;
        write_grids(
            job, output_, plan,
            [&](const GridSink& sink) {
                summary = climate::map(*runtime, network(), periods_, plan.frame,
                                       targets_.mask.get(), options_, sink, 0);
            },
            [&](std::size_t layer, Range rows, Cells cells) {
                picture.take(panel_of(layer), rows, cells);
            });
        finish(job, summary, plot_.empty() ? io::Map() : picture.map(""), std::move(picture.layers),
               fmt::format("{} × {} cells", plan.frame.x.cells, plan.frame.y.cells));
    }

    void write_points(std::ostream& stream, std::span<const double> values) const {
        const Places& places = targets_.points;
        const std::vector<std::string>& names = targets_.names;
        const bool dated = !input_.records.dates.empty();
        stream << fmt::format("{}{}{},{}\n", dated ? "date," : "", names.empty() ? "" : "id,",
                              places.degrees ? "lon,lat" : "x,y",
                              io::text_field(input_.records.quantity));
        for (std::size_t at = 0; at < values.size(); ++at) {
            const std::size_t point = at % places.x.size();
            stream << fmt::format(
                "{}{}{},{},{}\n", dated ? spans_[at / places.x.size()].name + ',' : "",
                names.empty() ? "" : io::text_field(names[point]) + ',', places.x[point],
                places.y[point], std::isnan(values[at]) ? NAN : values[at]);
        }
    }

    void at_points(Job& job) {
        require_extension(output_, ".csv", "for points, -o");
        const Places& places = targets_.points;
        refuse_if(static_cast<double>(places.x.size() * periods_.size()) > 1e9,
                  "the points and the periods give more than the limit of 1e9 values");
        Runtime* runtime = start(job);
        if (!runtime) {
            return;
        }
        const climate::Estimates estimates = climate::estimate(
            *runtime, network(), periods_, {places.x, places.y, targets_.heights}, options_);
        job.computed();
        if (job.leads()) {
            write_or_print(output_,
                           [&](std::ostream& stream) { write_points(stream, estimates.values); });
        }
        std::vector<std::vector<double>> layers;
        for (std::size_t period = 0; period < periods_.size() && !plot_.empty(); ++period) {
            const auto own =
                std::span(estimates.values).subspan(period * places.x.size(), places.x.size());
            if (panel_of(period) < most_drawn) {
                layers.emplace_back(own.begin(), own.end());
            }
        }
        finish(job, estimates.summary, {"", places.x, places.y, {}}, std::move(layers),
               counted(places.x.size(), "point"));
    }

    void run(const Common& common) override {
        check_picture(plot_);
        std::vector<Path> inputs = input_.files();
        std::ranges::copy(targets_.files(), std::back_inserter(inputs));
        Job job(common, {output_, plot_}, inputs);
        input_.read();
        resolve_periods();
        targets_.open(input_);
        targets_.is_grid() ? on_grid(job) : at_points(job);
    }

    ClimateInput input_;
    Destination targets_;
    std::string exponent_, period_, precision_, method_;
    std::optional<double> tolerance_;
    Path output_, plot_;
    bool pooled_ = false, dry_run_ = false;

    climate::MapOptions options_;
    std::vector<Span> spans_;
    std::vector<climate::Period> periods_;
    std::vector<std::size_t> groups_; ///< Of each period.
};

} // namespace

std::unique_ptr<Command> climate_map() {
    return std::make_unique<ClimateMap>();
}

} // namespace telar::app
