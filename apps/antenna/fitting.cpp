#include "fitting.hpp"

#include <telar/io/text.hpp>
#include <telar/tasks/antenna/probe.hpp>

#include <fmt/format.h>

namespace telar::app {
namespace {

using antenna::Scan;
using krylov::Stop;

/// A solve that stalls above these residuals gets a warning, and then fails.
constexpr double doubtful = 0.03;
constexpr double hopeless = 0.1;

std::string rule_of(const antenna::Fit& fit) {
    constexpr std::array rules{"", "the residual was reached",
                               "the noise was reached (discrepancy)", "stagnation",
                               "the limit of iterations"};
    return rules[static_cast<int>(fit.course.stop)];
}

} // namespace

std::string hertz(double frequency) {
    const int power = std::clamp(static_cast<int>(std::log10(frequency) / 3), 0, 4);
    return fmt::format("{:.7g} {}Hz", frequency / std::pow(1e3, power),
                       std::array{"", "k", "M", "G", "T"}[power]);
}

std::vector<Option> Fitting::options() {
    std::vector<Option> all{{"scan", &scan_, "FILE", "The readings: a table, or GRASP's .cut"}};
    std::ranges::move(shape_.options(!imaging_, imaging_ ? "a quarter" : "a fifth"),
                      std::back_inserter(all));
    all.insert(
        all.end(),
        {{"--frequency", &frequencies_, "HZ,...",
          "The scan's frequency if it states none, or some of those that it has"},
         {"--radius", &reading_.radius, "METRES",
          "Of a spherical or cylindrical scan that states none"},
         {"--scale", &reading_.scale, "S",
          "The metres in a table's lengths, where it states no unit (default 1)"},
         {"--time-sign", &sign_, "plus|minus",
          "exp(+jwt) or exp(-iwt), if the scan states none (default plus)"},
         {"--components", &reading_.components, "NAMES",
          "Use only these of the readings, as in Ey,Ez"},
         {"--drop-nan", &reading_.drop_nan, "", "Leave out rows with a missing value"},
         {"--empty", &empty_, "FILE", "A scan of the empty scene or chamber, to subtract"},
         {"--probe", &probe_, "FILE",
          "The probe's far field, with its beam along +z and polarised along x"},
         {"--weights", &weights_, "file|area|equal",
          "Default: the file's weight or sigma if it has one, and else each sample's area"},
         {"--solver", &solver_, "cgnr|lsqr", "Default: cgnr, or lsqr with --damping"},
         {"--residual", &residual_, "R",
          fmt::format("Stop at this relative residual (default {})", imaging_ ? "0.02" : "1e-3")},
         {"--noise", &options_.solver.noise, "D",
          "Stop at 1.05 times this relative noise of the readings"},
         {"--no-stagnation", &no_stagnation_, "", "Go on though the residual hardly falls"},
         {"--iterations", &iterations_, "N", "The most iterations (default 500)"},
         {"--damping", &options_.solver.damping, "D",
          "Tikhonov's, relative to the operator's size"},
         {"--method", &options_.knobs["method"], "NAME",
          "modal, fmm, recomputed or stored (default: the fastest)"},
         {"--precision", &options_.knobs["precision"], "single|double",
          "Default: single where the tolerance allows"},
         {"--tolerance", &options_.tolerance, "T",
          "The operator's relative error (default: a tenth of the residual)"},
         {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
    if (!imaging_) {
        all.push_back({"--kind", &currents_, "both|electric|magnetic",
                       "The kinds of current (default both)"});
    }
    return all;
}

void Fitting::prepare() {
    refuse_if(scan_.empty(), "name the scan's file");
    refuse_if(imaging_ && shape_.box.empty(), "give a --box round the scene");
    shape_.check();
    for (const std::optional<double>& value : {reading_.radius, reading_.scale}) {
        refuse_if(value && (!(*value > 0) || !std::isfinite(*value)),
                  "--radius and --scale must be positive numbers");
    }
    reading_.frequencies = parse_frequencies(frequencies_);
    reading_.sign = sign_.empty() ? std::nullopt : std::optional(parse_time_sign(sign_));
    reading_.weights =
        static_cast<ScanReading::Weights>(pick("--weights", weights_, {"file", "area", "equal"}));
    reading_.ordered = !empty_.empty();
    options_.currents =
        static_cast<antenna::Kinds>(pick("--kind", currents_, {"both", "electric", "magnetic"}));
    options_.knobs = given_knobs(options_.knobs);
    krylov::LeastSquaresOptions& solver = options_.solver;
    solver.method = static_cast<decltype(solver.method)>(pick(
        "--solver", solver_.empty() && solver.damping != 0 ? "lsqr" : solver_, {"cgnr", "lsqr"}));
    solver.residual = residual_.value_or(imaging_ ? 0.02 : 1e-3);
    solver.stagnation = !no_stagnation_;
    solver.most_iterations = iterations_.value_or(solver.most_iterations);
    antenna::check_options(options_);
}

void Fitting::read() {
    prepare();
    file_ = read_scans(scan_, reading_);
    reading_.assumed = file_.sign;
    if (!empty_.empty()) {
        subtract(file_, read_scans(empty_, reading_));
    }
    if (!probe_.empty()) {
        read_probes();
    }
    surface_.push_back(
        shape_.surface(file_.scans.back().wavelength() / (imaging_ ? 4 : 5), notes_));
    for (std::size_t index = 0; const Scan& scan : file_.scans) {
        if (const auto sample = antenna::sample_inside(surface(), scan)) {
            io::fail_at(scan_, file_.origins[index].lines[*sample],
                        "this sample lies on or inside the surface; check the surface, and the "
                        "unit of length");
        }
        ++index;
    }
}

/// A pattern in a .cut file serves the scan's frequencies in their order; one in a table must have
/// them.
void Fitting::read_probes() {
    ScanReading reading{.assumed = file_.sign};
    std::ranges::transform(file_.scans, std::back_inserter(reading.frequencies), &Scan::frequency);
    reading.frequencies.erase(std::ranges::unique(reading.frequencies).begin(),
                              reading.frequencies.end());
    const std::vector<Scan> patterns = read_scans(probe_, reading).scans;
    for (const Scan& scan : file_.scans) {
        probes_.push_back(std::ranges::min(patterns, {}, [&](const Scan& pattern) {
            return std::abs(pattern.frequency - scan.frequency);
        }));
    }
    refuse_if(!patterns[0].far,
              "--probe needs a far field: a .cut file, or a table of Ftheta and Fphi");
    refuse_if(file_.scans[0].axes.size() > 2,
              "a probe reads one or two components; pick them with --components");
}

Runtime* Fitting::start(Job& job, double other_flops, std::size_t other_bytes) {
    job.lap("read");
    const antenna::Forecast forecast = antenna::forecast(surface(), file_.scans, options_);
    Runtime& runtime = job.start(forecast.flops * (probes_.empty() ? 1 : 4) + other_flops,
                                 forecast.memory_bytes + other_bytes);
    job.report["result"] = {
        {"facets", surface().facets.size()},
        {"time_convention", file_.sign == TimeSign::plus ? "exp(+jwt)" : "exp(-iwt)"},
        {"warnings", Json::array()}};
    std::ranges::for_each(notes_, [&](const std::string& note) { job.say(note); });
    const Scan& last = file_.scans.back();
    job.say(
        fmt::format("{} of {} at {}; time factor {}{}; {} of up to {:.3g} wavelengths",
                    counted(last.samples.size(), "sample"), counted(last.axes.size(), "component"),
                    file_.scans[0].frequency == last.frequency
                        ? hertz(last.frequency)
                        : hertz(file_.scans[0].frequency) + " to " + hertz(last.frequency),
                    job.report["result"]["time_convention"].get<std::string>(),
                    file_.sign_stated ? "" : ", assumed (see --time-sign)",
                    counted(surface().facets.size(), "facet"), surface().side / last.wavelength()));
    for (Scan& scan : file_.scans) {
        const antenna::Coverage coverage(surface(), scan, Crew(runtime));
        scan.weights = scan.weights.empty() ? coverage.weights() : scan.weights;
        outlooks_.emplace_back(surface(), scan, Crew(runtime));
        sectors_.push_back(coverage.sector);
        if (&scan == &last) {
            review_scans(job, coverage);
        }
    }
    if (dry_run_) {
        job.forecast_only();
    }
    return dry_run_ ? nullptr : &runtime;
}

void Fitting::warn(Job& job, const std::string& warning) {
    job.say("warning: " + warning);
    job.report["result"]["warnings"].push_back(warning);
}

void Fitting::review_scans(Job& job, const antenna::Coverage& coverage) const {
    const Scan& last = file_.scans.back();
    if (file_.dropped > 0) {
        warn(job, "left out " + counted(file_.dropped, "row") + " with a missing value");
    }
    if (surface().side > last.wavelength() / 3) {
        warn(job,
             fmt::format(
                 "the facets are over a third of the wavelength at {}; give --cell {:.3g} or less",
                 hertz(last.frequency), last.wavelength() / 3.01));
    }
    if (const Box& bounds = surface().bounds;
        length(vector(bounds.high) - vector(bounds.low)) < 1e-3 * last.wavelength()) {
        warn(job, fmt::format("the wavelength is {:.3g} m, over a thousand times the surface's "
                              "size; check the frequency's unit",
                              last.wavelength()));
    }
    for (const auto& [along, step, needed] : coverage.coarse) {
        const char* unit = along == "θ" || along == "φ" ? "°" : " m";
        warn(job, fmt::format("the samples are {:.3g}{} apart in {}; a source as large as the "
                              "surface needs {:.3g}{} at {}",
                              step, unit, along, needed, unit, hertz(last.frequency)));
    }
    if (!std::ranges::all_of(outlooks_, &antenna::Outlook::complete)) {
        warn(job, fmt::format("the scan does not surround the {}, or has gaps too wide for the "
                              "surface's size: {}{}",
                              imaging_ ? "scene" : "antenna",
                              imaging_ ? "the image is smeared along the directions that it lacks"
                                       : "directivity and sidelobes are uncertain, and a table's "
                                         "column valid marks what it sees",
                              coverage.sector > 1 && !imaging_
                                  ? fmt::format(", about {:.0f}° from the plane's normal",
                                                coverage.sector.value_or(0))
                                  : ""));
    }
    if (last.axes.size() == 1) {
        warn(job, "one polarisation was read, so the cross-polar output is unconstrained");
    }
}

void Fitting::mount_probes(Job& job, Runtime& runtime) {
    double worst = 0;
    for (std::size_t index = 0; index < probes_.size(); ++index) {
        const antenna::ProbeFit fit = antenna::fit_probe(runtime, probes_[index]);
        file_.scans[index].probe = fit.probe;
        worst = std::max(worst, fit.residual);
    }
    if (!probes_.empty()) {
        job.report["result"]["probe_residual"] = worst;
        job.say(fmt::format("the probe is modelled by {}, within {:.2g} % of its pattern",
                            counted(file_.scans.back().probe.dipoles.size(), "site"), 100 * worst));
    }
    if (worst > doubtful) {
        warn(job, "the probe's pattern fits badly; its phase must be referred to its aperture, of "
                  "at most three wavelengths");
    }
}

/// Where the user set neither, the limit of iterations only ends a slow descent through the noise.
bool Fitting::has_failed(const antenna::Fit& fit) const {
    return fit.course.stop == Stop::iterations
               ? residual_ || iterations_ || fit.residual > doubtful
               : fit.course.stop == Stop::stagnation && fit.residual > hopeless;
}

void Fitting::solve(Job& job, Runtime& runtime) {
    mount_probes(job, runtime);
    options_.on_progress = [&](double done, int iteration, double residual) {
        job.status(fmt::format("{:3.0f} % of the solves; iteration {}, residual {:.2e}", 100 * done,
                               iteration, residual));
    };
    results_ = antenna::reconstruct(runtime, surface(), file_.scans, options_);
    Json& solves = job.report["result"]["solves"] = Json::array();
    for (std::size_t scan = 0; scan < results_.size(); ++scan) {
        for (std::size_t side = 0; const antenna::Fit& fit : results_[scan].fits) {
            const Solved& solved = solves_.emplace_back(
                Solved{file_.scans[scan], outlooks_[scan], sectors_[scan], fit,
                       file_.origins[scan].incidences[side++], has_failed(fit)});
            solves.push_back({{"frequency_hz", solved.scan.frequency},
                              {"incidence", solved.incidence},
                              {"samples", solved.scan.samples.size()},
                              {"method", results_[scan].choices.at("method")},
                              {"stopping_rule", krylov::name_of(fit.course.stop)},
                              {"converged", fit.course.stop == Stop::residual ||
                                                fit.course.stop == Stop::discrepancy},
                              {"failed", solved.failed},
                              {"iterations", fit.iterations()},
                              {"residual", fit.residual},
                              {"plain_residual", fit.plain_residual},
                              {"residual_history", fit.course.residuals}});
        }
    }
    job.report["choices"].update(Json(results_.back().choices));
    job.report["choices"]["solver"] =
        options_.solver.method == krylov::LeastSquaresOptions::Method::lsqr ? "lsqr" : "cgnr";
    job.report["error_estimate"] =
        std::ranges::max(results_, {}, &antenna::Reconstruction::operator_error).operator_error;
    review_solves(job);
}

void Fitting::review_solves(Job& job) const {
    const tuning::Settings& choices = results_.back().choices;
    const auto asked = options_.knobs.find("method");
    if (asked != options_.knobs.end() && asked->second != choices.at("method")) {
        warn(job, "the stored matrix does not fit in memory, so it is recomputed");
    }
    job.say(fmt::format("operator: {}, in {} precision, within {:.1e} of the direct sum; on {}",
                        choices.at("method"), choices.at("precision"),
                        job.report["error_estimate"].get<double>(), job.workers()));
    std::map<std::string, std::vector<const Solved*>> by_rule;
    std::ranges::for_each(
        solves_, [&](const Solved& solved) { by_rule[rule_of(solved.fit)].push_back(&solved); });
    for (const auto& [rule, solves] : by_rule) {
        const antenna::Fit& worst = std::ranges::max(solves, {}, [](const Solved* solved) {
                                        return solved->fit.residual;
                                    })->fit;
        job.say(
            fmt::format("{}stopped by the rule: {}; {}residual {:.2e} ({:.2e} unweighted) after {}",
                        solves_.size() > 1 ? counted(solves.size(), "solve") + " " : "", rule,
                        solves.size() > 1 ? "the worst has " : "", worst.residual,
                        worst.plain_residual, counted(worst.iterations(), "iteration")));
    }
    const auto stalled = [](const Solved& solved) {
        return solved.fit.course.stop == Stop::stagnation && solved.fit.residual > doubtful;
    };
    if (std::ranges::any_of(solves_, stalled)) {
        warn(job, fmt::format("the currents do not explain the readings. Noise may be that high; "
                              "or the surface misses part of the {}; or "
                              "the frequency, the unit of length or the time convention is wrong{}",
                              imaging_ ? "scene" : "antenna",
                              imaging_ ? "; or the scan is of the total field (see --empty)" : ""));
    }
}

void Fitting::conclude() const {
    if (const auto failed = std::ranges::find(solves_, true, &Solved::failed);
        failed != solves_.end()) {
        throw NumericalError(fmt::format("no convergence at {}: the residual is {:.2g} at {}; what "
                                         "was reached is written, and marked",
                                         hertz(failed->scan.frequency), failed->fit.residual,
                                         rule_of(failed->fit)));
    }
}

} // namespace telar::app
