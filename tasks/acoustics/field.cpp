#include <telar/codelets/acoustics/columns.hpp>
#include <telar/codelets/blocks/krylov.hpp>
#include <telar/tasks/acoustics/checks.hpp>
#include <telar/tasks/acoustics/field_request.hpp>
#include <telar/tasks/acoustics/layers.hpp>

#include <fmt/core.h>

#include <deque>

namespace telar::acoustics {
namespace {

/// The field of some configurations at a time, by one method.
template <class T>
class Evaluation {
public:
    Evaluation(Runtime& runtime, const Grain& grain, const Layout& layout,
               const FieldRequest& request, const std::optional<Plan>& plan)
        : runtime_(runtime), grain_(grain), layout_(layout), request_(request),
          order_(plan ? plan->tree.target_order : identity(request.targets.size())),
          panels_(runtime, grain.hints(), layout,
                  plan ? plan->tree.source_order : identity(layout.size()),
                  quadrature_for(request.demand)),
          receivers_(runtime, order_.size(), 1), rows_(runtime, order_.size(), 1),
          sample_(sample_of(order_.size())), sampled_(runtime, sample_.size(), 1) {
        for (const auto& tile : rows_) {
            const auto rows = tile.write();
            Crew(runtime).each(rows.size(), [&](std::uint32_t row) { rows[order_[row]] = row; });
        }
        aim(receivers_, order_, {});
        aim(sampled_, sample_, {});
        if (plan) {
            radiation_.emplace(panels_, grain, *plan, receivers_).plan_far();
        }
    }

    /// One batch of configurations, on its way.
    struct Batch {
        Range configurations;
        SolutionLayers<T> solved;
        /// For each configuration: the pressure, and then the gradient's three parts.
        std::array<std::vector<Tile<Complex<double>>>, 4> values{};
    };

    Batch submit(const Solution& solution, Range configurations) {
        Batch batch{configurations, {panels_, layout_, solution, configurations}};
        for (std::size_t part = 0; part < (request_.gradient ? 4 : 1); ++part) {
            for (std::size_t side = 0; side < configurations.size(); ++side) {
                const auto owner =
                    static_cast<int>((configurations.begin + side) % runtime_.ranks());
                runtime_.submit<Looped<krylov::Fill<double>>>(
                    grain_.hints(),
                    batch.values[part].emplace_back(runtime_, order_.size(), 1, owner), 0.0);
            }
        }
        // A receiver with the slant s·axis takes p − js ∂p/∂axis.
        const double slant = std::min(1 / request_.demand.wavenumber, 1.0);
        const Complex<double> factor{0, 1 / (slant * layout_.unit)};
        for (int axis = 0; axis < 3 && request_.gradient; ++axis) {
            Point along{};
            along[axis] = slant;
            aim(receivers_, order_, vector(along));
            add(batch, false, {{1 + axis, factor}});
        }
        if (request_.gradient) {
            aim(receivers_, order_, {});
            add(batch, true,
                {{0, {1, 0}}, {1, -1.0 * factor}, {2, -1.0 * factor}, {3, -1.0 * factor}});
        } else {
            add(batch, true, {{0, {1, 0}}});
        }
        return batch;
    }

    void collect(const Batch& batch, FieldResult& result) const {
        const auto [first, end] = batch.configurations;
        result.scattered.resize(end);
        result.gradient.resize(request_.gradient ? end : 0);
        for (int part = 0; part < (request_.gradient ? 4 : 1); ++part) {
            std::vector<std::unique_ptr<Host<const Complex<double>, Mode::read>>> hosts;
            for (const auto& tile : batch.values[part]) {
                hosts.emplace_back(new auto(tile.read()));
            }
            Crew(runtime_).share(hosts.size(), 1, [&, first = first](Range side) {
                const std::span values(reinterpret_cast<const Phasor*>(hosts[side.begin]->data),
                                       order_.size());
                if (part == 0) {
                    result.scattered[first + side.begin].assign(values.begin(), values.end());
                    return;
                }
                auto& gradient = result.gradient[first + side.begin];
                gradient.resize(values.size());
                for (std::size_t index = 0; index < values.size(); ++index) {
                    gradient[index][part - 1] = values[index];
                }
            });
        }
    }

    /// The largest relative error over a few configurations of the finished result.
    double sampled_error(const Solution& solution, const FieldResult& result) {
        const Range checked{0, std::min<std::size_t>(many_sides, result.scattered.size())};
        panels_.integrate({request_.demand.wavenumber, panels_.quadrature.accuracy / 30});
        std::vector gaps(checked.size(), std::vector<Phasor>(sample_.size()));
        const SolutionLayers<T> solved(panels_, layout_, solution, checked);
        for (const Densities<T>& layer : solved.layers) {
            for (std::size_t side = 0;
                 const auto& sums : sum_directly(panels_, grain_, sampled_, layer)) {
                std::ranges::transform(
                    gaps[side], sums, gaps[side].begin(),
                    [](Phasor sum, auto part) { return sum + Phasor(part.re, part.im); });
                ++side;
            }
        }
        double largest = 0;
        for (std::size_t side = 0; side < checked.size(); ++side) {
            double gap = 0;
            double size = 0;
            for (std::size_t index = 0; const std::uint32_t receiver : sample_) {
                gap += std::norm(result.scattered[side][receiver] - gaps[side][index++]);
                size += std::norm(result.scattered[side][receiver]);
                if (side < solution.incidents.size()) {
                    const Vector3 at =
                        layout_.centre + layout_.unit * vector(request_.targets[receiver]);
                    const double incident = std::norm(solution.incidents[side].pressure(
                        request_.demand.wavenumber / layout_.unit, point(at)));
                    size += std::isfinite(incident) ? 1e-16 * incident : 0;
                }
            }
            largest = worse(largest, gap == 0 ? 0 : std::sqrt(gap / size));
        }
        // A value that is not finite reaches every receiver.
        for (const std::vector<Phasor>& values : result.scattered) {
            largest = worse(largest, 0 * std::abs(values[0]));
        }
        return largest;
    }

private:
    void aim(const Replicated<Receiver<T>>& table, const Buffer<std::uint32_t>& order,
             const Vector3& slant) const {
        table.generate([&](std::size_t row) {
            return Receiver<T>{Site<T>::of(vector(request_.targets[order[row]])), slant.as<T>()};
        });
    }

    /// Adds multiples of what the receivers now take to some parts of the batch.
    void add(const Batch& batch, bool upright,
             const std::vector<std::pair<int, Complex<double>>>& multiples) {
        const auto add_columns = [&]<class Element>(const Tiled<Element>& y) {
            for (const auto& [part, factor] : multiples) {
                for (std::size_t side = 0; const auto& tile : batch.values[part]) {
                    runtime_.submit<Looped<AddColumn<Element>>>(grain_.hints(), tile, y,
                                                                rows_.beside(tile), side++, factor);
                }
            }
        };
        for (bool plain = upright; const Densities<T>& layer : batch.solved.layers) {
            if (radiation_) {
                const Vectors<T> y = radiation_->vectors(batch.configurations.size());
                radiation_->apply(layer, y);
                add_columns(y);
            } else {
                add_columns(direct_field(panels_, grain_, receivers_, layer,
                                         FieldRequest::direct(request_.method), plain));
            }
            plain = false;
        }
    }

    Runtime& runtime_;
    const Grain& grain_;
    const Layout& layout_;
    const FieldRequest& request_;
    Buffer<std::uint32_t> order_; ///< The receiver in each row.
    Panels<T> panels_;
    Replicated<Receiver<T>> receivers_;
    Replicated<std::uint32_t> rows_; ///< Of each receiver.
    Buffer<std::uint32_t> sample_;
    Replicated<Receiver<T>> sampled_;
    std::optional<Radiation<T>> radiation_;
};

template <class T>
FieldResult evaluate(Runtime& runtime, const Grain& grain, const Layout& layout,
                     const Solution& solution, const FieldRequest& request) {
    FieldResult result;
    std::optional<Plan> plan;
    if (request.method == "fmm") {
        plan = make_plan(layout, request.targets, request.demand, Crew(runtime));
        check_memory(*plan, grain, request.memory_bytes);
        result.choices = plan->choices;
        result.choices.erase("near");
    }
    result.choices["method"] = request.method;
    result.choices["precision"] = request.demand.single ? "single" : "double";
    Evaluation<T> evaluation(runtime, grain, layout, request, plan);
    const std::size_t count = solution.pressure.size();
    const std::size_t step = plan ? plan->scheme.sides : most_tiles_across;
    // The host collects one batch while the workers have the next.
    std::deque<typename Evaluation<T>::Batch> batches;
    for (std::size_t first = 0; first < count || !batches.empty(); first += step) {
        if (first < count) {
            batches.push_back(evaluation.submit(solution, {first, std::min(count, first + step)}));
        }
        if (first > 0) {
            evaluation.collect(batches.front(), result);
            batches.pop_front();
        }
    }
    result.error = evaluation.sampled_error(solution, result);
    return result;
}

} // namespace

Forecast forecast(const Surface& surface, double frequency, const Fluid& fluid,
                  std::size_t configurations, std::span<const Point> receivers,
                  const FieldOptions& options) {
    const Layout& layout = surface.layout();
    const Cost cost = FieldRequest(layout, checked_wavenumber(layout, frequency, fluid),
                                   configurations, receivers, options, Grain())
                          .cost;
    const double results = (options.gradient ? 4.0 : 1.0) * sizeof(Phasor) *
                           static_cast<double>(receivers.size()) *
                           static_cast<double>(configurations);
    return {cost.flops, static_cast<std::size_t>(std::min(cost.bytes + results, 1e18))};
}

namespace {

FieldResult field_together(Runtime& runtime, const Surface& surface, const Solution& solution,
                           std::span<const Point> receivers, const FieldOptions& options) {
    const Layout& layout = surface.layout();
    const Grain grain(runtime);
    const std::size_t count = solution.pressure.size();
    FieldRequest request(layout, check_solution(layout, solution), count, receivers, options, grain,
                         Crew(runtime));
    for (const auto* layer : {&solution.pressure, &solution.gradient}) {
        for (const std::vector<Phasor>& values : *layer) {
            request.demand.single &= moderate(values.front()) && moderate(values.back());
        }
    }
    if (receivers.empty() || count == 0) {
        FieldResult result{std::vector<std::vector<Phasor>>(count)};
        result.gradient.resize(options.gradient ? count : 0);
        result.choices = {{"method", request.method},
                          {"precision", request.demand.single ? "single" : "double"}};
        return result;
    }
    for (int tries_left = 2;; --tries_left) {
        FieldResult result =
            (request.demand.single ? evaluate<float> : evaluate<double>)(runtime, grain, layout,
                                                                         solution, request);
        if (result.error <= options.tolerance) {
            return result;
        }
        if (tries_left == 0 || std::isnan(result.error)) {
            throw NumericalError(fmt::format("the field errs by {:.2e}, over the tolerance of {:g}",
                                             result.error, options.tolerance));
        }
        tighten(request.demand, options.tolerance / result.error, options.knobs);
        if (tries_left == 1 && request.method == "fmm" && !options.knobs.contains("method")) {
            request.method = "heterogeneous";
        }
    }
}

/// The distance from the body past which the few receivers that lie there would spoil the tree, or
/// the precision, of all the others.
double outlying(const Layout& layout, std::span<const Point> receivers) {
    std::vector<double> distances{1};
    for (const std::uint32_t index : sample_of(receivers.size(), 256)) {
        distances.push_back(std::fmax(1, length(layout.place(receivers[index]))));
    }
    std::ranges::sort(distances);
    return 4 * distances[distances.size() * 9 / 10];
}

} // namespace

FieldResult field(Runtime& runtime, const Surface& surface, const Solution& solution,
                  std::span<const Point> receivers, const FieldOptions& options) {
    const Layout& layout = surface.layout();
    const double most = outlying(layout, receivers);
    const auto outside = [&](const Point& receiver) {
        const Vector3 at = layout.place(receiver);
        return dot(at, at) > most * most;
    };
    if (std::ranges::none_of(receivers, outside)) {
        return field_together(runtime, surface, solution, receivers, options);
    }
    std::array<std::vector<Point>, 2> groups;
    std::ranges::partition_copy(receivers, std::back_inserter(groups[1]),
                                std::back_inserter(groups[0]), outside);
    FieldResult result = field_together(runtime, surface, solution, groups[0], options);
    const FieldResult others = field_together(runtime, surface, solution, groups[1], options);
    const auto merge = [&](auto& inner, const auto& outer) {
        for (std::size_t side = 0; side < inner.size(); ++side) {
            auto first = inner[side];
            inner[side].clear();
            std::array<std::size_t, 2> next{};
            for (const Point& receiver : receivers) {
                inner[side].push_back(outside(receiver) ? outer[side][next[1]++]
                                                        : first[next[0]++]);
            }
        }
    };
    merge(result.scattered, others.scattered);
    merge(result.gradient, others.gradient);
    result.error = worse(result.error, others.error);
    return result;
}

} // namespace telar::acoustics
