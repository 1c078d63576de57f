#pragma once

#include "inputs.hpp"
#include "survey.hpp"

namespace telar::app {

/// What the commands that compute at stations share.
class SurveyCommand : public Command {
protected:
    /// A plan of any kind.
    struct Work {
        double flops;
        std::size_t memory_bytes;
        std::function<gravity::ForwardResult(Runtime&)> run;

        template <class Plan>
        static Work of(const Plan& plan) {
            return {plan.flops(), plan.memory_bytes(),
                    [plan](Runtime& runtime) { return plan.run(runtime); }};
        }
    };

    /// Appends the shared options to a command's own.
    std::vector<Option> with_shared(std::vector<Option> own, const char* default_tolerance);
    /// Refuses what it can before a long read.
    void check_shared() const;
    /// With the options of a DEM that were given.
    gravity::TerrainOptions terrain_options(double default_tolerance) const;

    /// Runs the work, lets `complete` add to the survey, and writes and reports it.
    void execute(Job& job, const GravityModel& model, const Work& work, Survey survey,
                 double tolerance, const std::string& title,
                 const std::function<void(Survey&)>& complete = {}) const;

    Path stations_, output_, plot_;
    std::string grid_;
    std::optional<double> density_, reference_, water_density_, no_data_, tolerance_;
    double newton_ = gravity::newton_constant;
    tuning::Settings knobs_;
    bool dry_run_ = false;
};

} // namespace telar::app
