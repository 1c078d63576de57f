#include <telar/geometry/box.hpp>
#include <telar/tasks/terrain/solvers.hpp>

#include <fmt/core.h>

namespace telar::terrain {
namespace {

Points checked(const Points& points) {
    const std::size_t count = points.z.size();
    if (points.x.size() != count || points.y.size() != count ||
        (!points.weights.empty() && points.weights.size() != count)) {
        throw InputError("there must be an x, a y and, if there are any, a weight for each value");
    }
    return points;
}

/// A card works on one tile while the next ones arrive.
std::size_t tile_rows(const Grain& grain, std::size_t count) {
    const std::size_t tiles = grain.ranks * (grain.gpus > 0 ? grain.gpus : 2 * grain.cpus);
    return std::max<std::size_t>(1024, divide_up(count, tiles * divide_up(count + 1, tiles << 21)));
}

class Scatter final : public Samples {
public:
    Scatter(Runtime& runtime, const Points& points)
        : Samples(runtime, !points.weights.empty()), points_(checked(points)), grain_(runtime),
          x_(lent(points.x)), y_(lent(points.y)), z_(lent(points.z)),
          weights_(weighted ? lent(points.weights) : z_) {}

    Extent extent() override {
        constexpr std::size_t grain = 1 << 16;
        struct Part {
            Box box;
            std::size_t count = 0, bad = SIZE_MAX;
        };
        std::vector<Part> parts(divide_up(points_.z.size(), grain));
        Crew(runtime).share(points_.z.size(), grain, [&](Range range) {
            Part part;
            for (std::size_t at = range.end; at-- > range.begin;) {
                const double weight = weighted ? points_.weights[at] : 1;
                const Point point{points_.x[at], points_.y[at], points_.z[at]};
                const bool placed = std::abs(point[0]) + std::abs(point[1]) <= largest_value;
                if (!placed || weight < 0 || weight > largest_value ||
                    (weight > 0 && std::abs(point[2]) > largest_value)) {
                    part.bad = at;
                } else if (weight > 0 && !std::isnan(point[2])) {
                    part.box.include(point);
                    ++part.count;
                }
            }
            parts[range.begin / grain] = part;
        });
        Part all;
        for (const Part& part : parts) {
            if (part.bad != SIZE_MAX) {
                throw InputError(
                    fmt::format("point {} (counted from 0) has a negative weight, or a number that "
                                "is above 1e30 or a coordinate that is not finite",
                                part.bad));
            }
            if (part.count > 0) {
                all.box.include(part.box.low);
                all.box.include(part.box.high);
                all.count += part.count;
            }
        }
        return {all.count, {all.box.low[0], all.box.high[0]}, {all.box.low[1], all.box.high[1]}};
    }

    double level() override {
        std::vector<double> some;
        const std::size_t stride = points_.z.size() / 1024 + 1;
        for (std::size_t at = 0; at < points_.z.size();) {
            const bool present =
                std::abs(points_.z[at]) <= largest_value && (!weighted || points_.weights[at] > 0);
            some.insert(some.end(), present ? 1 : 0, points_.z[at]);
            at += present ? stride : 1;
        }
        return median(std::move(some));
    }

    void prepare(const Model& model, bool) override {
        across_ = {model.x.centre(), model.x.factor()};
        up_ = {model.y.centre(), model.y.factor()};
    }

    Sums sum(const Pass& pass, Surfaces surfaces) override {
        const Replicated<double> coefficients = surfaces.in_tiles(runtime, pass);
        Ledger ledger(runtime, grain_, pass);
        for (std::size_t tile = 0; tile < z_.tiles(); ++tile) {
            submit<SumPoints>(tile, pass, coefficients, ledger.next(z_[tile].owner()));
        }
        return ledger.total();
    }

    Tiled<double> emitted(Quantity quantity, const Pass& pass, Surfaces surfaces) {
        const Replicated<double> coefficients = surfaces.in_tiles(runtime, pass);
        Tiled<double> values = z_.like(runtime);
        for (std::size_t tile = 0; tile < z_.tiles(); ++tile) {
            submit<EmitPoints>(tile, pass, coefficients, values[tile], quantity);
        }
        return values;
    }

    std::vector<double> some_errors(const Pass& pass, Surfaces surfaces,
                                    std::size_t count) override {
        const Tiled<double> errors = emitted(Quantity::residual, pass, surfaces);
        std::vector<double> kept;
        for (std::size_t tile = 0; tile < errors.tiles(); ++tile) {
            const auto host = errors[tile].read();
            thin_out({host.data, host.rows}, errors.range(tile).begin,
                     divide_up(errors.rows(), count), kept);
        }
        return kept;
    }

    void add_rows(dense::TallQr& qr, const Pass& pass, Surfaces surfaces,
                  const Replicated<Term>& terms, Hints hints) override {
        const Tiled<double> errors = emitted(Quantity::residual, pass, surfaces);
        const Tiled<double> weights = emitted(Quantity::weight, pass, surfaces);
        // The ranks' blocks alternate, or a long queue would hold back the later ranks.
        for (std::size_t first = 0; first < z_.tile_rows(); first += qr.block_rows()) {
            for (std::size_t tile = 0; tile < z_.tiles() && first < z_[tile].rows(); ++tile) {
                qr.add(std::min(qr.block_rows(), z_[tile].rows() - first), z_[tile].owner(),
                       [&](const Tile<double>& block) {
                           runtime.submit<Looped<DesignPoints>>(
                               hints, block, first, x_[tile], y_[tile], errors[tile], weights[tile],
                               terms.beside(block), pass, across_, up_);
                       });
            }
        }
    }

private:
    Tiled<double> lent(std::span<const double> array) const {
        return Tiled<double>::borrow(runtime, array, tile_rows(grain_, array.size()));
    }

    template <class Kernel, class... First>
    void submit(std::size_t tile, const Pass& pass, const Replicated<double>& coefficients,
                const First&... first) const {
        runtime.submit<Looped<Kernel>>(grain_.hints(), first..., pass, x_[tile], y_[tile], z_[tile],
                                       weights_[tile], coefficients.beside(z_[tile]), across_, up_);
    }

    Points points_;
    Grain grain_;
    Tiled<double> x_, y_, z_, weights_;
    Stretch across_, up_;
};

} // namespace

Fit fit(Runtime& runtime, const Points& points, const FitOptions& options) {
    Scatter scatter(runtime, points);
    return fit(scatter, options);
}

std::vector<double> emit(Runtime& runtime, const Points& points, const Fit& fit,
                         Quantity quantity) {
    if (quantity == Quantity::surface) {
        std::vector<double> values(checked(points).z.size());
        evaluate(Crew(runtime), fit.model, points.x, points.y, values);
        return values;
    }
    Scatter scatter(runtime, points);
    scatter.prepare(fit.model, false);
    return scatter
        .emitted(quantity, pass_of(fit, scatter.weighted),
                 {fit.model.coefficients, fit.model.coefficients})
        .gather();
}

} // namespace telar::terrain
