#include "log.hpp"

#include <telar/io/output.hpp>

#include <fmt/chrono.h>

#include <fstream>
#include <sstream>

// Mesh2HRTF's report finds a step's figures by these phrases and by the width of the labels.

namespace telar::app::mesh2hrtf {
namespace {

constexpr std::string_view step_heading = ">> S T E P   N U M B E R   A N D   F R E Q U E N C Y <<";
constexpr std::string_view not_converged = "Maximum number of iterations is reached!";
constexpr std::string_view stamp = "Telar's fingerprint, tolerance and residual:";

std::string log_name(std::size_t step) {
    return fmt::format("NC{0}-{0}.out", step);
}

std::map<std::size_t, Logged> read_log(const Path& path) {
    std::map<std::size_t, Logged> steps;
    std::ifstream file(path);
    std::size_t step = 0;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("Step ") && line.find(", Frequency") != std::string::npos) {
            std::istringstream(line.substr(5)) >> step;
            steps[step] = {};
        } else if (line.find(not_converged) != std::string::npos) {
            steps[step].converged = false;
        } else if (line.starts_with(stamp)) {
            Logged& logged = steps[step];
            std::istringstream(line.substr(stamp.size())) >> std::hex >>
                logged.fingerprint.emplace() >> logged.accuracy.tolerance >>
                logged.accuracy.residual;
        }
    }
    return steps;
}

} // namespace

std::map<std::size_t, Logged> read_logs(const Input& input) {
    std::map<std::size_t, Logged> steps;
    const Path folder = std::filesystem::absolute(input.path).parent_path();
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with("NC") || !name.ends_with(".out")) {
            continue;
        }
        for (const auto& [step, logged] : read_log(entry.path())) {
            if (name == log_name(step) || !steps.contains(step)) {
                steps[step] = logged;
            }
        }
    }
    return steps;
}

void write_log(const Input& input, std::size_t number, const Step& step, std::uint64_t fingerprint,
               StepSeconds seconds) {
    const acoustics::SolveResult& result = step.result;
    std::string text = fmt::format(
        "{}\n{}\nSolved by Telar {}\n\n{}\n\nStep {}, Frequency = {} Hz\n\n", input.version,
        input.title, build().version, step_heading, number, result.solution.frequency);
    for (const auto& [knob, value] : result.choices) {
        text += fmt::format("{}: {}\n", knob, value);
    }
    text += fmt::format("Sampled error of the product: {:.1e}\n{} {:016x} {} {}\n\n"
                        "GMRES solver: number of iterations = {}, relative error = {:.6g}\n",
                        result.product_error, stamp, fingerprint, step.accuracy.tolerance,
                        step.accuracy.residual, result.iterations(), result.residual());
    if (!step.converged()) {
        text += fmt::format("{}\n{}\n", not_converged, step.failure);
    }
    text += "\nSeconds\n";
    for (const auto& [label, value] :
         {std::pair("Assembling the equation system", result.setup_seconds),
          {"Solving the equation system", std::max(seconds.solve - result.setup_seconds, 0.0)},
          {"Post processing", seconds.field},
          {"Total", seconds.solve + seconds.field}}) {
        text += fmt::format("{:<39}: {:.2f}\n", label, value);
    }
    text += fmt::format("\nEnd time: {:%F %T}\n", fmt::localtime(std::time(nullptr)));
    io::write_file(input.path.parent_path() / log_name(number),
                   [&](std::ostream& stream) { stream << text; });
}

} // namespace telar::app::mesh2hrtf
