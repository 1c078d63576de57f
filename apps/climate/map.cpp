#include "../commands.hpp"
#include "../common/maps.hpp"
#include "../common/words.hpp"
#include "input.hpp"

#include <telar/io/projection.hpp>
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
        std::ranges::move(grid_.options(), std::back_inserter(all));
        all.insert(
            all.end(),
            {{"--dem", &dem_, "RASTER", "As --like, and its elevations serve --lapse"},
             {"--points", &points_, "FILE", "A table of positions, in place of a grid"},
             {"--epsg", &epsg_, "CODE", "The reference system of x and y, for the output"},
             {"-o,--output", &output_, "FILE",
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
            periods_.push_back({span.steps, words.number(0)});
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

    /// Stations in degrees go onto a raster's own map.
    void match_template(const io::RasterFile& raster) {
        climate::Network& own = network();
        if (own.geographic && !raster.geographic && io::is_on_the_globe(raster.reference_system)) {
            project(own.x, own.y, raster.reference_system);
            own.geographic = false;
            input_.records.notices.emplace_back("note: the stations were projected onto the "
                                                "raster's map, and distances are measured there");
        }
        refuse_if(raster.geographic && !own.geographic && input_.metric.empty(),
                  grid_.like.string() + " is in degrees, and the stations have x and y; if those "
                                        "are degrees too, give --metric sphere");
        refuse_if(!dem_.empty() && !raster.value_unit.empty() &&
                      !io::spells(raster.value_unit, io::Unit::metre),
                  dem_.string() + ": elevations must be in metres");
        input_.records.coordinate_unit = raster.coordinate_unit;
    }

    /// With a margin. Longitudes are taken on the turn where they lie closest together.
    std::array<double, 4> round_stations() {
        const climate::Network& own = network();
        std::array<Box, 2> boxes;
        for (std::size_t at = 0; at < own.stations(); ++at) {
            boxes[0].include({own.x[at], own.y[at], 0});
            boxes[1].include({own.x[0] + std::remainder(own.x[at] - own.x[0], 360), own.y[at], 0});
        }
        const Box& box =
            boxes[own.geographic && boxes[0].side(0) > 180 && boxes[1].side(0) < 180 ? 1 : 0];
        const double margin = 0.03 * std::max(box.side(0), box.side(1));
        const double pole = own.geographic ? 89.5 : INFINITY;
        return {box.low[0] - margin, box.high[0] + margin, std::max(box.low[1] - margin, -pole),
                std::min(box.high[1] + margin, pole)};
    }

    io::RasterPlan raster_plan(const io::RasterFile* like) {
        const Records& records = input_.records;
        io::RasterPlan plan{like ? like->frame : grid_.frame(round_stations()),
                            {},
                            like ? like->reference_system : "",
                            records.network.geographic || (like && like->geographic),
                            single()};
        if (epsg_) {
            refuse_if(!plan.reference_system.empty(),
                      "the raster has a reference system, so leave out --epsg");
            plan.reference_system = fmt::format("EPSG:{}", *epsg_);
        }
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
    Runtime* start(Job& job, const Frame& frame, bool grid) {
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
            draw(plot_, std::move(map), records.network.geographic, records.coordinate_unit);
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
        refuse_if(input_.weighting.lapse != climate::Lapse::none && dem_.empty(),
                  "--lapse needs the elevations of the grid: give --dem");
        const std::unique_ptr<io::RasterFile> like = grid_.open_template();
        like ? match_template(*like) : void();
        io::RasterPlan plan = raster_plan(like.get());
        refuse_if(plan.frame.cells() > io::raster_cell_limit,
                  "the grid has more than the limit of 4,000,000,000 cells");
        output_.empty() ? void() : io::check_raster(output_, plan);
        Runtime* runtime = start(job, plan.frame, true);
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
                summary = climate::map(*runtime, network(), periods_, plan.frame, like.get(),
                                       options_, sink, 0);
            },
            [&](std::size_t layer, Range rows, Cells cells) {
                picture.take(panel_of(layer), rows, cells);
            });
        finish(job, summary, plot_.empty() ? io::Map() : picture.map(""), std::move(picture.layers),
               fmt::format("{} × {} cells", plan.frame.x.cells, plan.frame.y.cells));
    }

    void write_points(std::ostream& stream, const Places& places,
                      const std::vector<std::string>& names, std::span<const double> values) const {
        const bool dated = !input_.records.dates.empty();
        stream << fmt::format("{}{}{},{}\n", dated ? "date," : "", names.empty() ? "" : "id,",
                              places.degrees ? "lon,lat" : "x,y",
                              io::text_field(input_.records.quantity));
        for (std::size_t at = 0; at < values.size(); ++at) {
            const std::size_t point = at % places.x.size();
            stream << fmt::format("{}{}{},{},{}\n",
                                  dated ? spans_[at / places.x.size()].name + ',' : "",
                                  names.empty() ? "" : names[point], places.x[point],
                                  places.y[point], std::isnan(values[at]) ? NAN : values[at]);
        }
    }

    void at_points(Job& job) {
        refuse_if(grid_.given(), "give --points or a grid, not both");
        require_extension(output_, ".csv", "for points, -o");
        Sheaf sheaf(points_);
        if (!sheaf.add_places(input_.given.coordinates, false)) {
            sheaf.add_places({});
        }
        std::vector<std::string> names;
        if (sheaf.has(station_names)) {
            sheaf.add(station_names,
                      [&](std::string_view name) { names.push_back(io::text_field(name) + ','); });
        }
        const auto take_heights = input_.given.heights ? add_heights(sheaf) : nullptr;
        sheaf.read();
        const std::vector<double> heights = take_heights ? take_heights() : std::vector<double>();
        const Places places = sheaf.take_places();
        refuse_if(places.degrees && !network().geographic && input_.metric.empty(),
                  points_.string() + " has lon and lat, and the stations have x and y");
        refuse_if(static_cast<double>(places.x.size() * periods_.size()) > 1e9,
                  "the points and the periods give more than the limit of 1e9 values");
        Runtime* runtime = start(job, {{places.x.size()}, {1}}, false);
        if (!runtime) {
            return;
        }
        const climate::Estimates estimates = climate::estimate(
            *runtime, network(), periods_, {places.x, places.y, heights}, options_);
        job.computed();
        if (job.leads()) {
            write_or_print(output_, [&](std::ostream& stream) {
                write_points(stream, places, names, estimates.values);
            });
        }
        std::vector<std::vector<double>> layers;
        for (std::size_t period = 0; period < periods_.size() && !plot_.empty(); ++period) {
            const auto own =
                std::span(estimates.values).subspan(period * places.x.size(), places.x.size());
            panel_of(period) < most_drawn ? void(layers.emplace_back(own.begin(), own.end()))
                                          : void();
        }
        finish(job, estimates.summary, {"", places.x, places.y, {}}, std::move(layers),
               counted(places.x.size(), "point"));
    }

    void run(const Common& common) override {
        check_picture(plot_);
        refuse_if(!dem_.empty() && !grid_.like.empty(), "give --dem or --like, not both");
        grid_.like = dem_.empty() ? grid_.like : dem_;
        std::vector<Path> inputs = input_.files();
        inputs.insert(inputs.end(), {grid_.like, points_});
        Job job(common, {output_, plot_}, inputs);
        input_.read();
        resolve_periods();
        points_.empty() ? on_grid(job) : at_points(job);
    }

    ClimateInput input_;
    GridOptions grid_;
    std::string exponent_, period_, precision_, method_;
    std::optional<double> tolerance_;
    std::optional<int> epsg_;
    Path dem_, points_, output_, plot_;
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
