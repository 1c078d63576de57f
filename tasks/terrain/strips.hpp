#pragma once

#include <telar/geometry/frame.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/blocks/replicated.hpp>

namespace telar::terrain {

struct Strip {
    Range rows;
    Tile<std::byte> cells;
    Tile<double> weights;
};

/// A grid in strips of rows, which the ranks take in turn. They are kept if they fit in `memory`
/// bytes of each rank, and otherwise read again for each pass. A missing source leaves its tiles
/// with one element.
class Strips {
public:
    Strips(Runtime& runtime, const Frame& frame, const GridSource* values,
           const GridSource* weights, std::size_t memory);

    /// Calls `submit` for each strip that has some of these rows. It may return work for the host,
    /// such as reading its result, which is done in the same order, a little later.
    using Later = std::function<void()>;
    void each(Range rows, const std::function<Later(const Strip&)>& submit);

    Grain grain;
    std::size_t height;
    bool streams;

private:
    std::vector<Strip> load(Range indices);

    Runtime& runtime_;
    Frame frame_;
    const GridSource *values_, *weights_;
    std::vector<std::optional<Strip>> kept_;
};

} // namespace telar::terrain
