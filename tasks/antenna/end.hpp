#pragma once

#include <telar/codelets/antenna/sums.hpp>
#include <telar/tasks/antenna/plan.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/blocks/vectors.hpp>

namespace telar::antenna {

using krylov::Vectors;

/// The tables of some ports, and at their sites the dipoles that they drive or the fields that they
/// read. The ports must outlive it.
template <class T>
class End {
public:
    /// `order` has the site in each row. The cost sizes the tiles.
    End(Runtime& runtime, const Grain& grain, const Ports& ports, Buffer<std::uint32_t> order,
        std::size_t sides, const Cost& cost);

    /// Undefined, with a row for each port and channel.
    Vectors<T> vectors() const;

    void drive(const Vectors<T>& x, bool conjugated) const;
    void read(const Vectors<T>& y, bool conjugated) const;

    /// The sites' places from the link's centre.
    Replicated<Place<T>> places() const;
    /// Each tile's share of groups that cover the rows in order.
    std::vector<Share> shares(std::span<const Run> members) const;

    Runtime& runtime;
    Grain grain;
    const Ports& ports;
    Buffer<std::uint32_t> order;
    Tiled<Dual<T>> sites;
    Replicated<Feed<T>> feeds;
    Replicated<Frame<T>> frames;

private:
    Replicated<std::uint32_t> order_, rows_;
};

} // namespace telar::antenna
