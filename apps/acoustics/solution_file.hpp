#pragma once

#include "step.hpp"

#include <telar/io/bytes.hpp>
#include <telar/io/records.hpp>

namespace telar::app {

/// What a solution file holds once, for all its frequencies.
struct Preface {
    std::uint64_t fingerprint = 0;             ///< Of the problem, less its mesh and frequencies.
    std::vector<std::uint64_t> configurations; ///< Their numbers.
    acoustics::Fluid fluid;
    std::vector<acoustics::Incident> incidents;
};

/// Adds the fluid and the sources, as a solution file stores them.
void pack_setting(io::Packer& pack, const acoustics::Fluid& fluid,
                  const std::vector<acoustics::Incident>& incidents);

/// A saved sweep, in the format of docs/solution-file.md. Bad files throw InputError.
class SolutionFile {
public:
    using Access = io::RecordFile::Access;

    /// Makes a file without frequencies.
    static void create(const std::filesystem::path& path, const Preface& preface, const Mesh& mesh);

    SolutionFile(const std::filesystem::path& path, Access access);

    const Preface& preface() const { return preface_; }
    Mesh mesh() const;
    bool has_mesh(const Mesh& mesh) const;

    struct Entry {
        std::size_t record = 0;
        bool converged = false;
        Accuracy accuracy;
    };
    /// For each frequency the last step that converged, or else the last.
    const std::map<double, Entry>& entries() const { return entries_; }

    /// A step as bytes, which can go to another rank.
    using Packed = std::array<std::string, 2>;
    Packed read(const Entry& entry) const;

    void append(const Step& step);

private:
    void index(std::size_t record);

    io::RecordFile file_;
    Preface preface_;
    std::map<double, Entry> entries_;
};

/// `path` is for messages.
Step unpack_step(const SolutionFile::Packed& packed, const Preface& preface, std::size_t triangles,
                 const std::filesystem::path& path);

} // namespace telar::app
