#pragma once

#include <telar/tasks/gravity/direct.hpp>
#include <telar/tasks/gravity/fields.hpp>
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

/// The fields of a set of prisms at a set of stations. Making the plan checks and costs the job,
/// and needs no runtime. The prisms and the stations must outlive it, and be the same on all ranks.
class ForwardPlan {
public:
    ForwardPlan(std::span<const Prism> prisms, std::span<const Point> stations,
                ForwardOptions options = {});

    /// precision, split, and the CUDA launch's threads and blocks.
    std::vector<tuning::Knob> knobs() const;
    /// The expected cost, for `RuntimeOptions::expected_flops`.
    double flops() const;
    /// The host memory that `run` takes on one rank, beside the caller's input.
    std::size_t memory_bytes() const;

    /// Every rank gets the result.
    ForwardResult run(Runtime& runtime) const;

private:
    ForwardResult compute(Runtime& runtime) const;
    tuning::Settings choose(int ranks) const;
    DirectSum direct(const tuning::Settings& choices, double tolerance) const;
    double pairs() const;

    std::span<const Prism> prisms_;
    std::span<const Point> stations_;
    ForwardOptions options_;
    Box extent_;
};

} // namespace telar::gravity
