#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace telar::tuning {

/// A choice that changes an application's speed and leaves its accuracy within the tolerance.
struct Knob {
    std::string name;
    std::vector<std::string> values; ///< The legal ones; on equal cost the earlier wins.
};

/// A value for each knob, by name.
using Settings = std::map<std::string, std::string>;

/// What an application declares about one job.
struct Space {
    std::vector<Knob> knobs;
    std::function<double(const Settings&)> seconds; ///< The forecast.
};

/// Every combination that agrees with `fixed`. Throws InputError if that holds an unknown knob or
/// an illegal value.
std::vector<Settings> candidates(const std::vector<Knob>& knobs, const Settings& fixed = {});

/// The candidate with the least forecast.
Settings choose(const Space& space, const Settings& fixed = {});

} // namespace telar::tuning
