#pragma once

#include "../common/job.hpp"
#include "scan_file.hpp"
#include "shape.hpp"

#include <telar/tasks/antenna/coverage.hpp>
#include <telar/tasks/antenna/outlook.hpp>
#include <telar/tasks/antenna/reconstruct.hpp>

namespace telar::app {

/// One frequency and illumination of a scan file, and what was found for it.
struct Solved {
    const antenna::Scan& scan;
    const antenna::Outlook& outlook;
    std::optional<double> sector; ///< As in Coverage.
    const antenna::Fit& fit;
    double incidence;
    bool failed; ///< It stopped far from the readings, or short of what the user asked.
};

/// What both antenna commands do: read a scan, make a surface, and fit currents on it.
class Fitting {
public:
    /// Imaging has other defaults, and a box alone.
    explicit Fitting(bool imaging) : imaging_(imaging) {}

    std::vector<Option> options();
    std::vector<Path> inputs() const { return {scan_, empty_, probe_, shape_.mesh}; }
    std::optional<double> scale() const { return reading_.scale; }

    /// Checks the options, reads the files and makes the surface.
    void read();
    /// Starts the runtime for the fit and so much other work. Returns null after a dry run.
    Runtime* start(Job& job, double other_flops, std::size_t other_bytes);
    /// Fits the currents, says how it went, and fills the report's `result.solves`.
    void solve(Job& job, Runtime& runtime);
    static void warn(Job& job, const std::string& warning);
    /// Throws NumericalError if a solve failed. To be called once the results are written.
    void conclude() const;

    const ScanFile& file() const { return file_; }
    const antenna::Surface& surface() const { return surface_.front(); }
    const std::vector<antenna::Reconstruction>& results() const { return results_; }
    const std::vector<Solved>& solves() const { return solves_; }

private:
    void prepare();
    void read_probes();
    void mount_probes(Job& job, Runtime& runtime);
    bool has_failed(const antenna::Fit& fit) const;
    void review_scans(Job& job, const antenna::Coverage& coverage) const;
    void review_solves(Job& job) const;

    bool imaging_;
    Path scan_, empty_, probe_;
    ShapeOptions shape_;
    ScanReading reading_;
    std::vector<std::string> frequencies_;
    std::string sign_, weights_, currents_, solver_;
    std::optional<double> residual_;
    std::optional<int> iterations_;
    bool no_stagnation_ = false, dry_run_ = false;
    antenna::ReconstructOptions options_;

    std::vector<std::string> notes_;
    ScanFile file_;
    std::vector<antenna::Scan> probes_; ///< For each scan.
    std::vector<antenna::Surface> surface_;
    std::vector<antenna::Outlook> outlooks_;
    std::vector<std::optional<double>> sectors_;
    std::vector<antenna::Reconstruction> results_;
    std::vector<Solved> solves_;
};

/// "2.4 GHz".
std::string hertz(double frequency);

} // namespace telar::app
