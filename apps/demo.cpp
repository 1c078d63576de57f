#include "acoustics/demo.hpp"

#include "../bench/gravity/models.hpp"
#include "commands.hpp"
#include "gravity/survey.hpp"

#include <telar/io/output.hpp>
#include <telar/io/picture.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

void print_workers(const Json& devices) {
    double flops = 0;
    for (const Json& device : devices) {
        flops += device["flops"].get<double>();
    }
    fmt::print("\n{:<4} {:<6} {:>6} {:>8} {:>6}\n", "rank", "worker", "tasks", "busy", "work");
    for (const Json& device : devices) {
        fmt::print("{:<4} {:<6} {:>6} {:>6.3f} s {:>4.1f} %  {}\n", device["rank"].get<int>(),
                   device["kind"].get<std::string>(), device["tasks"].get<int>(),
                   device["busy_seconds"].get<double>(),
                   100 * device["flops"].get<double>() / flops, device["name"].get<std::string>());
    }
}

class Demo final : public Command {
    std::vector<Option> options() override {
        return {{"--plot", &plot_, "FILE.png",
                 "The survey's picture (default seven_spheres.png); scatterer.png goes beside it"},
                {"-o,--output", &output_, "FILE.csv", "Also write the nine fields"},
                {"--tolerance", &forward_.tolerance, "T",
                 "The largest error over each field's peak (default 1e-9)"}};
    }

    void run(const Common& common) override {
        require_extension(plot_, ".png", "--plot");
        require_extension(output_, ".csv", "-o");
        const Path scatterer = plot_.empty() ? plot_ : plot_.parent_path() / "scatterer.png";
        Job job(common, {plot_, scatterer, output_}, {});
        if (!plot_.empty()) {
            io::check_pictures();
        }
        const bench::Model model = bench::seven_spheres();
        job.lap("read");
        forward_.fields = gravity::parse_fields({"vector", "tensor"});
        const gravity::ForwardPlan plan(model.prisms, model.stations, forward_);
        const double flops = plan.flops();
        job.lap("compute");
        Runtime& runtime = job.start(flops, plan.memory_bytes());
        job.say(fmt::format("Seven buried spheres: {} prisms at {} stations, nine fields, on {}",
                            model.prisms.size(), model.stations.size(), job.workers()));
        const Survey survey{model.stations, columns_of(forward_.fields), plan.run(runtime)};
        job.computed();
        survey.describe(job.report);
        job.report["result"]["gravity_seconds"] = job.report["seconds"]["compute"];
        if (job.leads()) {
            print_workers(job.report["devices"]);
            const double seconds = job.report["seconds"]["compute"];
            fmt::print(
                "\n{:.3g} s by the {} method, as if {:.3g} pairs a second, sampled error {:.1e}\n",
                seconds, survey.result.choices.at("method"), model.pairs() / seconds,
                survey.result.error_estimate);
            if (!output_.empty()) {
                io::write_file(output_, [&](std::ostream& stream) { survey.write_table(stream); });
            }
            if (!plot_.empty()) {
                survey.draw(plot_, "Gravity gradients of seven buried spheres", 3);
                fmt::print("The gradient tensor is drawn in {}\n", plot_.string());
            }
        }
        job.lap("write");
        demonstrate_scattering(job, runtime, scatterer);
        job.finish();
    }

    Path plot_ = "seven_spheres.png";
    Path output_;
    gravity::ForwardOptions forward_;
};

} // namespace

std::unique_ptr<Command> demo() {
    return std::make_unique<Demo>();
}

} // namespace telar::app
