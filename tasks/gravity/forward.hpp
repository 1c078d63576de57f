#pragma once

#include <telar/tasks/gravity/direct.hpp>
#include <telar/tasks/gravity/fields.hpp>
#include <telar/tasks/gravity/method.hpp>
#include <telar/tuning/knobs.hpp>

#include <span>

namespace telar::gravity {

struct ForwardOptions {
    std::vector<Field> fields{Field::g_z};
    /// The largest error of a field, over its peak at the stations: from 1e-12 to 0.1.
    double tolerance = 1e-9;
    double gravitational_constant = newton_constant;
    tuning::Settings knobs{}; ///< Those that the caller fixes; see `ForwardPlan::knobs`.
};

struct ForwardResult {
    /// A row for each station and a column for each field, in the caller's orders and the units of
    /// `info`. NaN where a component of the tensor has no limit.
    std::vector<double> values;
    double error_estimate = 0;       ///< Found at a sample of stations, in the tolerance's measure.
    std::size_t buried_stations = 0; ///< With mass all around them.
    std::size_t singular_stations = 0; ///< With a NaN.
    tuning::Settings choices;
};

/// The prisms' fields cancel so far that double precision cannot meet the tolerance.
struct ToleranceMissed : NumericalError {
    ToleranceMissed(const std::string& message, ForwardResult reached)
        : NumericalError(message), reached(std::move(reached)) {}

    ForwardResult reached;
};

/// Returns the result, or throws it in a ToleranceMissed.
ForwardResult within_tolerance(ForwardResult result, double tolerance);

/// The fields of a set of prisms at a set of stations. Making the plan checks and costs the job,
/// and needs no runtime. The prisms and the stations must outlive it, and be the same on all ranks.
class ForwardPlan {
public:
    ForwardPlan(std::span<const Prism> prisms, std::span<const Point> stations,
                ForwardOptions options = {});

    /// method; and for the direct sum precision, split, and the CUDA launch's threads and blocks.
    /// To fix one of those is to choose it.
    std::vector<tuning::Knob> knobs() const;
    /// The expected cost, for `RuntimeOptions::expected_flops`.
    double flops() const;
    /// The host memory that `run` takes on one rank, beside the caller's input.
    std::size_t memory_bytes() const;

    /// Every rank gets the result.
    ForwardResult run(Runtime& runtime) const;
    /// As `run`, but a missed tolerance shows only in the result.
    ForwardResult attempt(Runtime& runtime) const;

private:
    struct Work;

    void prepare_methods();
    tuning::Settings choose(const Grain& grain) const;
    DirectSum direct(const tuning::Settings& choices, double tolerance) const;
    double pairs() const;

    /// These return rows of `Sums`, and note their error in the work's result.
    std::vector<double> sum_fast(Work& work, const Method& method) const;
    std::vector<double> sum_directly(Work& work) const;
    double sampled_error(const Work& work, const std::vector<double>& sums, double tolerance,
                         double flops) const;

    std::span<const Prism> prisms_;
    std::span<const Point> stations_;
    ForwardOptions options_;
    Box extent_;
    std::map<std::string, std::shared_ptr<const Method>> methods_; ///< Those that may pay.
};

} // namespace telar::gravity
