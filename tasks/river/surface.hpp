#pragma once

// From heights to directions.

#include <telar/codelets/river/fill.hpp>
#include <telar/tasks/river/transfers.hpp>

#include <variant>

namespace telar::river {

/// In metres, and in the precision of their source.
using Heights = std::variant<Plane<float>, Plane<double>>;
/// ESRI's codes. Water flows only to cells that have data.
using Directions = Plane<std::uint8_t>;

inline constexpr double largest_height = 1e30;

/// NaN is no data. Throws InputError for a height beyond the largest.
Heights read_heights(const Mosaic& grid, const GridSource& source);
void write_heights(const Mosaic& grid, const Heights& heights, const GridSink& sink);

/// The angle of the steepest way down in degrees, for cells with eight neighbours. If `rises`, a
/// pit gets that of its gentlest rise, and otherwise 0. The sink may be empty.
SlopeSummary slope(const Mosaic& grid, const Heights& heights, const GridSink& sink,
                   bool rises = false);

/// Raises each cell to the lowest level from which water reaches the border, no data or a sink.
FillSummary fill(const Mosaic& grid, Heights& heights, std::span<const Cell> sinks = {});

/// Of heights that were filled with the same sinks, which have data.
Directions directions(const Mosaic& grid, const Heights& filled, std::span<const Cell> sinks = {});

enum class Coding { esri, pcraster };

/// A cell that points off the grid or to no data becomes an outlet. Throws InputError for an
/// unknown code; `accumulate` finds cycles.
Directions read_directions(const Mosaic& grid, const GridSource& source, Coding coding);
void write_directions(const Mosaic& grid, const Directions& codes, Coding coding,
                      const GridSink& sink);

} // namespace telar::river
