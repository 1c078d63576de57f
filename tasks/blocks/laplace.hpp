#pragma once

#include <telar/codelets/blocks/laplace/cells.hpp>
#include <telar/runtime/tiled.hpp>
#include <telar/tasks/blocks/grain.hpp>

namespace telar::laplace {

/// The fast multipole method for point masses. Every rank builds the whole tree, and walks it for
/// its share of the bodies. A body's bits depend on the kind of its worker, and not on their
/// number.
class Multipole {
public:
    /// `flops` is the cost of one evaluation.
    static std::unique_ptr<Multipole> make(Runtime& runtime, const Grain& grain, std::size_t bodies,
                                           bool single, double flops);
    virtual ~Multipole() = default;

    /// Sets the pull on each body of all the others. It waits for the tree. Where unsoftened
    /// masses lie on one point their pulls are not finite; if they are many, no pull is.
    virtual void apply(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls, Scheme scheme) = 0;
};

} // namespace telar::laplace
