#pragma once

// The terms of Saint-Venant's equations, which the steady profile and the steps share.

#include <telar/codelets/river/dynamic.hpp>

namespace telar::river {

inline constexpr double gravity = 9.81;

using Forcing = std::span<const double>;

inline double source(Forcing forcing, int column) {
    return column == no_source ? 0 : forcing[column];
}

inline double friction(double discharge, const Wetted& wet) {
    return discharge * std::abs(discharge) / (wet.conveyance * wet.conveyance);
}

/// A bank that is barely wet hardly changes it.
inline double froude_squared(double discharge, const Wetted& wet) {
    return discharge * discharge * (wet.beta * wet.top - wet.beta_growth * wet.area) /
           (gravity * wet.area * wet.area * wet.area);
}

/// The rise of the surface along a link, and what friction takes.
inline double head(const Node& node, const Water& up, const Water& down) {
    return down.depth - up.depth - node.drop +
           0.5 * node.length * (friction(up.discharge, up.wet) + friction(up.arriving, down.wet));
}

/// The momentum equation's terms in space, times the length.
inline double momentum(const Node& node, const Water& up, const Water& down) {
    return down.wet.beta * up.arriving * up.arriving / down.wet.area -
           up.wet.beta * up.discharge * up.discharge / up.wet.area +
           0.5 * gravity * (up.wet.area + down.wet.area) * head(node, up, down);
}

inline double volume(const Node& node, const Water& up, const Water& down) {
    return 0.5 *
           (node.length * (up.wet.area + down.wet.area) + node.storage * (up.depth + down.depth));
}

/// A change, as a straight line in that of one depth.
struct Line {
    double slope = 0, offset = 0;

    double operator()(double change) const { return slope * change + offset; }
};

/// The discharge that a depth at the mouth gives. Beyond its table a rating goes on straight.
Line outflow(const Waterway& way, double depth, const Wetted& wet);

/// Notes the first trouble from the mouth up, or else the volume.
void inspect(const Waterway& way, std::span<const Water> waters, Ledger& ledger);

} // namespace telar::river
