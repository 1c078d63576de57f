#pragma once

// Water levels along a river and its tributaries, by Saint-Venant's equations.

#include <telar/codelets/river/dynamic.hpp>
#include <telar/runtime/runtime.hpp>
#include <telar/tasks/river/balance.hpp>
#include <telar/tasks/river/sections.hpp>

namespace telar::river {

struct Section {
    std::string name;
    Shape shape;
    /// The section that it flows to; the mouth has none. Where several meet, the stages are equal.
    std::optional<std::size_t> below{};
    double length = 0;  ///< To that one. It may be 0, as at a junction.
    double storage = 0; ///< The plan area, in m², beside the way there that fills with the river.
    /// In m³/s. It enters at a head, and otherwise along the way from the sections above.
    Series inflow{};
};

/// Either or neither; then the flow at the mouth is uniform.
struct Outfall {
    Series stage{};  ///< Against time.
    Series rating{}; ///< The discharge against the stage.
    /// Of uniform flow; by default the bed's, in the lowest quarter of the main river.
    std::optional<double> slope{};
};

struct ChannelOptions {
    Scheme scheme{};
    std::size_t steps = 0;
    /// The longest way between sections, which are interpolated to keep it. By default the bed
    /// falls by a tenth of the lowest uniform depth, and the whole river has at least 100 links.
    std::optional<double> spacing{};
};

struct ChannelRun {
    /// A row for the start and for each step that was done, with a column for each section.
    std::vector<Reading> readings{};
    Balance balance{};
    Mouth mouth{};

    std::size_t split_steps = 0; ///< Those that succeeded only in parts.
    std::string failure{};       ///< With its place and time, if the run stopped early.
};

/// For each section the one above it on its own river, or itself at a head. At a junction that is
/// one with a length to it, and of several that of the longest river.
std::vector<std::size_t> main_stems(std::span<const Section> sections);

/// The sections, and those that are interpolated.
std::size_t count_nodes(std::span<const Section> sections, const ChannelOptions& options);

/// From the steady profile of the inflows at time 0. Throws InputError for a bad river.
ChannelRun flow_down(Runtime& runtime, std::span<const Section> sections, const Outfall& outfall,
                     const ChannelOptions& options);

} // namespace telar::river
