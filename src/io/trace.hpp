#pragma once

#include <telar/runtime/statistics.hpp>

#include <iosfwd>
#include <span>

namespace telar::io {

/// One rank's part of a trace: JSON objects with commas between.
std::string trace_events(int rank, const Statistics& statistics, std::span<const Event> timeline);

/// Writes the ranks' parts in Chrome's trace format, which Perfetto opens.
void write_trace(std::ostream& stream, std::span<const std::string> parts);

/// Writes the graph in Graphviz's DOT format.
void write_graph(std::ostream& stream, const Graph& graph);

} // namespace telar::io
