#include <telar/codelets/blocks/laplace/descend.hpp>
#include <telar/tasks/blocks/laplace.hpp>
#include <telar/tasks/blocks/replicated.hpp>

namespace telar::laplace {
namespace {

/// The rows of a task's share of the sorted bodies.
std::size_t share_rows(const Grain& grain, std::size_t bodies) {
    // A GPU holds the lists of all its share at once. A core's share begins with a walk from the
    // root.
    const std::size_t each =
        grain.gpus > 0 ? std::max(grain.gpus, divide_up(bodies, grain.ranks << 23))
                       : std::clamp<std::size_t>(bodies / grain.ranks / 1000, 1, 8 * grain.cpus);
    return divide_up(bodies, std::min(most_tiles_across, each * grain.ranks));
}

template <class T>
class MultipoleIn final : public Multipole {
public:
    MultipoleIn(Runtime& runtime, const Grain& grain, std::size_t bodies, double flops)
        : runtime_(runtime), grain_(grain), each_(flops / static_cast<double>(bodies)),
          order_(runtime, bodies, 1), places_(runtime, bodies, 1), nodes_(runtime, 2 * bodies, 1),
          shape_(runtime, 1, 1), points_(runtime, Points<T>::rows, bodies + Points<T>::padding),
          sorted_(runtime, bodies, share_rows(grain, bodies)) {}

    void apply(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls, Scheme scheme) override {
        const Hints hints = grain_.hints();
        for (const auto& tile : order_) {
            runtime_.submit<Looped<BuildTree>>(hints, tile, nodes_.beside(tile),
                                               shape_.beside(tile), bodies, scheme.leaf);
        }
        const Shape shape = shape_.begin()->read()[0];
        if (shape.piled != 0 && scheme.law.plummer + scheme.law.support == 0 && !scheme.law.skips) {
            const double nan = std::numeric_limits<double>::quiet_NaN();
            pulls.generate([&](std::size_t) { return Pull{{nan, nan, nan}, nan}; });
            return;
        }
        scheme.careful = scheme.law.support > 0 || (shape.piled != 0 && scheme.law.skips);
        make_room(shape.nodes(), scheme);
        for (const auto& tile : points_) {
            runtime_.submit<Looped<Ascend<T>>>(
                hints, tile, balls_.beside(tile), quads_.beside(tile), places_.beside(tile),
                order_.beside(tile), nodes_.beside(tile), bodies, shape, scheme);
        }
        for (std::size_t index = 0; const auto& tile : sorted_) {
            runtime_.submit<Descend<T>>(hints, tile, sorted_.range(index++).begin, each_,
                                        points_.beside(tile), balls_.beside(tile),
                                        quads_.beside(tile), nodes_.beside(tile), shape, scheme);
        }
        for (std::size_t index = 0; const auto& tile : pulls) {
            runtime_.submit<Looped<Unsort>>(hints, tile, pulls.range(index++).begin,
                                            places_.beside(tile), sorted_);
        }
    }

private:
    /// The tiles outlast an evaluation, because a GPU is slow to give memory.
    void make_room(std::size_t nodes, const Scheme& scheme) {
        std::size_t quads = 0;
        with_series<T>(scheme, [&]<class S>(S) { quads = S::quads; });
        if (quads == 0) {
            throw InputError("the multipole method has no such order in this precision");
        }
        if (nodes > room_ || quads != quads_.rows()) {
            room_ = nodes + nodes / 16;
            balls_ = {runtime_, room_, 1};
            quads_ = {runtime_, quads, room_};
        }
    }

    Runtime& runtime_;
    Grain grain_;
    double each_;
    Replicated<std::uint32_t> order_, places_;
    Replicated<Node> nodes_;
    Replicated<Shape> shape_;
    Replicated<T> points_;
    Tiled<Pull> sorted_;
    std::size_t room_ = 0;
    Replicated<Ball<T>> balls_;
    Replicated<simd::Quad<T>> quads_;
};

} // namespace

std::unique_ptr<Multipole> Multipole::make(Runtime& runtime, const Grain& grain, std::size_t bodies,
                                           bool single, double flops) {
    if (single) {
        return std::make_unique<MultipoleIn<float>>(runtime, grain, bodies, flops);
    }
    return std::make_unique<MultipoleIn<double>>(runtime, grain, bodies, flops);
}

} // namespace telar::laplace
