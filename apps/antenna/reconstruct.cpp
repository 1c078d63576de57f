#include "../commands.hpp"
#include "../common/words.hpp"
#include "outputs.hpp"

#include <telar/geometry/angles.hpp>
#include <telar/io/picture.hpp>
#include <telar/io/text.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

using antenna::Surface;

using Angles = std::vector<std::array<double, 2>>;

constexpr double most_directions = 3e7;

class AntennaReconstruct final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = fitting_.options();
        all.insert(
            all.end(),
            {{"-o,--output", &output_, "FILE",
              "The far field: .csv or GRASP's .cut (default: standard output, with --directions or "
              "--step)"},
             {"--directions", &directions_, "FILE", "A table of theta_deg and phi_deg"},
             {"--step", &step_, "DEG[,DEG]",
              "Or the steps in θ and φ of the whole sphere (default: 2° or as fine as the lobes)"},
             {"--boresight", &boresight_, "THETA,PHI",
              "Of Ludwig's third definition (default: an axis near the peak)"},
             {"--co", &co_, "NAME|X,Y,Z",
              "The co-polar part: x, y, z, a vector, rhc, lhc, theta or phi (default: what fits "
              "the beam)"},
             {"--points", &points_, "FILE", "A table of x, y and z, at which to give E and H"},
             {"--fields", &fields_, "FILE.csv", "Where those go"},
             {"--currents", &currents_, "FILE", "The currents: .vtu or .csv"},
             {"--love", &love_, "", "Show Love's currents, one facet's side outside the surface"},
             {"--without", &without_, "X0,X1,Y0,Y1,Z0,Z1",
              "Take the currents in this box out of all results; may be repeated"},
             {"--plot", &plot_, "FILE.png", "Two cuts through the peak, at the first frequency"},
             {"--plot-currents", &plot_currents_, "FILE.png",
              "The currents at the first frequency"}});
        return all;
    }

    void check() const {
        const auto is = [](const Path& path, const char* extension) {
            return io::folded(path.extension().string()) == extension;
        };
        require_extension(is(output_, ".cut") ? Path() : output_, ".csv",
                          "-o writes a .cut file, or it");
        require_extension(is(currents_, ".vtu") ? Path() : currents_, ".csv",
                          "--currents writes a .vtu file, or it");
        require_extension(fields_, ".csv", "--fields");
        require_extension(plot_, ".png", "--plot");
        require_extension(plot_currents_, ".png", "--plot-currents");
        refuse_if(points_.empty() != fields_.empty(), "--points and --fields go together");
        refuse_if(!directions_.empty() && !step_.empty(), "give --directions or --step, not both");
        if (!plot_.empty() || !plot_currents_.empty()) {
            io::check_pictures();
        }
    }

    antenna::Preference preference() const {
        antenna::Preference preference;
        if (!boresight_.empty()) {
            const Words words("--boresight", boresight_, "THETA,PHI");
            words.expect(2, 2);
            preference.boresight = vector(direction(words.number(0), words.number(1)));
        }
        if (co_.find(',') != std::string::npos) {
            const Words words("--co", co_, "X,Y,Z");
            words.expect(3, 3);
            const Vector3 axis = vector(words.point(0));
            words.require(length(axis) > 0, "the vector must not be zero");
            preference = {preference.boresight, 1 / length(axis) * axis,
                          antenna::Polarisation::Sense::linear};
        } else if (const std::size_t co =
                       pick("--co", co_, {"x", "y", "z", "rhc", "lhc", "theta", "phi"});
                   !co_.empty()) {
            preference.sense = static_cast<antenna::Polarisation::Sense>(co < 3 ? 0 : co - 2);
            preference.reference =
                co < 3 ? std::optional(antenna::Pose{}.axis(static_cast<int>(co))) : std::nullopt;
        }
        refuse_if(preference.boresight && preference.reference &&
                      length(cross(*preference.boresight, *preference.reference)) < 1e-5,
                  "--co must not lie along --boresight");
        return preference;
    }

    /// Polar cuts, one after the other; none if no far field is asked for.
    Angles grid() const {
        if (output_.empty() && step_.empty()) {
            return {};
        }
        const Box& bounds = fitting_.surface().bounds;
        const double size = length(vector(bounds.high) - vector(bounds.low)) /
                            fitting_.file().scans.back().wavelength();
        // Four steps or more to a lobe, which is 57° over the size in wavelengths.
        const double fitting =
            size < 7 ? 2 : 1 / std::exp2(std::clamp(std::ceil(std::log2(size / 14)), 0.0, 3.0));
        const std::string text = step_.empty() ? std::to_string(fitting) : step_;
        const Words words("--step", text, "DEG or DEG,DEG");
        words.expect(1, 2);
        const double theta = words.number(0);
        const double phi = words.number(words.size() - 1);
        words.require(theta > 0 && phi > 0 && (1 + 180 / theta) * (1 + 360 / phi) < most_directions,
                      "the steps must be above zero, and give under 30 million directions");
        Angles angles;
        for (int column = 0; column * phi < 360 - 1e-9; ++column) {
            for (int row = 0; row * theta < 180 + 1e-9; ++row) {
                angles.push_back({tidy(row * theta), tidy(column * phi)});
            }
        }
        return angles;
    }

    /// Zeroes the shown currents in the patches, and returns what then radiates. Love's currents
    /// are the less exact, so only their patch is taken off the fitted ones.
    std::pair<Surface, antenna::Currents> take_patches(antenna::Currents fitted,
                                                       const Surface& shown,
                                                       antenna::Currents& currents) const {
        Surface both = shown;
        both.facets = fitting_.surface().facets;
        both.areas = fitting_.surface().areas;
        for (std::size_t facet = 0; facet < shown.facets.size(); ++facet) {
            const Point at = point(shown.facets[facet].position);
            if (std::ranges::none_of(patches_,
                                     [&](const Box& patch) { return patch.contains(at); })) {
                continue;
            }
            const auto [ju, jv, mu, mv] = std::exchange(currents.densities[facet], {});
            if (love_) {
                both.facets.push_back(shown.facets[facet]);
                both.areas.push_back(shown.areas[facet]);
                fitted.densities.push_back({-ju, -jv, -mu, -mv});
            }
        }
        return {std::move(both), love_ ? fitted : currents};
    }

    Radiated radiate(Runtime& runtime, const Solved& solved, const Surface& shown,
                     antenna::Preference& preference) const {
        const Surface& fitted = fitting_.surface();
        Radiated result{solved,
                        love_ ? antenna::love_currents(runtime, fitted, solved.fit.currents, shown)
                              : solved.fit.currents};
        const auto cut =
            patches_.empty()
                ? std::nullopt
                : std::optional(take_patches(solved.fit.currents, shown, result.currents));
        const Surface& surface = cut ? cut->first : fitted;
        const antenna::Currents& currents = cut ? cut->second : solved.fit.currents;
        const antenna::Pattern pattern(runtime, surface, currents);
        result.figures = antenna::figures_of(pattern, preference);
        // One definition serves all frequencies of an illumination.
        const antenna::Polarisation& chosen = result.figures.polarisation;
        preference = {chosen.boresight, chosen.reference, chosen.sense};
        result.power = pattern.radiated_power();
        result.per_square = pattern.directivity(1);
        result.far = pattern(towards_);
        result.far_valid.resize(towards_.size());
        Crew(runtime).share(towards_.size(), 512, [&](Range range) {
            for (std::size_t index = range.begin; index < range.end; ++index) {
                result.far_valid[index] = static_cast<char>(result.valid(vector(towards_[index])));
            }
        });
        result.near = antenna::near_field(runtime, surface, currents, places_);
        return result;
    }

    void review(Job& job, const Surface& shown, std::span<const Radiated> results) const {
        if (const std::size_t count = std::ranges::count(results[0].near.valid, false); count > 0) {
            Fitting::warn(job, counted(count, "point") +
                                   " within two facets' sides of the surface, "
                                   "inside it or behind it: valid is 0 there");
        }
        for (const Box& patch : patches_) {
            if (std::ranges::none_of(shown.facets, [&](const antenna::Pose& facet) {
                    return patch.contains(point(facet.position));
                })) {
                Fitting::warn(job, "a box of --without holds no facet's centre");
            }
        }
        for (std::size_t index = 0; const Radiated& result : results) {
            job.report["result"]["solves"][index++].update(describe(result));
            job.say(summary_of(result, std::ranges::any_of(results, [&](const Radiated& other) {
                                   return other.solved.incidence != result.solved.incidence;
                               })));
        }
    }

    void run(const Common& common) override {
        check();
        const antenna::Preference asked = preference();
        std::ranges::transform(without_, std::back_inserter(patches_), [](const std::string& text) {
            return parse_box("--without", text);
        });
        std::vector<Path> inputs = fitting_.inputs();
        inputs.insert(inputs.end(), {directions_, points_});
        Job job(common, {output_, fields_, currents_, plot_, plot_currents_}, inputs);
        fitting_.read();
        const Surface& fitted = fitting_.surface();
        const std::optional<Surface> outer = love_ ? std::optional(fitted.grown()) : std::nullopt;
        const Surface& shown = outer ? *outer : fitted;
        const Directions directions(directions_.empty() ? grid() : read_directions(directions_));
        std::ranges::transform(directions.poses, std::back_inserter(towards_),
                               [](const antenna::Pose& pose) { return point(pose.position); });
        places_ = points_.empty() ? places_ : read_field_points(points_, fitting_.scale());
        const std::size_t scans = fitting_.file().scans.size();
        Runtime* runtime =
            fitting_.start(job,
                           1e4 * static_cast<double>(scans * (towards_.size() + places_.size() +
                                                              shown.facets.size())),
                           scans * (48 * towards_.size() + 96 * places_.size()));
        if (!runtime) {
            return;
        }
        fitting_.solve(job, *runtime);
        std::vector<Radiated> results;
        std::map<double, antenna::Preference> polarisations;
        for (const Solved& solved : fitting_.solves()) {
            results.push_back(
                radiate(*runtime, solved, shown,
                        polarisations.try_emplace(solved.incidence, asked).first->second));
        }
        job.computed();
        review(job, shown, results);
        if (job.leads()) {
            write(directions, shown, results);
        }
        job.finish();
        fitting_.conclude();
    }

    void write(const Directions& directions, const Surface& shown,
               std::span<const Radiated> results) const {
        const TimeSign sign = fitting_.file().sign;
        if (!towards_.empty()) {
            write_far_field(output_, directions, results, sign);
        }
        if (!fields_.empty()) {
            write_near_field(fields_, places_, results, sign);
        }
        if (!currents_.empty()) {
            write_currents(currents_, shown, results, sign);
        }
        if (!plot_.empty()) {
            draw_cuts(plot_, results[0]);
        }
        if (!plot_currents_.empty()) {
            draw_currents(plot_currents_, shown, results[0]);
        }
    }

    Fitting fitting_{false};
    Path output_, directions_, points_, fields_, currents_, plot_, plot_currents_;
    std::string step_, boresight_, co_;
    Repeated without_;
    bool love_ = false;
    std::vector<Box> patches_;
    std::vector<Point> towards_, places_;
};

} // namespace

std::unique_ptr<Command> antenna_reconstruct() {
    return std::make_unique<AntennaReconstruct>();
}

} // namespace telar::app
