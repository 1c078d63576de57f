#pragma once

#include "setup.hpp"
#include "views.hpp"

#include <telar/io/vtk.hpp>

namespace telar::app {

/// The files that a run writes at its end, or at every so much time.
class MeshResults {
public:
    std::vector<Option> options();
    /// The files among the outputs, for a Job to check.
    std::vector<Path> files() const;
    /// Throws InputError for what the run could not write.
    void plan(const Scenario& scenario, const amr::Domain& domain, int levels, double until);

    /// The first time after this one at which there is something to write.
    double next_time(double time) const;
    bool numbered() const { return every_.has_value(); }
    bool wanted() const;
    /// On the leading rank.
    void write(const amr::Hierarchy& solution, const Crew& crew);

    /// What a checkpoint carries: the probes, the history, and the times of the numbered outputs.
    std::vector<std::string> notes() const;
    void take_up(std::span<const std::string> notes);

private:
    void check_formats(const amr::Domain& domain, int levels, std::size_t fields);
    Path name(const Path& path, long index) const;
    void write_output(const Path& path, const amr::Hierarchy& solution, const Crew& crew) const;
    void extend_history(const amr::Hierarchy& solution);
    static Point point_of(const char* option, const std::string& text, const amr::Domain& domain);

    Repeated outputs_, probe_words_;
    Path line_cut_, plot_, history_file_;
    std::optional<double> every_;
    std::string through_, axis_, normal_, field_;
    Viewpoint view_;
    std::vector<Point> probes_;
    std::string history_, history_probes_;
    std::vector<double> times_;
    double until_ = 0;
};

} // namespace telar::app
