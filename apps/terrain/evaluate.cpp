#include "../commands.hpp"
#include "../common/maps.hpp"
#include "../common/places.hpp"
#include "model_file.hpp"

#include <telar/io/projection.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

class TerrainEvaluate final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all{
            {"--model,file", &model_, "FILE.json", "From `terrain fit --model`"},
            {"--points", &points_, "FILE", "A table of positions (default: the grid of the data)"},
            coordinates_option(coordinates_)};
        std::ranges::move(grid_.options(), std::back_inserter(all));
        all.insert(
            all.end(),
            {{"--derivative", &derivative_, "AXIS",
              "x or y: the slope for each unit of that coordinate"},
             {"-o,--output", &output_, "FILE",
              "A grid in .tif, .nc, .asc or .csv; points in .csv (default: standard output)"},
             {"--precision", &precision_, "NAME", "Of a raster: double (default) or single"},
             {"--plot", &plot_, "FILE.png", "Draw the surface"}});
        return all;
    }

    terrain::Derivative derivative() const {
        return static_cast<terrain::Derivative>(
            pick("--derivative", derivative_, {"none", "x", "y"}));
    }
    io::Band band() const {
        return {std::array{"trend", "slope_x", "slope_y"}[static_cast<int>(derivative())],
                derivative() == terrain::Derivative::none ? saved_.data.value_unit : ""};
    }

    void draw_surface(const Job& job, io::Map map, std::vector<double> values) const {
        if (job.leads() && !plot_.empty()) {
            map.title = fmt::format("{}, {}", saved_.data.name, saved_.model.terms.describe());
            map.panels = {{band().name, band().unit, std::move(values)}};
            draw(plot_, std::move(map), saved_.data.geographic, saved_.data.coordinate_unit);
        }
    }

    /// Throws InputError unless coordinates of this kind can be the model's.
    void require_kind(bool degrees, const std::string& unit, const Path& path) const {
        const Provenance& data = saved_.data;
        const terrain::Model& model = saved_.model;
        const bool may_be_degrees =
            data.reference_system.empty() && data.coordinate_unit.empty() &&
            std::max(std::abs(model.x.first), std::abs(model.x.last)) <= 360 &&
            std::max(std::abs(model.y.first), std::abs(model.y.last)) <= 90;
        refuse_if(degrees && !data.geographic && !may_be_degrees,
                  path.string() + " is in degrees, and the model in x and y");
        if (!degrees) {
            refuse_if(data.geographic && !unit.empty() && !io::spells(unit, io::Unit::degree),
                      path.string() + " is in " + unit + ", and the model in degrees");
            require_same_unit(unit, data.geographic ? "" : data.coordinate_unit, path);
        }
    }

    /// Degrees are projected if the model knows onto what.
    Places positions(const Places& given) const {
        Places own = given;
        const Provenance& data = saved_.data;
        if (given.degrees && !data.geographic && io::is_on_the_globe(data.reference_system)) {
            project(own.x, own.y, data.reference_system);
            return own;
        }
        require_kind(given.degrees, given.unit, points_);
        if (given.degrees || data.geographic) {
            std::ranges::for_each(
                own.x, [&](double& x) { x = turned_towards(x, saved_.model.x.centre()); });
        }
        return own;
    }

    terrain::Doubts at_points(Job& job) const {
        refuse_if(grid_.given(), "give --points or a grid, not both");
        require_extension(output_, ".csv", "for points, -o");
        Sheaf sheaf(points_);
        const bool named = sheaf.add_places(coordinates_, false);
        if (!named) {
            sheaf.add_places(coordinates_);
        }
        sheaf.read(!named && coordinates_.empty());
        const Places given = sheaf.take_places();
        const Places own = positions(given);
        job.lap("read");
        std::vector<double> values(own.x.size());
        const Runtime& runtime =
            job.start(2.0 * static_cast<double>(values.size() * saved_.model.coefficients.size()));
        const terrain::Doubts doubts =
            terrain::evaluate(Crew(runtime), saved_.model, own.x, own.y, values, derivative());
        job.computed();
        if (job.leads()) {
            write_or_print(output_, [&](std::ostream& stream) {
                io::write_table(stream,
                                std::vector<std::string>{given.degrees ? "lon" : "x",
                                                         given.degrees ? "lat" : "y", band().name,
                                                         "extrapolated"},
                                values.size(), [&](std::size_t row, std::size_t column) {
                                    const bool inside = saved_.model.x.covers(own.x[row]) &&
                                                        saved_.model.y.covers(own.y[row]);
                                    return std::array{given.x[row], given.y[row], values[row],
                                                      inside ? 0.0 : 1.0}[column];
                                });
            });
        }
        draw_surface(job, {"", own.x, own.y, {}}, std::move(values));
        return doubts;
    }

    Frame frame() const {
        const Provenance& data = saved_.data;
        if (const auto like = grid_.open_template()) {
            refuse_if(
                !like->reference_system.empty() && !data.reference_system.empty() &&
                    !io::same_system(like->reference_system, data.reference_system),
                grid_.like.string() +
                    " is in another reference system than the model; reproject it with gdalwarp");
            require_kind(like->geographic, like->coordinate_unit, grid_.like);
            return like->frame;
        }
        if (data.frame && !grid_.given()) {
            return *data.frame;
        }
        const auto ends = [](const terrain::Basis& basis) {
            const double margin = basis.nodes > 1 ? (basis.last - basis.first) /
                                                        static_cast<double>(2 * (basis.nodes - 1))
                                                  : 0;
            return std::array{std::min(basis.first - margin, basis.last + margin),
                              std::max(basis.first - margin, basis.last + margin)};
        };
        return grid_.frame({ends(saved_.model.x)[0], ends(saved_.model.x)[1],
                            ends(saved_.model.y)[0], ends(saved_.model.y)[1]});
    }

    terrain::Doubts on_grid(Job& job) const {
        refuse_if(output_.empty() && plot_.empty(),
                  "a grid needs -o or --plot; for single values give --points");
        const io::RasterPlan plan{frame(),
                                  {band()},
                                  saved_.data.reference_system,
                                  saved_.data.geographic,
                                  saved_.data.coordinate_unit,
                                  pick("--precision", precision_, {"double", "single"}) == 1};
        check_grid(output_, plan);
        Frame turned = plan.frame;
        if (const double middle = turned.x[turned.x.cells / 2]; saved_.data.geographic) {
            turned.x.edge += 360 * std::round((saved_.model.x.centre() - middle) / 360);
        }
        job.lap("read");
        Runtime& runtime =
            job.start(terrain::forecast_flops(turned.cells(), true, {saved_.model.terms}));
        Thumbnail picture(plan.frame, plot_.empty() ? 0 : 1);
        terrain::Doubts doubts;
        write_grids(
            job, output_, plan,
            [&](const GridSink& sink) {
                doubts = terrain::evaluate(runtime, saved_.model, turned, sink, derivative(), 0);
            },
            [&](std::size_t layer, Range rows, Cells cells) { picture.take(layer, rows, cells); });
        if (!plot_.empty()) {
            draw_surface(job, picture.map(""), std::move(picture.layers[0]));
        }
        return doubts;
    }

    void run(const Common& common) override {
        refuse_if(model_.empty(), "name a model from `terrain fit --model`");
        check_picture(plot_);
        Job job(common, {output_, plot_}, {model_, points_, grid_.like});
        saved_ = read_model(model_);
        const terrain::Doubts doubts = points_.empty() ? on_grid(job) : at_points(job);
        job.report["result"] = {{"extrapolated", doubts.outside},
                                {"oscillating", doubts.oscillating}};
        if (doubts.outside > 0) {
            job.say(fmt::format(
                "warning: {} outside the range of the data, where a polynomial soon runs wild",
                counted(doubts.outside, "value")));
        }
        if (doubts.oscillating > 0) {
            job.say(fmt::format("warning: {} between the outer cells of the data, where a fit of "
                                "this degree oscillates",
                                counted(doubts.oscillating, "value")));
        }
        job.finish();
    }

    Path model_, points_, output_, plot_;
    std::vector<std::string> coordinates_;
    std::string derivative_, precision_;
    GridOptions grid_;
    SavedModel saved_;
};

} // namespace

std::unique_ptr<Command> terrain_evaluate() {
    return std::make_unique<TerrainEvaluate>();
}

} // namespace telar::app
