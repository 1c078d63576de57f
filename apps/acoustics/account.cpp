#include "account.hpp"

#include <fmt/core.h>

namespace telar::app {
namespace {

constexpr double edges_wanted = 6; ///< For an error of 1 to 2 %.

double longest_side(const Box& box) {
    return std::max({box.side(0), box.side(1), box.side(2)});
}

} // namespace

void check_resolution(const MeshSummary& mesh, double speed, double frequency, const char* advice) {
    const double wavelength = speed / frequency;
    refuse_if(
        mesh.mean_edge > wavelength,
        fmt::format("the body is {:.4g} m or {:.4g} wavelengths long at {:g} Hz, and its mean "
                    "edge is longer than a wavelength; it resolves up to {:.4g} Hz. {}",
                    longest_side(mesh.box), longest_side(mesh.box) / wavelength, frequency,
                    speed / (edges_wanted * mesh.longest_edge), advice));
}

void describe_body(Sweep& sweep, const Body& body, const acoustics::Surface& surface, double speed,
                   double frequency) {
    Job& job = sweep.job();
    const MeshSummary& mesh = body.summary;
    const double wavelength = speed / frequency;
    const double edges = wavelength / mesh.longest_edge;
    const double highest = speed / (edges_wanted * mesh.longest_edge);
    for (const std::string& note : body.notes()) {
        job.say(note);
    }
    job.say(fmt::format("at {:g} Hz it is {:.3g} wavelengths long, with {:.3g} edges a wavelength "
                        "({:.3g} on average); it resolves up to {:.5g} Hz",
                        frequency, longest_side(mesh.box) / wavelength, edges,
                        wavelength / mesh.mean_edge, highest));
    sweep.warn(body.warnings());
    if (edges < edges_wanted * (1 - 1e-9)) {
        sweep.warn({fmt::format("above {:.5g} Hz the mesh has fewer than {} edges a wavelength, so "
                                "the answer may be off by several per cent; refine it",
                                highest, edges_wanted)});
    }
    job.report["result"].update({{"triangles", surface.size()},
                                 {"area_m2", mesh.area},
                                 {"size_m", {mesh.box.side(0), mesh.box.side(1), mesh.box.side(2)}},
                                 {"edges_per_wavelength", edges},
                                 {"highest_valid_frequency", highest}});
}

void describe_conditions(Sweep& sweep, const Conditions& conditions,
                         std::span<const double> frequencies) {
    Job& job = sweep.job();
    for (const auto& [name, area] : conditions.shares()) {
        job.say(fmt::format("{}: {:.4g} m²", name, area));
        job.report["result"]["conditions"].push_back({{"name", name}, {"area_m2", area}});
    }
    sweep.warn(conditions.warnings(frequencies));
}

} // namespace telar::app
