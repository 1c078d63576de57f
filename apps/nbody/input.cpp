#include "input.hpp"

#include "checkpoint.hpp"

#include <telar/io/text.hpp>
#include <telar/tasks/nbody/models.hpp>

#include <fmt/core.h>

#include <iostream>

namespace telar::app {
namespace {

const std::map<std::string, Bodies (*)(const nbody::Model&)> models{
    {"plummer", nbody::plummer_sphere},
    {"cube", nbody::uniform_cube},
    {"cold", nbody::cold_sphere}};

const std::map<std::string, double> constants{{"henon", 1},
                                              {"si", 6.67430e-11},
                                              {"au-day", 0.01720209895 * 0.01720209895},
                                              {"pc-kms", 4.300917e-3},
                                              {"gadget", 43007.1}};

double parse_constant(const std::string& text) {
    if (text.empty() || constants.contains(text)) {
        return text.empty() ? 1 : constants.at(text);
    }
    if (const std::optional<double> number = io::parse_number(text)) {
        return *number;
    }
    throw InputError("--G is '" + text +
                     "', and must be a number, henon, si, au-day, pc-kms or gadget");
}

} // namespace

std::vector<Option> BodyInput::options() {
    return {{"--bodies,bodies", &name_, "FILE",
             "CSV, NBabel text, Gadget (HDF5 or binary) or Tipsy; or a model: plummer:N, cube:N or "
             "cold:N"},
            {"--seed", &seed_, "N", "Of a model (default 1)"},
            {"--mass-range", &mass_range_, "RATIO",
             "A model's masses are uniform between some m and so many times m (default 1)"}};
}

Path BodyInput::path() const {
    const std::size_t colon = name_.find(':');
    return colon != std::string::npos && models.contains(name_.substr(0, colon)) ? Path()
                                                                                 : Path(name_);
}

io::BodyFile BodyInput::read() const {
    refuse_if(name_.empty(), "name a file of bodies, or a model such as plummer:1000");
    if (!path().empty()) {
        refuse_if(seed_ || mass_range_, "--seed and --mass-range apply to a model alone");
        refuse_if(is_checkpoint(name_), name_ + " is a checkpoint, which only nbody run reads");
        return io::read_bodies(name_);
    }
    const std::size_t colon = name_.find(':');
    const double count = io::parse_number(name_.substr(colon + 1)).value_or(-1);
    refuse_if(count < 0 || count > io::body_limit || count != std::floor(count),
              "the model '" + name_ + "' needs a whole number of bodies, under 2^31");
    return {models.at(name_.substr(0, colon))({static_cast<std::size_t>(count),
                                               static_cast<std::uint64_t>(seed_.value_or(1)),
                                               mass_range_.value_or(1)})};
}

std::vector<Option> ForceInput::options() {
    return {
        {"--G", &constant_, "G",
         "A number, or the units: henon (1, the default), si, au-day, pc-kms or gadget"},
        {"--softening", &softening_, "EPS", "For all pairs (default: the file's, or 0)"},
        {"--kernel", &kernel_, "plummer|spline",
         "The spline is Newtonian beyond 2.8 EPS (default plummer)"},
        {"--tolerance", &tolerance_, "T",
         "The 99th percentile of the accelerations' relative error. Default: 1e-12 up to 30,000 "
         "masses, then 1e-6; but 1e-3 in a softened run of over 2,000"},
        {"--method", &knobs_["method"], "direct|fmm", "Default: the faster"},
        {"--precision", &knobs_["precision"], "single|mixed|double",
         "Default: mixed where the tolerance allows"},
        {"--order", &knobs_["order"], "P",
         "Of the expansions: 3, 5 or 7, or 9 in double precision"}};
}

bool ForceInput::given() const {
    return !constant_.empty() || !kernel_.empty() || softening_ || tolerance_ ||
           !given_knobs(knobs_).empty();
}

nbody::ForceOptions ForceInput::resolve(io::BodyFile& file) const {
    refuse_if(!kernel_.empty() && kernel_ != "plummer" && kernel_ != "spline",
              "--kernel must be plummer or spline");
    const auto [least, most] = file.softening.value_or(std::array<double, 2>{});
    refuse_if(!softening_ && least != most,
              fmt::format("the file's softening lengths run from {:g} to {:g}, and all pairs have "
                          "one here: give it with --softening",
                          least, most));
    if (!softening_ && most > 0) {
        file.notices.push_back(fmt::format("the softening is the file's, {:g}", most));
    }
    return {{parse_constant(constant_), softening_.value_or(most), kernel_ == "spline"},
            tolerance_,
            given_knobs(knobs_)};
}

std::string describe(std::size_t bodies, const nbody::Gravity& gravity) {
    const char* kernel = gravity.spline ? "spline" : "Plummer";
    return fmt::format(
        "{} bod{}, G = {:.10g}, {}", bodies, bodies == 1 ? "y" : "ies", gravity.constant,
        gravity.softening > 0 ? fmt::format("{} softening {:g}", kernel, gravity.softening)
                              : "no softening");
}

std::string describe(const tuning::Settings& choices) {
    return fmt::format("{} in {} precision",
                       choices.contains("order") ? "fmm of order " + choices.at("order")
                                                 : "direct sum",
                       choices.at("precision"));
}

void report_forces(Json& report, const nbody::Gravity& gravity, const tuning::Settings& choices,
                   const std::optional<nbody::ForceError>& error) {
    report["choices"].update(Json(choices));
    report["choices"].update({{"tolerance", std::stod(choices.at("tolerance"))},
                              {"G", gravity.constant},
                              {"softening", gravity.softening},
                              {"kernel", gravity.spline ? "spline" : "plummer"}});
    if (error) {
        report["error_estimate"] = error->p99;
        report["result"]["force_error"] = {
            {"median", error->median}, {"p99", error->p99}, {"norm", error->norm}};
    }
}

void write_snapshot(const Path& path, const Bodies& bodies, double softening) {
    if (path.empty()) {
        io::write_bodies(std::cout, bodies, {.softening = softening});
        std::cout.flush();
    } else {
        io::write_bodies(path, bodies, {.softening = softening});
    }
}

} // namespace telar::app
