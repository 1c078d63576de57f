#include <telar/runtime/error.hpp>
#include <telar/tuning/knobs.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace telar::tuning {

std::vector<Settings> candidates(const std::vector<Knob>& knobs, const Settings& fixed) {
    for (const auto& [name, value] : fixed) {
        const auto knob = std::ranges::find(knobs, name, &Knob::name);
        if (knob == knobs.end()) {
            throw InputError(fmt::format("there is no knob named '{}'", name));
        }
        if (std::ranges::find(knob->values, value) == knob->values.end()) {
            throw InputError(fmt::format("{} cannot be '{}' for this job; it can be {}", name,
                                         value, fmt::join(knob->values, ", ")));
        }
    }
    std::vector<Settings> all{fixed};
    for (const Knob& knob : knobs) {
        if (fixed.contains(knob.name)) {
            continue;
        }
        std::vector<Settings> wider;
        for (const Settings& settings : all) {
            for (const std::string& value : knob.values) {
                wider.push_back(settings);
                wider.back()[knob.name] = value;
            }
        }
        all = std::move(wider);
    }
    return all;
}

Settings choose(const Space& space, const Settings& fixed) {
    return std::ranges::min(candidates(space.knobs, fixed), {}, space.seconds);
}

} // namespace telar::tuning
