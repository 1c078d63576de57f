#pragma once

#include "../../../bench/amr/models.hpp"
#include "../../support/support.hpp"

#include <cmath>

namespace telar::test {

/// Scratch memory is poisoned, so that a read of an undefined ghost fails the run.
inline amr::Hierarchy evolved(Runtime& runtime, const amr::Problem& problem, amr::Options options,
                              double until) {
    options.poison = true;
    amr::Simulation run(runtime, problem, options);
    run.advance(until);
    return run.snapshot();
}

/// One level over a box, and no criterion.
inline amr::Options patch(amr::Options options, const Point& low, const Point& high) {
    options.levels = std::max(options.levels, 1);
    options.criterion = amr::Criterion::none;
    options.regions = {{low, high, options.levels}};
    return options;
}

/// The greatest difference of any field, at the leaves of `a`.
inline double distance(const amr::Hierarchy& a, const amr::Hierarchy& b) {
    double most = 0;
    a.each_leaf([&](const amr::Hierarchy::Leaf& leaf) {
        const std::vector<double> other = b.at(leaf.centre);
        for (std::size_t field = 0; field < leaf.fields.size(); ++field) {
            most = std::max(std::abs(leaf.fields[field] - other[field]), most);
        }
    });
    return most;
}

/// The share of the finest level's places that have a block.
inline double coverage(const amr::Hierarchy& solution) {
    const amr::Domain& domain = solution.domain;
    return static_cast<double>(solution.levels.back().blocks.size()) * domain.block_cells() /
           std::ldexp(domain.base_cells(),
                      domain.dimensions * (static_cast<int>(solution.levels.size()) - 1));
}

} // namespace telar::test
