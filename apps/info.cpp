#include "commands.hpp"
#include "common/job.hpp"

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
    std::vector<Option> options() override { return {}; }

    void run(const Common& common) override {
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
};

} // namespace

std::unique_ptr<Command> info() {
    return std::make_unique<Info>();
}

} // namespace telar::app
