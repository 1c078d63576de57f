#pragma once

#include "receivers.hpp"
#include "sheet.hpp"
#include "sweep.hpp"

#include <telar/io/vtk.hpp>

namespace telar::app {

/// What `solve` and `field` can both make of a solution.
struct ResultOptions {
    Repeated receivers;
    Path output, surface, far_field, plot, directivity;
    std::string directions, time_sign;

    std::vector<Option> options();
    /// Throws on bad usage, and if pictures are wanted but cannot be drawn.
    void check() const;
    std::vector<Path> inputs() const;
    std::vector<Path> outputs() const { return {output, surface, far_field, plot, directivity}; }
    bool any() const;
};

/// Computes and writes those results. Every rank makes the same calls.
class Results {
public:
    /// Reads the receivers and the directions. The references must outlive the object.
    Results(const ResultOptions& wanted, acoustics::FieldOptions field,
            const acoustics::Surface& surface, LazyLocator& locate,
            std::span<const double> frequencies, std::vector<std::uint64_t> configurations);

    /// The flops of one frequency, and the memory of all.
    acoustics::Forecast forecast(double frequency, const acoustics::Fluid& fluid) const;

    /// Warns of receivers that are not plainly in the fluid.
    void describe(Sweep& sweep, std::span<const acoustics::Incident> incidents) const;

    /// Writes the files of one frequency, and keeps its rows of the tables.
    void add(Sweep& sweep, const Step& step);

    /// Writes the tables.
    void write(Job& job) const;

private:
    Case case_of(const Step& step, std::size_t index) const;
    std::string subject(const Case& which) const;
    Path vtu_name(double frequency) const;
    void add_receivers(Sweep& sweep, const Step& step);
    void add_far_field(Sweep& sweep, const Step& step);
    void add_directivity(Sweep& sweep, const Step& step) const;
    void add_surface_rows(const Step& step);
    void add_vtu(const Step& step);

    const ResultOptions& wanted_;
    acoustics::FieldOptions field_;
    const acoustics::Surface& surface_;
    std::vector<std::uint64_t> configurations_;
    std::size_t frequencies_;
    TimeSign sign_;
    Varied varied_;
    std::string surface_kind_; ///< The extension, in lower case.
    Probe probe_;
    std::vector<Angles> directions_;
    Sheet receiver_rows_, far_rows_, surface_rows_;
    std::vector<io::SeriesEntry> series_;
};

} // namespace telar::app
