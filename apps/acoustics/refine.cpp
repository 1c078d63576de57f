#include "../commands.hpp"
#include "../common/body.hpp"
#include "../common/job.hpp"

#include <telar/io/mesh.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

class AcousticsRefine final : public Command {
    std::vector<Option> options() override {
        return {
            {"mesh", &mesh_, "MESH",
             "A .stl, .obj, .ply, .off or .msh file, or sphere:NU for 20·NU² triangles"},
            {"-o,--output", &output_, "FILE", "The result in metres: one of those, or .vtu"},
            {"--frequency", &frequency_, "HZ", "The highest at which the mesh will be used"},
            {"--edges-per-wavelength", &edges_, "N", "At that frequency (default 6)"},
            {"--speed", &speed_, "M/S", "Of sound (default 343)"},
            {"--longest-edge", &longest_edge_, "M", "The limit itself, instead of a frequency"},
            {"--scale", &scale_, "S", "Metres in one unit of the mesh (default 1)"},
            {"--uniform", &uniform_, "",
             "Cut every triangle into four, instead of halving long edges"},
        };
    }

    void check_usage() const {
        const auto refuse_if = [](bool wrong, const char* message) {
            if (wrong) {
                throw InputError(message);
            }
        };
        refuse_if(mesh_.empty(), "name a mesh, or sphere:NU");
        refuse_if(output_.empty(), "name the result with -o");
        refuse_if(frequency_.has_value() == longest_edge_.has_value(),
                  "give one of --frequency or --longest-edge");
        refuse_if(longest_edge_ && (edges_ || speed_),
                  "--edges-per-wavelength and --speed apply to --frequency alone");
        for (const auto& [value, name] :
             {std::pair(frequency_, "--frequency"), std::pair(edges_, "--edges-per-wavelength"),
              std::pair(speed_, "--speed"), std::pair(longest_edge_, "--longest-edge")}) {
            if (value && (!std::isfinite(*value) || *value <= 0)) {
                throw InputError(fmt::format("{} must be a positive number, not {}", name, *value));
            }
        }
        io::check_mesh_output(output_);
    }

    void run(const Common& common) override {
        check_usage();
        Job job(common, {output_}, {mesh_});
        const double speed = speed_.value_or(343);
        const double edges = edges_.value_or(6);
        const double limit = frequency_ ? speed / *frequency_ / edges : longest_edge_.value_or(0);
        Body body = read_body(mesh_, scale_);
        job.lap("read");

        job.start(0); // there are no tasks, but the ranks must know which of them writes
        for (const std::string& note : body.notes()) {
            job.say(note);
        }
        const std::vector<std::string> warnings = body.warnings();
        for (const std::string& warning : warnings) {
            job.say("warning: " + warning);
        }
        const std::size_t before = body.mesh.triangles.size();
        body.refine(limit, uniform_ ? Refinement::uniform : Refinement::bisect);
        job.computed();
        if (job.leads()) {
            io::write_mesh(output_, body.mesh);
        }
        const double highest = speed / edges / body.summary.longest_edge;
        job.say(fmt::format("wrote {} with edges up to {:.3g} m: {:g} to a wavelength at {:.5g} Hz",
                            counted(body.mesh.triangles.size(), "triangle"),
                            body.summary.longest_edge, edges, highest));
        job.report["forecast"] = nullptr;
        job.report["result"] = {{"input_triangles", before},
                                {"triangles", body.mesh.triangles.size()},
                                {"vertices", body.mesh.vertices.size()},
                                {"longest_edge_m", body.summary.longest_edge},
                                {"area_m2", body.summary.area},
                                {"highest_frequency_hz", highest},
                                {"warnings", warnings}};
        job.finish();
    }

    Path mesh_, output_;
    std::optional<double> frequency_, edges_, speed_, longest_edge_;
    double scale_ = 1;
    bool uniform_ = false;
};

} // namespace

std::unique_ptr<Command> acoustics_refine() {
    return std::make_unique<AcousticsRefine>();
}

} // namespace telar::app
