#include "../commands.hpp"
#include "input.hpp"

#include <telar/io/picture.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

class NbodyConvert final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = input_.options();
        all.insert(all.end(), {{"-o,--output,output", &output_, "FILE",
                                ".csv, .txt (NBabel) or .hdf5 (default: CSV on standard output)"},
                               {"--plot", &plot_, "FILE.png", "A picture of the bodies"}});
        return all;
    }

    void run(const Common& common) override {
        require_extension(plot_, ".png", "--plot");
        io::check_body_format(output_);
        Job job(common, {output_, plot_}, {input_.path()});
        if (!plot_.empty()) {
            io::check_pictures();
        }
        const io::BodyFile file = input_.read();
        job.lap("read");
        job.start(0);
        for (const std::string& notice : file.notices) {
            job.say(notice);
        }
        const auto [least, most] = file.softening.value_or(std::array<double, 2>{});
        if (file.cosmological || least != most) {
            job.say("warning: a cosmology, a box, and softening lengths that vary are not carried "
                    "over");
        }
        job.report["result"] = {{"bodies", file.bodies.size()}, {"time", file.bodies.time}};
        job.computed();
        if (job.leads() && (!output_.empty() || plot_.empty())) {
            write_snapshot(output_, file.bodies, least == most ? most : 0);
        }
        if (job.leads() && !plot_.empty()) {
            io::write_snapshot(plot_, {fmt::format("t = {:g}", file.bodies.time), &file.bodies});
        }
        job.finish();
    }

    BodyInput input_;
    Path output_, plot_;
};

} // namespace

std::unique_ptr<Command> nbody_convert() {
    return std::make_unique<NbodyConvert>();
}

} // namespace telar::app
