#include <telar/codelets/blocks/krylov.hpp>
#include <telar/tasks/antenna/check.hpp>
#include <telar/tasks/antenna/coverage.hpp>
#include <telar/tasks/antenna/reconstruct.hpp>
#include <telar/tasks/blocks/agreement.hpp>

#include <fmt/core.h>

#include <list>
#include <numeric>

namespace telar::antenna {
namespace {

std::span<const int> kinds_of(Kinds kinds) {
    return std::span(both_kinds)
        .subspan(kinds == Kinds::magnetic ? 1 : 0, kinds == Kinds::both ? 2 : 1);
}

Demand demand_of(const ReconstructOptions& options) {
    const krylov::LeastSquaresOptions& solver = options.solver;
    const double residual = std::max(solver.residual, solver.noise);
    return {options.tolerance.value_or(std::clamp(residual / 10, 1e-7, 1e-3)),
            2 + 2 * std::min<double>(solver.most_iterations, residual < 0.01 ? 30 : 10),
            options.knobs};
}

void check_input(const Surface& surface, std::span<const Scan> scans,
                 const ReconstructOptions& options) {
    check_options(options);
    for (const Scan& scan : scans) {
        check_scan(scan);
        if (const auto sample = sample_inside(surface, scan)) {
            throw InputError(fmt::format("sample {} at {:g} Hz lies on or inside the surface",
                                         *sample + 1, scan.frequency));
        }
    }
}

/// With weights whose mean square is 1.
Ports weighted_ports(const Crew& crew, const Surface& surface, const Scan& scan) {
    Ports ports = ports_of(surface, scan);
    std::vector<double>& weights = ports.weights = scan.weights;
    if (weights.empty()) {
        Coverage coverage(surface, scan, crew);
        weights = coverage.weights();
        ports.rings = scan.probe.dipoles.empty() ? std::move(coverage.rings) : Rings();
    }
    const double scale =
        std::sqrt(static_cast<double>(weights.size()) /
                  std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
    std::ranges::transform(weights, weights.begin(), [&](double weight) { return scale * weight; });
    return ports;
}

/// The side of a flat surface on which most samples lie, if it bears one kind of current.
std::optional<Vector3> front_of(const Surface& surface, const Scan& scan, Kinds kinds) {
    const auto normal = kinds == Kinds::both ? std::nullopt : surface.flat_normal();
    if (!normal) {
        return std::nullopt;
    }
    const std::size_t ahead = std::ranges::count_if(scan.samples, [&](const Pose& sample) {
        return dot(*normal, sample.position - (scan.far ? 0 : 1) * surface.facets[0].position) >= 0;
    });
    return (2 * ahead >= scan.samples.size() ? 1 : -1) * *normal;
}

/// Some illuminations of one scan.
struct Batch {
    Runtime& runtime;
    Grain grain;
    const Surface& surface;
    const Scan& scan;
    const ReconstructOptions& options;
    Range sides;
    Reconstruction& result;
    Demand demand = demand_of(options);
    Link link{Crew(runtime),
              surface,
              scan.frequency,
              kinds_of(options.currents),
              weighted_ports(Crew(runtime), surface, scan),
              sides.size()};
    Plan plan = make_plan(Crew(runtime), grain, link, demand);
};

class Attempt {
public:
    virtual ~Attempt() = default;
    /// Waits for what it submitted last, and submits more. Returns false once the batch's result
    /// is written.
    virtual bool advance() = 0;
    virtual const krylov::Course& course() const = 0;

    double error = 0; ///< What its check found.
};

template <class T>
class Solve final : public Attempt {
public:
    explicit Solve(const Batch& batch)
        : batch_(batch),
          matrix_(make_operator<T>(batch.runtime, batch.grain, batch.link, batch.plan)),
          x_(matrix_->unknowns()), y_(matrix_->readings()), b_(y_.rows() * y_.columns()) {
        const Ports& ports = batch.link.receivers;
        for (std::size_t side = 0; side < y_.columns(); ++side) {
            const std::vector<Phasor>& readings = batch.scan.readings[batch.sides.begin + side];
            scales_.push_back(normaliser(readings));
            for (std::size_t port = 0, row = 0; port < ports.poses.size(); ++port) {
                for (std::uint32_t channel = 0; channel < ports.channels; ++channel, ++row) {
                    b_[row * y_.columns() + side] =
                        scales_[side] * ports.weights[port] * readings[row];
                }
            }
        }
        solver_ = krylov::LeastSquares<T>::start(
            batch.runtime, batch.grain.hints(),
            [this](const auto& x, const auto& y) { matrix_->forward(x, y); },
            [this](const auto& y, const auto& x) { matrix_->adjoint(y, x); }, filled(y_, b_), x_,
            batch.options.solver);
        check_ = std::make_unique<Check>(batch.runtime, batch.grain, batch.link);
    }

    const krylov::Course& course() const override { return solver_->courses[0]; }

    bool advance() override {
        if (iterating_) {
            iterating_ = solver_->advance();
            if (!iterating_) {
                matrix_->forward(x_, y_);
            }
            return true;
        }
        if (solution_.empty()) {
            solution_ = gathered(x_);
            check_->submit(solution_);
            return true;
        }
        const std::vector<Phasor> y = gathered(y_);
        for (std::size_t side = 0; side < y_.columns(); ++side) {
            Fit& fit = batch_.result.fits[batch_.sides.begin + side];
            fit = {currents(side), solver_->courses[side]};
            measure(fit, y, side);
        }
        batch_.result.choices = batch_.plan.choices();
        error = check_->error(y);
        return false;
    }

private:
    Currents currents(std::size_t side) const {
        const Surface& surface = batch_.surface;
        const Ports& ports = batch_.link.facets;
        Currents found{batch_.scan.frequency,
                       std::vector<std::array<Phasor, 4>>(surface.facets.size()),
                       front_of(surface, batch_.scan, batch_.options.currents)};
        const Phasor factor = 1.0 / (scales_[side] * batch_.link.gain);
        Crew(batch_.runtime).each(surface.facets.size(), [&](std::size_t facet) {
            const Phasor own = factor / std::sqrt(surface.areas[facet]);
            for (const Feed<double>& feed : ports.feeds) {
                found.densities[facet][2 * feed.kind + feed.axis] =
                    (feed.kind == 0 ? 1 / impedance : 1) * own *
                    solution_[(facet * ports.channels + feed.channel) * y_.columns() + side];
            }
        });
        return found;
    }

    void measure(Fit& fit, const std::vector<Phasor>& y, std::size_t side) const {
        const Ports& ports = batch_.link.receivers;
        std::array<double, 4> sums{};
        for (std::size_t port = 0, at = side; port < ports.poses.size(); ++port) {
            const double plain =
                ports.weights[port] > 0 ? 1 / (ports.weights[port] * ports.weights[port]) : 0;
            for (std::uint32_t channel = 0; channel < ports.channels;
                 ++channel, at += y_.columns()) {
                const double gap = std::norm(b_[at] - y[at]);
                const double size = std::norm(b_[at]);
                sums = {sums[0] + gap, sums[1] + size, sums[2] + plain * gap,
                        sums[3] + plain * size};
            }
        }
        fit.residual = sums[1] > 0 ? std::sqrt(sums[0] / sums[1]) : 0;
        fit.plain_residual = sums[1] > 0 ? std::sqrt(sums[2] / sums[3]) : 0;
    }

    const Batch& batch_;
    std::unique_ptr<Operator<T>> matrix_;
    Vectors<T> x_, y_;
    std::vector<Phasor> b_, solution_;
    std::vector<double> scales_; ///< What took each side's readings to about 1.
    std::unique_ptr<krylov::LeastSquares<T>> solver_;
    bool iterating_ = true;
    std::unique_ptr<Check> check_;
};

/// A batch on its way. It starts again, with a finer plan, if its operator fails the check.
struct Live {
    explicit Live(Batch&& own) : batch(std::move(own)) { start(); }

    void start() {
        attempt.reset();
        chained([&] {
            attempt = batch.plan.single
                          ? std::unique_ptr<Attempt>(std::make_unique<Solve<float>>(batch))
                          : std::make_unique<Solve<double>>(batch);
        });
    }

    /// A chain would drag the tiles of a large solve from several GPUs to one.
    void chained(const std::function<void()>& submits) const {
        const bool whole =
            batch.grain.gpus == 1 ||
            batch.grain.tile_rows(2, batch.plan.cost.product / 8, batch.plan.cost.bytes) == 2;
        whole ? batch.runtime.chain(submits) : submits();
    }

    bool advance() {
        bool running = false;
        chained([&] { running = attempt->advance(); });
        if (running) {
            return true;
        }
        if (attempt->error <= batch.demand.tolerance) {
            batch.result.operator_error = std::max(batch.result.operator_error, attempt->error);
            return false;
        }
        tighten(batch.demand, batch.plan, attempt->error);
        batch.plan = make_plan(Crew(batch.runtime), batch.grain, batch.link, batch.demand);
        start();
        return true;
    }

    Batch batch;
    std::unique_ptr<Attempt> attempt;
};

void require_same(Runtime& runtime, const Surface& surface, std::span<const Scan> scans) {
    if (runtime.ranks() == 1) {
        return;
    }
    std::string summary = std::to_string(fingerprint<Pose>(surface.facets));
    for (const Scan& scan : scans) {
        summary += fmt::format(" {} {} {}", scan.frequency, fingerprint<Pose>(scan.samples),
                               fingerprint<Phasor>(scan.readings.back()));
    }
    require_agreement(runtime, summary, "surfaces or scans");
}

} // namespace

void check_options(const ReconstructOptions& options) {
    krylov::check(options.solver);
    check_demand(demand_of(options));
}

std::vector<Reconstruction> reconstruct(Runtime& runtime, const Surface& surface,
                                        std::span<const Scan> scans,
                                        const ReconstructOptions& options) {
    require_same(runtime, surface, scans);
    check_input(surface, scans, options);
    const Grain grain(runtime);
    std::vector<Reconstruction> results(scans.size());
    std::vector<std::pair<std::size_t, Range>> batches;
    for (std::size_t scan = 0; scan < scans.size(); ++scan) {
        const std::size_t count = scans[scan].readings.size();
        results[scan].fits.resize(count);
        for (std::size_t first = 0; first < count; first += krylov::most_columns) {
            batches.emplace_back(scan, Range{first, std::min(count, first + krylov::most_columns)});
        }
    }
    // Enough solves at once to keep every device busy while others wait for their residuals.
    const std::size_t most = grain.ranks * (grain.gpus > 0 ? 3 * grain.gpus : 1 + grain.cpus / 2);
    std::list<Live> live;
    const auto has_room = [&] {
        double bytes = 0;
        std::ranges::for_each(
            live, [&](const Live& one) { bytes = std::max(bytes, one.batch.plan.cost.bytes); });
        return live.size() < most &&
               bytes * static_cast<double>(live.size() + 1) <= memory_for(grain);
    };
    for (std::size_t next = 0; next < batches.size() || !live.empty();) {
        for (; next < batches.size() && has_room(); ++next) {
            const auto [scan, sides] = batches[next];
            live.emplace_back(Batch{runtime, grain.for_job(next, batches.size()), surface,
                                    scans[scan], options, sides, results[scan]});
        }
        live.remove_if([](Live& one) { return !one.advance(); });
        if (options.on_progress && !live.empty() &&
            !live.front().attempt->course().residuals.empty()) {
            const std::vector<double>& residuals = live.front().attempt->course().residuals;
            options.on_progress(static_cast<double>(next - live.size()) /
                                    static_cast<double>(batches.size()),
                                static_cast<int>(residuals.size()) - 1, residuals.back());
        }
    }
    return results;
}

Forecast forecast(const Surface& surface, std::span<const Scan> scans,
                  const ReconstructOptions& options) {
    check_input(surface, scans, options);
    if (scans.empty()) {
        return {};
    }
    const Scan& scan = *std::ranges::max_element(scans, {}, &Scan::frequency);
    const Link link({}, surface, scan.frequency, kinds_of(options.currents),
                    ports_of(surface, scan), std::min(scan.readings.size(), krylov::most_columns));
    const Demand demand = demand_of(options);
    const Plan plan = make_plan({}, Grain(), link, demand);
    double sides = 0;
    std::ranges::for_each(
        scans, [&](const Scan& each) { sides += static_cast<double>(each.readings.size()); });
    return {
        plan.flops(demand.products) * sides / static_cast<double>(link.sides),
        static_cast<std::size_t>(plan.cost.bytes + 4 * sizeof(Phasor) * (sides + 1) *
                                                       static_cast<double>(surface.facets.size()))};
}

} // namespace telar::antenna
