#include "checkpoint.hpp"

#include <telar/io/text.hpp>

namespace telar::app {

Checkpoint::Checkpoint(const Job& job, Path path, Preface preface, const Mesh& mesh)
    : job_(job), path_(std::move(path)), preface_(std::move(preface)), mesh_(mesh) {
    if (job.leads() && !path_.empty()) {
        open();
    }
}

void Checkpoint::open() {
    namespace fs = std::filesystem;
    if (!fs::exists(path_) || (fs::is_regular_file(path_) && fs::is_empty(path_))) {
        return;
    }
    const SolutionFile& file = file_.emplace(path_, SolutionFile::Access::append);
    const auto refuse = [&](const std::string& what) {
        io::fail_at(path_, 0,
                    "this file holds solutions for " + what +
                        ", and was left as it is; save under another name, or delete it");
    };
    if (!file.has_mesh(mesh_)) {
        refuse("another mesh, scale or refinement");
    }
    if (file.preface().fingerprint != preface_.fingerprint) {
        refuse("other sources, conditions, fluid or coupling");
    }
}

std::optional<Step> Checkpoint::find(double frequency, const Accuracy& wanted) const {
    SolutionFile::Packed packed;
    if (file_) {
        const auto found = file_->entries().find(frequency);
        if (found != file_->entries().end() && found->second.converged &&
            found->second.accuracy.meets(wanted)) {
            packed = file_->read(found->second);
        }
    }
    for (std::string& bytes : packed) {
        bytes = job_.from_leader(std::move(bytes));
    }
    if (packed.front().empty()) {
        return std::nullopt;
    }
    return unpack_step(packed, preface_, mesh_.triangles.size(), path_);
}

void Checkpoint::keep(const Step& step) {
    if (!job_.leads() || path_.empty()) {
        return;
    }
    // The file is made only now, so that a run stopped early does not bar its corrected rerun.
    // Another run may have made it meanwhile.
    if (!file_) {
        open();
    }
    if (!file_) {
        SolutionFile::create(path_, preface_, mesh_);
    }
    (file_ ? *file_ : file_.emplace(path_, SolutionFile::Access::append)).append(step);
}

} // namespace telar::app
