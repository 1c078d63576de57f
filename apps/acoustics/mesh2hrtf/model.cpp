#include "model.hpp"

#include "../solution_file.hpp"

#include <telar/io/text.hpp>

#include <fmt/core.h>

namespace telar::app::mesh2hrtf {

Model::Model(const Input& input)
    : grids(read_grids(input)), body(make_body(std::move(grids.mesh), input.path)),
      surface(body.mesh), locate(body.mesh), probe(locate, grids.evaluation_points) {
    const Mesh& mesh = body.mesh;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        triangles[static_cast<std::uint32_t>(mesh.face(triangle))].push_back(triangle);
    }
    for (const Grids::Group& group : grids.groups) {
        for (const std::uint32_t element : group.elements) {
            if (!triangles.contains(element)) {
                io::fail_at(input.path, 0,
                            fmt::format("element {} has no area or repeats another", element));
            }
        }
    }
    io::Packer pack;
    pack(mesh.vertices, mesh.triangles, mesh.faces, grids.evaluation_nodes,
         grids.evaluation_points);
    fingerprint = io::checksum(pack.bytes);
}

Excitation::Excitation(Input read, std::shared_ptr<Model> shared)
    : input(std::move(read)), model(std::move(shared)), conditions(model->body.mesh) {
    for (const Boundary& boundary : input.boundaries) {
        const auto covers = [&](std::size_t triangle) {
            const std::size_t element = model->body.mesh.face(triangle);
            return boundary.first <= element && element <= boundary.last;
        };
        if (conditions.add(boundary.rule, covers) == 0) {
            io::fail_at(input.path, boundary.line, "the body has no element in this range");
        }
    }
    check_sources(model->locate, std::array{input.incident(input.frequencies.front())});
    io::Packer pack;
    conditions.pack(pack);
    conditions_fingerprint_ = io::checksum(pack.bytes);
}

acoustics::Problem Excitation::problem(double frequency) const {
    return {frequency, input.fluid, {input.incident(frequency)}, conditions.at(frequency)};
}

std::uint64_t Excitation::fingerprint(double frequency, double coupling) const {
    io::Packer pack;
    pack(model->fingerprint, conditions_fingerprint_, frequency, coupling,
         static_cast<std::int32_t>(input.sign));
    pack_setting(pack, input.fluid, {input.incident(frequency)});
    return io::checksum(pack.bytes);
}

} // namespace telar::app::mesh2hrtf
