#include <telar/tasks/antenna/near.hpp>
#include <telar/tasks/antenna/operator.hpp>
#include <telar/tasks/blocks/algebra.hpp>

namespace telar::antenna {
namespace {

template <class T>
std::array<End<T>, 2> plain_ends(Runtime& runtime, const Grain& grain, const Link& link,
                                 const Plan& plan) {
    const auto end = [&](const Ports& ports) {
        return End<T>(runtime, grain, ports, identity(ports.sites.size()), link.sides, plan.cost);
    };
    return {end(link.facets), end(link.receivers)};
}

template <class T>
class Recomputed final : public Reciprocal<T> {
public:
    Recomputed(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan)
        : ends_(plain_ends<T>(runtime, grain, link, plan)) {
        prepare(0);
    }

private:
    const End<T>& end(int index) const override { return ends_[index]; }

    void prepare(int from) {
        const auto all = [&](int end) {
            return Run{0, static_cast<std::uint32_t>(ends_[end].order.size())};
        };
        pairs_[from] =
            std::make_unique<Near<T>>(ends_[from], ends_[1 - from], std::vector{all(1 - from)},
                                      Lists<Run>{{0, 1}, {all(from)}});
    }

    void carry(int from) override {
        const End<T>& targets = ends_[1 - from];
        if (!pairs_[from]) {
            prepare(from);
        }
        for (const auto& tile : targets.sites) {
            targets.runtime.template submit<Looped<ClearFields<T>>>(targets.grain.hints(), tile);
        }
        pairs_[from]->add();
    }

    std::array<End<T>, 2> ends_;
    std::array<std::unique_ptr<Near<T>>, 2> pairs_;
};

/// The matrix is cut between its rows, and x is one tile.
template <class T>
class Stored final : public Operator<T> {
public:
    Stored(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan)
        : runtime_(runtime), grain_(grain), sides_(link.sides),
          matrix_(grain.tiled<Complex<T>>(
              runtime, link.receivers.rows(),
              grain.tile_rows(link.receivers.rows(), plan.cost.product / 8, plan.cost.bytes),
              link.facets.rows())) {
        const auto [facets, receivers] = plain_ends<T>(runtime, grain, link, plan);
        const Replicated<Place<T>> from = facets.places();
        const Replicated<Place<T>> to = receivers.places();
        for (std::size_t index = 0; const auto& tile : matrix_) {
            runtime.submit<Looped<FillMatrix<T>>>(
                grain.hints(), tile,
                PortWork{static_cast<std::uint32_t>(matrix_.range(index++).begin),
                         link.receivers.channels},
                receivers.feeds.beside(tile), receivers.frames.beside(tile), to.beside(tile),
                facets.feeds.beside(tile), facets.frames.beside(tile), from.beside(tile));
        }
    }

    Vectors<T> unknowns() const override {
        return grain_.tiled<Complex<T>>(runtime_, matrix_.columns(), matrix_.columns(), sides_);
    }
    Vectors<T> readings() const override { return matrix_.like(runtime_, sides_); }

    void forward(const Vectors<T>& x, const Vectors<T>& y) override {
        for (std::size_t index = 0; index < y.tiles(); ++index) {
            runtime_.submit<Looped<ApplyMatrix<T>>>(grain_.hints(), y[index], matrix_[index], x[0],
                                                    false);
        }
    }

    void adjoint(const Vectors<T>& y, const Vectors<T>& x) override {
        std::vector<Tile<Complex<T>>> parts;
        for (const auto& tile : y) {
            parts.emplace_back(runtime_, x.rows(), sides_, tile.owner());
            runtime_.submit<Looped<ApplyMatrix<T>>>(grain_.hints(), parts.back(),
                                                    matrix_[parts.size() - 1], tile, true);
        }
        runtime_.submit<Looped<krylov::Total<Complex<T>>>>(grain_.hints(), x[0], parts);
    }

private:
    Runtime& runtime_;
    Grain grain_;
    std::size_t sides_;
    Tiled<Complex<T>> matrix_;
};

} // namespace

template <class T>
std::unique_ptr<Operator<T>> make_operator(Runtime& runtime, const Grain& grain, const Link& link,
                                           const Plan& plan) {
    if (plan.method == "stored") {
        return std::make_unique<Stored<T>>(runtime, grain, link, plan);
    }
    if (plan.method == "recomputed") {
        return std::make_unique<Recomputed<T>>(runtime, grain, link, plan);
    }
    return (plan.method == "modal" ? make_modal<T> : make_multipole<T>)(runtime, grain, link, plan);
}

template std::unique_ptr<Operator<float>> make_operator(Runtime&, const Grain&, const Link&,
                                                        const Plan&);
template std::unique_ptr<Operator<double>> make_operator(Runtime&, const Grain&, const Link&,
                                                         const Plan&);

} // namespace telar::antenna
