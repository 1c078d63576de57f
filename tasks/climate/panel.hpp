#pragma once

// From a network to the tables that the codelets read.

#include <telar/codelets/climate/neighbours.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/climate/network.hpp>

namespace telar::climate {

/// A checked network, with its stations in the codelets' units.
struct Ground {
    Ground(const Crew& crew, const Network& network, const Weighting& weighting, bool leave_out);

    Crew crew;
    const Network& network;
    Weighting weighting;
    Projection projection;
    Rule rule;
    std::optional<Neighbourhood> near;
    std::vector<Station> stations;
};

/// A Panel on the host. In a search each step has a column of its own.
struct Table {
    Table(const Ground& ground, std::span<const std::span<const std::size_t>> layer_steps);

    template <class T>
    struct Tiles {
        Replicated<Station> stations;
        Replicated<T> table;
        Replicated<Column> columns;
        Replicated<Layer> layers;
    };
    template <class T>
    Tiles<T> in_tiles(Runtime& runtime) const {
        return {
            {runtime, stations}, {runtime, numbers, width}, {runtime, columns}, {runtime, layers}};
    }
    Panel<double> on_host() const;

    std::vector<Station> stations; ///< Empty if no step has a value.
    std::vector<double> numbers;
    std::vector<Column> columns;
    std::vector<Layer> layers;
    std::size_t summed = 0, width = 0;
};

} // namespace telar::climate
