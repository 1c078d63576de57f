#pragma once

// From rain to discharge, by the kinematic wave.

#include <telar/tasks/river/balance.hpp>
#include <telar/tasks/river/rain.hpp>
#include <telar/tasks/river/surface.hpp>

namespace telar::river {

/// One value, or one for each cell of the grid.
struct Field {
    double constant = 0;
    std::span<const double> cells{};

    double operator[](Cell cell) const { return cells.empty() ? constant : cells[cell]; }
};

/// Its arrays must outlive the routing.
struct Land {
    Field manning{0.05};
    Field width{0};       ///< The wetted perimeter in metres; 0 is the cell's own width.
    Field coefficient{1}; ///< The share of the rain, or of the curve number's runoff, that flows.
    Field curve_number{100}; ///< At 100 nothing is retained.
    double least_slope = 1e-3;
};

struct RoutingOptions {
    double step = 60;      ///< Seconds.
    std::size_t every = 1; ///< A record is kept of each so many steps.
    std::vector<Cell> gauges{};
    /// If there are any, only their catchments are routed. None lies upstream of another.
    std::vector<Cell> outlets{};
    /// Cells that pass on at once what they get, as another model stands for them.
    std::vector<Cell> conduits{};
    /// `device` (cpu, gpu), `subbasin` (cells, a power of 4 from 1 to 4¹⁵) and `block` (steps, a
    /// power of 4 up to 4096). Only the device changes a bit of the result.
    tuning::Settings knobs{};
};

/// A column for each gauge, and a last one for all outlets together.
struct Hydrographs {
    std::size_t steps = 0, columns = 0;
    std::vector<double> discharges{}; ///< Record after record, in m³/s at the end of its step.
    std::vector<double> storages{};   ///< Likewise, in m³ upstream.
    std::vector<double> rain{};       ///< The mean depth up to each record.
    std::vector<double> volumes{};    ///< All that has passed each column.

    std::size_t records() const { return rain.size(); }
};

/// All that a run needs to go on.
struct RoutingState {
    Hydrographs hydrographs;
    std::vector<double> storages; ///< Of each cell over the time step, in m³/s; NaN if not routed.
    std::vector<double> peaks;
};

struct RoutingSummary {
    std::size_t cells = 0;
    std::size_t at_least_slope = 0;
    std::size_t subbasins = 0;
    double area = 0;
    tuning::Settings settings{};
};

double routing_flops(std::size_t cells, double steps);
std::size_t routing_bytes(std::size_t cells);

/// It starts dry. All calls are collective, and give every rank the same.
class Routing {
public:
    /// The directions have no cycle, and the heights give their slopes. Throws InputError, naming
    /// the cell, for a value that is out of range.
    Routing(const Mosaic& grid, const Directions& codes, const Heights& filled, const Land& land,
            Rain rain, RoutingOptions options);
    ~Routing();
    Routing(const Routing&) = delete;
    Routing& operator=(const Routing&) = delete;

    void advance(std::size_t steps);

    const Hydrographs& hydrographs() const;
    const RoutingSummary& summary() const;
    Balance balance() const;
    /// The greatest of any cell so far.
    double courant() const;
    /// The depth that has run off each cell so far; NaN if it is not routed.
    std::vector<double> runoff() const;

    RoutingState state() const;
    /// Of a run with the same inputs, before this one has advanced.
    void restore(RoutingState state);

private:
    struct Run;
    std::unique_ptr<Run> run_;
};

} // namespace telar::river
