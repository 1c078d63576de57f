#pragma once

#include "../common/job.hpp"
#include "solution_file.hpp"

namespace telar::app {

/// The file of --save. The leading rank alone touches it, and tells the others what it holds, so
/// all ranks skip the same frequencies. With an empty path it holds and keeps nothing.
class Checkpoint {
public:
    /// Throws InputError, and leaves the file as it is, if that belongs to another problem.
    Checkpoint(const Job& job, Path path, Preface preface, const Mesh& mesh);

    /// The stored step, if it converged to this accuracy or better.
    std::optional<Step> find(double frequency, const Accuracy& wanted) const;

    void keep(const Step& step);

private:
    void open();

    const Job& job_;
    Path path_;
    Preface preface_;
    const Mesh& mesh_;
    std::optional<SolutionFile> file_;
};

} // namespace telar::app
