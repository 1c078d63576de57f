#include "../bench/case.hpp"
#include "commands.hpp"
#include "common/job.hpp"

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

std::string optional_number(std::optional<double> value, fmt::format_string<double> format) {
    return value ? fmt::format(format, +*value) : "-";
}

double unix_seconds() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch())
        .count();
}

class Bench final : public Command {
    std::vector<Option> options() override {
        return {{"--cases,cases", &patterns_, "TEXT",
                 "Run the cases whose names hold any of these (default: all); those of sweep/ and "
                 "thesis/ must begin with it"},
                {"--list", &list_, "", "Name the cases and stop"},
                {"--repeats", &settings_.repeats, "N",
                 "Timed runs of each case after a first one; the median counts (default 3). 0 "
                 "times the first alone"},
                {"--size", &settings_.size, "FACTOR", "Scale the cases that have no fixed size"},
                {"--tolerance", &settings_.tolerance, "T",
                 "For the cases nbody/fmm-* and nbody/forces; the threshold of those with levels"},
                {"-o,--output", &output_, "FILE.json", "Write the records"}};
    }

    std::vector<bench::Case> chosen_cases() const {
        std::vector<bench::Case> cases = bench::all_cases();
        std::erase_if(cases, [&](const bench::Case& each) {
            const bool large = each.name.starts_with("sweep/") || each.name.starts_with("thesis/");
            const bool named = std::ranges::any_of(patterns_, [&](const std::string& pattern) {
                const std::size_t place = each.name.find(pattern);
                return large && !list_ ? place == 0 : place != std::string::npos;
            });
            return patterns_.empty() ? !list_ && large : !named;
        });
        if (cases.empty()) {
            throw InputError("no case has such a name; --list shows them");
        }
        return cases;
    }

    void run(const Common& common) override {
        if (settings_.repeats < 0 || std::isnan(settings_.size) || settings_.size < 1e-3 ||
            settings_.size > 1e3) {
            throw InputError("--repeats must be at least 0, and --size between 0.001 and 1000");
        }
        require_extension(output_, ".json", "-o");
        const std::vector<bench::Case> cases = chosen_cases();
        if (list_) {
            for (const bench::Case& each : cases) {
                fmt::print("{:<36} {}\n", each.name, each.summary);
            }
            return;
        }
        Job job(common, {output_}, {});
        Runtime& runtime = job.start();
        const auto print = [&](const auto&... cells) {
            if (job.leads()) {
                fmt::print("{:<36} {:>10} {:>10} {:>18} {:>8} {:>8} {:>7}  {}\n", cells...);
                std::fflush(stdout);
            }
        };
        job.say(fmt::format("{}, {}", job.workers(),
                            runtime.gpus() > 0 ? runtime.machine().cards[0].name
                                               : runtime.machine().cpu));
        Json watched;
        settings_.watch = [&](const std::function<void()>& runs) {
            watched["runs"] = std::max(1, settings_.repeats);
            watched["joules"] = job.joules_of([&] {
                const double begin = unix_seconds();
                runs();
                watched["window"] = {begin, unix_seconds()};
            });
        };
        settings_.peak_flops = bench::measure_peak_flops(runtime);
        print("case", "seconds", "first run", "rate", "error", "ceiling", "idle", "");
        Json records = Json::array();
        for (const bench::Case& each : cases) {
            watched = nullptr;
            const bench::Record record = each.run(runtime, settings_);
            const auto percent = [](std::optional<double> share) {
                return share ? fmt::format("{:.1f} %", 100 * *share) : "-";
            };
            const auto json = [](std::optional<double> value) {
                return value ? Json(*value) : Json();
            };
            print(each.name, fmt::format("{:.4g}", record.timing.median),
                  fmt::format("{:.4g}", record.timing.first),
                  fmt::format("{:.3g} {}/s", record.items / record.timing.median, record.unit),
                  optional_number(record.error, "{:.1e}"), percent(record.ceiling),
                  percent(record.timing.idle), record.remark);
            records.push_back({{"name", each.name},
                               {"seconds", record.timing.median},
                               {"first_seconds", record.timing.first},
                               {"rate", record.items / record.timing.median},
                               {"unit", record.unit + "/s"},
                               {"error", json(record.error)},
                               {"share_of_ceiling", json(record.ceiling)},
                               {"idle_share", json(record.timing.idle)},
                               {"timed", watched},
                               {"remark", record.remark}});
        }
        job.computed();
        job.report["result"] = {{"peak_flops", settings_.peak_flops}, {"records", records}};
        if (job.leads() && !output_.empty()) {
            write_json(output_, {{"machine", job.report["machine"]},
                                 {"choices", job.report["choices"]},
                                 {"peak_flops", settings_.peak_flops},
                                 {"records", records}});
        }
        job.finish();
    }

    std::vector<std::string> patterns_;
    bool list_ = false;
    bench::Settings settings_;
    Path output_;
};

} // namespace

std::unique_ptr<Command> benchmark() {
    return std::make_unique<Bench>();
}

} // namespace telar::app
