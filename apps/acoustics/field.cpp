#include "../commands.hpp"
#include "results.hpp"
#include "solution_file.hpp"
#include "solver_options.hpp"

#include <telar/io/text.hpp>

#include <fmt/format.h>

#include <cmath>

namespace telar::app {
namespace {

template <class T>
void keep_only(std::vector<T>& all, const std::vector<std::size_t>& indices) {
    std::vector<T> kept;
    for (std::size_t at = 0; !all.empty() && at < indices.size(); ++at) {
        kept.push_back(std::move(all[indices[at]]));
    }
    all = std::move(kept);
}

class AcousticsField final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all{
            {"solution", &solution_, "SOLUTION", "A file from `solve --save`"},
            {"--frequency", &frequencies_, "HZ,...", "Some of its frequencies (default: all)"},
            {"--configuration", &configurations_, "N,...",
             "Some of its configurations (default: all)"},
            {"--tolerance", &field_.tolerance, "T",
             "The relative error of the scattered pressure (default 1e-3)"},
            {"--method", &field_.knobs["method"], "NAME", field_methods},
            {"--precision", &field_.knobs["precision"], "single|double",
             "Default: single where the tolerance allows"},
            {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"},
        };
        const std::vector<Option> results = wanted_.options();
        all.insert(all.begin() + 1, results.begin(), results.end());
        return all;
    }

    /// A frequency may be given with the six digits that messages show.
    std::vector<double> chosen_frequencies(const SolutionFile& file) const {
        std::vector<double> stored;
        for (const auto& entry : file.entries()) {
            stored.push_back(entry.first);
        }
        if (stored.empty()) {
            io::fail_at(solution_, 0, "the file holds no frequency yet");
        }
        std::vector<double> chosen = parse_frequencies(frequencies_);
        for (double& frequency : chosen) {
            const double nearest = std::ranges::min(
                stored, {}, [&](double other) { return std::abs(other - frequency); });
            if (std::abs(nearest - frequency) > 1e-5 * frequency) {
                io::fail_at(solution_, 0,
                            fmt::format("there is no solution at {} Hz; the nearest is at {:g} Hz",
                                        frequency, nearest));
            }
            frequency = nearest;
        }
        chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
        return chosen.empty() ? stored : chosen;
    }

    std::vector<std::size_t> chosen_indices(const std::vector<std::uint64_t>& numbers) const {
        for (const std::string& text : configurations_) {
            if (std::ranges::count(numbers, io::parse_count(text).value_or(SIZE_MAX)) == 0) {
                io::fail_at(solution_, 0,
                            fmt::format("there is no configuration {}; they run from {} to {}",
                                        io::excerpt(text), numbers.front(), numbers.back()));
            }
        }
        std::vector<std::size_t> indices;
        for (std::size_t index = 0; index < numbers.size(); ++index) {
            const auto names = [&](const std::string& text) {
                return io::parse_count(text) == numbers[index];
            };
            if (configurations_.empty() || std::ranges::any_of(configurations_, names)) {
                indices.push_back(index);
            }
        }
        return indices;
    }

    void run(const Common& common) override {
        refuse_if(solution_.empty(), "name a solution file (see --help)");
        wanted_.check();
        refuse_if(!wanted_.any(),
                  "give --receivers, --surface, --far-field, --plot or --directivity");
        std::vector<Path> inputs = wanted_.inputs();
        inputs.push_back(solution_);
        Job job(common, wanted_.outputs(), inputs);
        field_.knobs = given_knobs(field_.knobs);

        const SolutionFile file(solution_, SolutionFile::Access::read);
        const std::vector<double> frequencies = chosen_frequencies(file);
        Preface chosen = file.preface();
        const std::vector<std::size_t> indices = chosen_indices(chosen.configurations);
        keep_only(chosen.configurations, indices);
        keep_only(chosen.incidents, indices);
        const acoustics::Surface surface(file.mesh());
        LazyLocator locate(surface.mesh());
        Results results(wanted_, field_, surface, locate, frequencies, chosen.configurations);
        job.lap("read");

        std::map<double, double> flops;
        acoustics::Forecast whole;
        for (const double frequency : frequencies) {
            const acoustics::Forecast one = results.forecast(frequency, chosen.fluid);
            flops[frequency] = one.flops;
            whole = {whole.flops + one.flops, std::max(whole.memory_bytes, one.memory_bytes)};
        }
        Sweep sweep(job, job.start(whole.flops, whole.memory_bytes), whole.flops);
        // A sweep that is still running may have added to the file between the ranks' reads.
        const std::string seen = fmt::format("{}", fmt::join(frequencies, " "));
        refuse_if(job.from_leader(seen) != seen,
                  solution_.string() + " is not the same file on every rank");
        job.report["result"]["triangles"] = surface.size();
        results.describe(sweep, chosen.incidents);
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        for (const double frequency : frequencies) {
            Step step = unpack_step(file.read(file.entries().at(frequency)), file.preface(),
                                    surface.size(), solution_);
            acoustics::Solution& solution = step.result.solution;
            keep_only(solution.incidents, indices);
            keep_only(solution.pressure, indices);
            keep_only(solution.gradient, indices);
            job.lap("read");
            sweep.begin(frequency, flops[frequency]);
            sweep.record(step, "from the file");
            results.add(sweep, step);
        }
        results.write(job);
        sweep.finish();
    }

    Path solution_;
    std::vector<std::string> frequencies_, configurations_;
    ResultOptions wanted_;
    acoustics::FieldOptions field_;
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> acoustics_field() {
    return std::make_unique<AcousticsField>();
}

} // namespace telar::app
