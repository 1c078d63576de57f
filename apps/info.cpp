#include "commands.hpp"
#include "common/job.hpp"

#include <telar/io/meter.hpp>

#include <fmt/core.h>

#include <thread>

namespace telar::app {
namespace {

double gibibytes(std::size_t bytes) {
    return static_cast<double>(bytes) / (1 << 30);
}

std::string describe_rank(const Runtime& runtime, const Common& common) {
    const Machine& machine = runtime.machine();
    std::string text = runtime.ranks() > 1
                           ? fmt::format("\nrank       {} on {}\n", runtime.rank(), machine.host)
                           : "";
    text += fmt::format("cpu        {}, {}, {:.1f} GiB\n", machine.cpu,
                        counted(machine.cores, "usable core"), gibibytes(machine.memory_bytes));
    for (const Card& card : machine.cards) {
        text += fmt::format("gpu {:<6} {}, {:.1f} GiB, {:.1f} TFLOP/s in double precision\n",
                            card.index, card.name, gibibytes(card.memory_bytes),
                            card.peak_flops / 1e12);
    }
    text += fmt::format("workers    {} CPU, {} GPU, scheduled by {}\n", runtime.cpus(),
                        runtime.gpus(), runtime.scheduler());
    EnergyMeter meter(machine.cards, common.powercap);
    // A card's counter ticks up to 0.1 s apart.
    std::this_thread::sleep_for(std::chrono::milliseconds(machine.cards.empty() ? 5 : 150));
    for (const Energy& energy : meter.read()) {
        text += fmt::format("energy     {}: {}\n", energy.domain,
                            energy.joules ? energy.source : energy.remark);
    }
    return text;
}

class Info final : public Command {
    std::vector<Option> options() override {
        return {
            {"--meter", &meter_, "FILE",
             "Give the joules in a power meter's table, of t and watts or of t, volts and amps"},
            {"--from", &from_, "T", "Count from this time of the table, in seconds,"},
            {"--to", &to_, "T", "and up to this one"}};
    }

    void read_meter(const Common& common) const {
        Job job(common, {}, {meter_});
        const auto [joules, seconds] = io::read_meter(
            meter_, from_ && to_ ? std::optional(std::array{*from_, *to_}) : std::nullopt);
        job.lap("read");
        job.start(0);
        job.computed();
        job.report["result"] = {{"joules", joules},
                                {"seconds", seconds},
                                {"watts", joules / seconds},
                                {"source", "external"}};
        if (job.leads()) {
            fmt::print("{:.6g} J in {:.6g} s, a mean of {:.6g} W\n", joules, seconds,
                       joules / seconds);
        }
        job.finish();
    }

    void run(const Common& common) override {
        refuse_if(from_.has_value() != to_.has_value() || (from_ && meter_.empty()),
                  "--from and --to go together, with --meter");
        if (!meter_.empty()) {
            read_meter(common);
            return;
        }
        Job job(common, {}, {});
        Runtime& runtime = job.start();
        const std::vector<std::string> ranks = runtime.gather(describe_rank(runtime, common));
        job.computed();
        if (job.leads()) {
            fmt::print("telar      {}, for {}, {} CUDA, on StarPU {}\n", build().version,
                       runtime.machine().instruction_set, build().cuda ? "with" : "without",
                       build().starpu);
            for (const std::string& text : ranks) {
                fmt::print("{}", text);
            }
        }
        job.finish();
    }

    Path meter_;
    std::optional<double> from_, to_;
};

} // namespace

std::unique_ptr<Command> info() {
    return std::make_unique<Info>();
}

} // namespace telar::app
