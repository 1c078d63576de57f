#pragma once

#include "../common/job.hpp"

#include <telar/tasks/amr/problems.hpp>

#include <map>

namespace telar::app {

/// A problem, and what suits it unless the options say otherwise.
struct Scenario {
    amr::Problem problem;
    double until = 1;
    double speed = 1; ///< A typical one, for the forecast.
    Point through{};  ///< Where cuts and pictures pass.
    amr::Options options{};
};

/// The options that say what is solved.
class ProblemOptions {
public:
    std::vector<Option> options();
    /// Throws InputError, also for an option that the problem does not have.
    Scenario read(const amr::Options& method);
    /// What a run shares with the one whose checkpoint it takes up. Call it after `read`.
    std::string identity() const;

    Path initial;

private:
    using Numbers = std::vector<double>;

    /// The option's numbers, which are as many as `usual`; or those.
    Numbers take(const std::string& name, Numbers usual);
    double take_one(const std::string& name, double usual) { return take(name, {usual})[0]; }
    Point take_point(const std::string& name, const Point& usual, int count);
    amr::Bump take_bump(const amr::Bump& usual, int count);
    int take_dimensions(int usual);

    Scenario gas(const std::string& name);
    Scenario named(const std::string& name, const amr::Options& method);
    Scenario from_array();
    void shape(amr::Problem& problem);
    void resolve_bump(Scenario& scenario, int levels);

    std::string problem_, equation_;
    std::map<std::string, std::vector<std::string>> given_;
    std::map<std::string, std::string> taken_;
};

/// The options that say how. What they leave open is as in `usual`.
class MethodOptions {
public:
    std::vector<Option> options();
    amr::Options read(amr::Options usual = {}) const;
    /// Adds the regions, which have so many coordinates.
    void add_regions(amr::Options& options, int coordinates) const;
    static Json describe(const amr::Options& options);

private:
    std::string scheme_, riemann_, limiter_, integrator_, criterion_, clustering_, stepping_;
    std::optional<int> levels_, block_, order_, regrid_every_, buffer_, pack_;
    std::optional<double> dissipation_, courant_, max_step_, threshold_, keep_, efficiency_;
    std::vector<std::string> watch_;
    Repeated regions_, first_regions_;
};

} // namespace telar::app
