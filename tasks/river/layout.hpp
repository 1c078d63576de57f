#pragma once

// A river's sections as nodes and links.

#include <telar/tasks/river/channel.hpp>

namespace telar::river {

struct Layout {
    /// Throws InputError for a bad river.
    Layout(std::span<const Section> river, const ChannelOptions& options);

    std::vector<Node> nodes;
    std::vector<Layer> layers;
    std::vector<std::size_t> sections; ///< That at or above each node.
    std::vector<const Series*> sources;
};

/// Throws InputError.
void require(bool holds, const std::string& cause);
void check(const Series& series, const std::string& what);

} // namespace telar::river
