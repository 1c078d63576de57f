#pragma once

// Saint-Venant's equations on a tree of sections, in subcritical flow.

#include <telar/codelets/river/shape.hpp>
#include <telar/runtime/view.hpp>

namespace telar::river {

inline constexpr int no_source = -1;
/// What the time of one step is worth.
inline constexpr double flops_of_a_node = 5000;

/// A section, and the link from it to the next. Nodes come before those that they flow to, and the
/// last is the mouth. Along a link without length the stage and the discharge stay the same.
struct Node {
    std::size_t below = 0;
    double length = 0, drop = 0; ///< Of the bed.
    double storage = 0;          ///< The plan area beside the link that fills with it.
    /// The layers of two sections, and its way from the first to the second.
    Range one{}, other{};
    double way = 0;
    int inflow = no_source;  ///< The column of the forcing that enters at the node,
    int lateral = no_source; ///< and that of which a share enters along the link.
    double share = 0;
    int reading = no_source; ///< The column of the results that it gives.
};

struct Water {
    double depth = 0;
    double discharge = 0; ///< From the node into its link,
    double arriving = 0;  ///< and from that into the next node.
    Wetted wet{};
};

struct Mouth {
    enum class Kind { normal, stage, rating } kind = Kind::normal;
    double slope = 0;
};

struct RatingPoint {
    double depth, discharge;
};

struct Scheme {
    bool linear = false; ///< The thesis's, in place of Preissmann's.
    double theta = 0.6;
    double step = 60;
};

enum class Trouble { none, dry, supercritical, unsettled, off_rating };

/// What a run has done so far.
struct Ledger {
    double inflow = 0, outflow = 0, volume = 0;
    std::size_t steps = 0, split_steps = 0;
    Trouble trouble = Trouble::none;
    std::size_t troubled_node = 0;
};

struct Reading {
    double depth, discharge, froude;
};

/// A row of the forcing has the inflows, and last the depth at the mouth.
struct Waterway {
    std::span<const Node> nodes;
    std::span<const Layer> layers;
    std::span<const RatingPoint> rating;
    Mouth mouth;

    Wetted wet(const Node& node, double depth) const;
    /// The profile that the forcing would hold for ever. It sets the ledger's volume and trouble.
    void settle(std::span<const double> forcing, std::span<Water> waters, Ledger& ledger) const;
    void read(std::span<const Water> waters, Reading* row) const;
};

/// So many steps as the forcing has rows after its first. It does nothing after trouble.
struct FlowDown {
    static constexpr auto name = "flow_down";
    static double cost(In<Node> nodes, In<double> forcing, auto...) {
        return flops_of_a_node * static_cast<double>(nodes.size() * (forcing.rows - 1));
    }
    static void cpu(In<Node> nodes, In<double> forcing, In<Layer> layers, In<RatingPoint> rating,
                    Mouth mouth, Scheme scheme, InOut<Water> waters, InOut<Ledger> ledger,
                    Out<Reading> readings);
};

} // namespace telar::river
