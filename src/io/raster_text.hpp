#pragma once

#include <telar/io/raster.hpp>

#include <iosfwd>

namespace telar::io {

// `values` are the bands, one after the other.

void write_esri_ascii(std::ostream& stream, const RasterPlan& plan, std::span<const double> values);
/// A line for each cell, or in a series for each time and cell.
void write_cell_table(std::ostream& stream, const RasterPlan& plan, std::span<const double> values);

} // namespace telar::io
