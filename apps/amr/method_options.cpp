#include "../common/words.hpp"
#include "setup.hpp"

#include <fmt/format.h>

namespace telar::app {
namespace {

// In the order of their enumerations.
const std::vector<std::string> schemes{"auto", "split", "unsplit", "weno", "upwind", "centred"};
const std::vector<std::string> solvers{"hllc", "hll", "rusanov"};
const std::vector<std::string> limiters{"mc", "minmod", "vanleer"};
const std::vector<std::string> integrators{"auto", "heun", "rk3", "rk4"};
const std::vector<std::string> criteria{"detail", "richardson", "gradient", "own", "none"};
const std::vector<std::string> clusterings{"tiles", "global", "local"};
const std::vector<std::string> steppings{"global", "subcycled"};

template <class Choice>
void set(Choice& choice, const char* option, const std::string& word,
         const std::vector<std::string>& words) {
    if (!word.empty()) {
        choice = static_cast<Choice>(pick(option, word, words));
    }
}

template <class T>
void set(T& value, const char* option, const std::optional<T>& given) {
    refuse_if(given && !(*given > 0), fmt::format("{} must be above 0", option));
    value = given.value_or(value);
}

} // namespace

std::vector<Option> MethodOptions::options() {
    return {
        {"--levels", &levels_, "L",
         "Of refinement, each twice as fine (default 0: a uniform grid)"},
        {"--criterion", &criterion_, "NAME", "detail (default), richardson, gradient, own or none"},
        {"--threshold", &threshold_, "E",
         "Refine where the criterion exceeds it (default: from the initial data)"},
        {"--keep", &keep_, "SHARE",
         "A block stays down to this share of the threshold (default 0.25)"},
        {"--watch", &watch_, "FIELD,...", "What the criterion looks at (default: all fields)"},
        {"--region", &regions_, "L,X0,X1,...", "Refine this box to level L; may be repeated"},
        {"--first-region", &first_regions_, "L,X0,X1,...", "The same, at the start only"},
        {"--clustering", &clustering_, "NAME", "tiles (default); global or local Berger-Rigoutsos"},
        {"--efficiency", &efficiency_, "SHARE", "Of Berger-Rigoutsos's boxes (default 0.7)"},
        {"--regrid-every", &regrid_every_, "STEPS",
         "Of each level (default 4, or 2 with blocks of 8)"},
        {"--buffer", &buffer_, "CELLS", "Refined round a tag (default: as far as a signal gets)"},
        {"--block", &block_, "CELLS", "A block's side: 8, 16, 32 or 64"},
        {"--pack", &pack_, "CELLS", "The most that a task works on (default: to suit the device)"},
        {"--stepping", &stepping_, "NAME",
         "subcycled (default), or global: one step for all levels"},
        {"--scheme", &scheme_, "NAME",
         "split (default), unsplit, weno or upwind; centred for waves and the swirl"},
        {"--riemann", &riemann_, "NAME", "hllc (default for a gas), hll or rusanov"},
        {"--limiter", &limiter_, "NAME", "Of split and unsplit: mc (default), minmod or vanleer"},
        {"--integrator", &integrator_, "NAME", "Of the other schemes: heun, rk3 or rk4"},
        {"--order", &order_, "N", "Of the centred scheme: 2, 4 or 6"},
        {"--dissipation", &dissipation_, "E", "Of the centred scheme (default 0.1)"},
        {"--courant", &courant_, "C", "The Courant number (default 0.8)"},
        {"--max-step", &max_step_, "DT", "The longest step of level 0"}};
}

amr::Options MethodOptions::read(amr::Options usual) const {
    amr::Options options = std::move(usual);
    set(options.scheme, "--scheme", scheme_, schemes);
    set(options.riemann, "--riemann", riemann_, solvers);
    set(options.limiter, "--limiter", limiter_, limiters);
    set(options.integrator, "--integrator", integrator_, integrators);
    set(options.criterion, "--criterion", criterion_, criteria);
    set(options.clustering, "--clustering", clustering_, clusterings);
    set(options.subcycle, "--stepping", stepping_, steppings);
    set(options.block, "--block", block_);
    set(options.order, "--order", order_);
    set(options.regrid_every, "--regrid-every", regrid_every_);
    set(options.courant, "--courant", courant_);
    set(options.max_step, "--max-step", max_step_);
    set(options.threshold, "--threshold", threshold_);
    set(options.keep, "--keep", keep_);
    set(options.efficiency, "--efficiency", efficiency_);
    options.levels = levels_.value_or(options.levels);
    options.dissipation = dissipation_.value_or(options.dissipation);
    options.buffer = buffer_;
    int pack = 0;
    set(pack, "--pack", pack_);
    options.pack_cells = pack;
    options.watch = watch_.empty() ? options.watch : watch_;
    refuse_if(efficiency_ && options.clustering == amr::Clustering::tiles,
              "--efficiency goes with --clustering global or local");
    return options;
}

void MethodOptions::add_regions(amr::Options& options, int coordinates) const {
    for (const Repeated* list : {&regions_, &first_regions_}) {
        for (const std::string& text : *list) {
            const Words words(
                list == &regions_ ? "--region" : "--first-region", text,
                fmt::format("a level, and the two ends along each of {} axes", coordinates));
            words.expect(1 + 2 * coordinates, 1 + 2 * coordinates);
            amr::Region region{.level =
                                   static_cast<int>(std::min<std::size_t>(words.count(0), 1000))};
            region.until = list == &regions_ ? region.until : 0;
            for (int axis = 0; axis < coordinates; ++axis) {
                region.low[axis] = words.number(1 + 2 * axis);
                region.high[axis] = words.number(2 + 2 * axis);
            }
            options.regions.push_back(region);
        }
    }
}

Json MethodOptions::describe(const amr::Options& options) {
    const auto word = [](const auto& words, auto choice) {
        return words[static_cast<int>(choice)];
    };
    return {{"scheme", word(schemes, options.scheme)},
            {"integrator", options.integrator == amr::Integrator::automatic
                               ? "hancock"
                               : word(integrators, options.integrator)},
            {"courant", options.courant},
            {"block", options.block},
            {"stepping", word(steppings, options.subcycle)},
            {"criterion", word(criteria, options.criterion)},
            {"clustering", word(clusterings, options.clustering)},
            {"regrid_every", options.regrid_every}};
}

} // namespace telar::app
