#include "solution_file.hpp"

#include <cmath>

// Users' files must open in every later release. A change of layout is a new version, with the
// reader of the old one kept; tests/apps/solution_samples.hpp holds a file of each.

namespace telar::app {
namespace {

namespace fs = std::filesystem;

constexpr io::RecordFormat format{{'T', 'E', 'L', 'A', 'R', 'S', 'O', 'L'}, 1, "solution file"};

// Then come two records for each step: a short summary, which opening the file reads, and the data.
constexpr std::size_t preface_record = 0;
constexpr std::size_t mesh_record = 1;
constexpr std::size_t first_step_record = 2;

io::Unpacker unpacker(std::string_view bytes, const fs::path& path) {
    return {bytes, path.string() + ": the file is damaged: its parts do not agree"};
}

template <class Key>
void pack_names(io::Packer& pack, const std::map<Key, std::string>& names) {
    pack(std::uint64_t{names.size()});
    for (const auto& [key, name] : names) {
        pack(key, name);
    }
}

template <class Key>
void unpack_names(io::Unpacker& unpack, std::map<Key, std::string>& names) {
    for (std::size_t left = unpack.count(8); left > 0; --left) {
        Key key{};
        unpack(key);
        unpack(names[key]);
    }
}

std::string pack_mesh(const Mesh& mesh) {
    io::Packer pack;
    pack(mesh.vertices, mesh.triangles, mesh.faces, mesh.tags);
    pack_names(pack, mesh.tag_names);
    return std::move(pack.bytes);
}

void unpack_setting(io::Unpacker& unpack, Preface& preface) {
    constexpr std::size_t source_bytes = 40;
    unpack(preface.fluid.speed, preface.fluid.density);
    preface.incidents.resize(unpack.count(16));
    for (acoustics::Incident& incident : preface.incidents) {
        incident.plane_waves.resize(unpack.count(source_bytes));
        for (acoustics::PlaneWave& wave : incident.plane_waves) {
            unpack(wave.direction, wave.amplitude);
        }
        incident.point_sources.resize(unpack.count(source_bytes));
        for (acoustics::PointSource& source : incident.point_sources) {
            unpack(source.position, source.amplitude);
        }
    }
}

Step unpack_summary(const std::string& bytes, const fs::path& path) {
    Step step;
    acoustics::SolveResult& result = step.result;
    io::Unpacker unpack = unpacker(bytes, path);
    unpack(result.solution.frequency, step.accuracy.tolerance, step.accuracy.residual, step.failure,
           result.residuals, result.product_error, result.setup_seconds, result.product_seconds);
    unpack_names(unpack, result.choices);
    unpack.require(std::isfinite(result.solution.frequency) && result.solution.frequency > 0);
    return step;
}

} // namespace

void pack_setting(io::Packer& pack, const acoustics::Fluid& fluid,
                  const std::vector<acoustics::Incident>& incidents) {
    pack(fluid.speed, fluid.density, std::uint64_t{incidents.size()});
    for (const acoustics::Incident& incident : incidents) {
        pack(std::uint64_t{incident.plane_waves.size()});
        for (const acoustics::PlaneWave& wave : incident.plane_waves) {
            pack(wave.direction, wave.amplitude);
        }
        pack(std::uint64_t{incident.point_sources.size()});
        for (const acoustics::PointSource& source : incident.point_sources) {
            pack(source.position, source.amplitude);
        }
    }
}

void SolutionFile::create(const fs::path& path, const Preface& preface, const Mesh& mesh) {
    io::Packer pack;
    pack(preface.fingerprint, preface.configurations);
    pack_setting(pack, preface.fluid, preface.incidents);
    io::RecordFile::create(path, format, std::array{pack.bytes, pack_mesh(mesh)});
}

SolutionFile::SolutionFile(const fs::path& path, Access access) : file_(path, format, access) {
    const std::string bytes = file_.read(preface_record);
    io::Unpacker unpack = unpacker(bytes, path);
    unpack(preface_.fingerprint, preface_.configurations);
    unpack_setting(unpack, preface_);
    unpack.require(file_.size() % 2 == 0 && !preface_.incidents.empty() &&
                   preface_.incidents.size() == preface_.configurations.size());
    for (std::size_t record = first_step_record; record < file_.size(); record += 2) {
        index(record);
    }
}

void SolutionFile::index(std::size_t record) {
    const Step step = unpack_summary(file_.read(record), file_.path());
    Entry& entry = entries_[step.result.solution.frequency];
    if (step.converged() || !entry.converged) {
        entry = {record, step.converged(), step.accuracy};
    }
}

Mesh SolutionFile::mesh() const {
    const std::string bytes = file_.read(mesh_record);
    io::Unpacker unpack = unpacker(bytes, file_.path());
    Mesh mesh;
    unpack(mesh.vertices, mesh.triangles, mesh.faces, mesh.tags);
    unpack_names(unpack, mesh.tag_names);
    for (const std::size_t size : {mesh.faces.size(), mesh.tags.size()}) {
        unpack.require(size == 0 || size == mesh.triangles.size());
    }
    for (const Triangle& triangle : mesh.triangles) {
        unpack.require(std::ranges::max(triangle) < mesh.vertices.size());
    }
    return mesh;
}

bool SolutionFile::has_mesh(const Mesh& mesh) const {
    return file_.read(mesh_record) == pack_mesh(mesh);
}

SolutionFile::Packed SolutionFile::read(const Entry& entry) const {
    return {file_.read(entry.record), file_.read(entry.record + 1)};
}

void SolutionFile::append(const Step& step) {
    const acoustics::SolveResult& result = step.result;
    const acoustics::Solution& solution = result.solution;
    io::Packer summary;
    summary(solution.frequency, step.accuracy.tolerance, step.accuracy.residual, step.failure,
            result.residuals, result.product_error, result.setup_seconds, result.product_seconds);
    pack_names(summary, result.choices);
    io::Packer data;
    data(solution.pressure, solution.gradient);
    file_.append(std::array{std::move(summary.bytes), std::move(data.bytes)});
    index(file_.size() - 2);
}

Step unpack_step(const SolutionFile::Packed& packed, const Preface& preface, std::size_t triangles,
                 const fs::path& path) {
    Step step = unpack_summary(packed[0], path);
    acoustics::Solution& solution = step.result.solution;
    solution.fluid = preface.fluid;
    solution.incidents = preface.incidents;
    io::Unpacker unpack = unpacker(packed[1], path);
    unpack(solution.pressure, solution.gradient);
    const auto fits = [&](const std::vector<std::vector<acoustics::Phasor>>& values) {
        return values.size() == preface.incidents.size() &&
               std::ranges::all_of(values,
                                   [&](const auto& row) { return row.size() == triangles; });
    };
    unpack.require(fits(solution.pressure) &&
                   (solution.gradient.empty() || fits(solution.gradient)));
    return step;
}

} // namespace telar::app
