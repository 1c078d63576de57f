#include "plausible.hpp"

#include <telar/codelets/gravity/prism.hpp>
#include <telar/io/gaps.hpp>
#include <telar/io/text.hpp>
#include <telar/io/unit.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace telar::app {

namespace fs = std::filesystem;

void check_coordinates(const Point& point, const fs::path& path, std::size_t line) {
    for (const double coordinate : point) {
        if (!(std::abs(coordinate) <= gravity::coordinate_limit)) {
            io::fail_at(path, line,
                        fmt::format("the coordinate {} is beyond the limit of ±{:g} m", coordinate,
                                    gravity::coordinate_limit));
        }
    }
}

void check_density(double density, const fs::path& path, std::size_t line) {
    if (!(std::abs(density) <= gravity::density_limit)) {
        io::fail_at(path, line,
                    fmt::format("the density {} kg/m³ is beyond the limit of ±{:g}", density,
                                gravity::density_limit));
    }
}

bool is_sentinel(double value) {
    return std::abs(value) > gravity::density_limit || io::is_usual_mark(value);
}

void blank_no_data(std::vector<double>& values, std::optional<double> no_data) {
    if (!no_data) {
        return;
    }
    const double tolerance = std::isinf(*no_data) ? 0 : 1e-7 * std::abs(*no_data);
    const auto matches = [&](double value) {
        return value == *no_data || std::abs(value - *no_data) <= tolerance;
    };
    std::ranges::replace_if(values, matches, std::numeric_limits<double>::quiet_NaN());
}

void check_unit(const fs::path& path, const std::string& name, const std::string& stated,
                const char* unit, std::string_view words) {
    if (!stated.empty() && !io::is_among(stated, words)) {
        io::fail_at(path, 0,
                    fmt::format("{} must be in {}, but its unit is given as {}; convert the values",
                                name, unit, io::excerpt(stated)));
    }
}

std::vector<Sentinel> find_sentinels(std::span<const double> values) {
    constexpr std::size_t kind_limit = 32; // A corrupt file may hold any number of huge values.
    std::vector<Sentinel> found;
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (!is_sentinel(values[index])) {
            continue;
        }
        const auto known = std::ranges::find(found, values[index], &Sentinel::value);
        if (known != found.end()) {
            ++known->count;
        } else if (found.size() < kind_limit) {
            found.push_back({values[index], index, 1});
        }
    }
    for (Sentinel& sentinel : found) {
        sentinel.isolated = std::ranges::none_of(values, [&](double value) {
            return std::abs(value / sentinel.value - 1) < 0.1 && !is_sentinel(value);
        });
        sentinel.common = sentinel.count >= 10 && sentinel.count >= values.size() / 100;
    }
    return found;
}

void refuse_marks(std::span<const double> values, const fs::path& path,
                  std::span<const std::size_t> lines) {
    for (const Sentinel& sentinel : find_sentinels(values)) {
        if (sentinel.isolated && std::abs(sentinel.value) >= 999) {
            io::fail_at(path, lines[sentinel.first],
                        fmt::format("{} is a no-data mark; leave such values empty, or write nan",
                                    sentinel.value));
        }
    }
}

bool fits_degrees(const Box& extent) {
    constexpr Box globe{{-181, -91, -Box::far}, {361, 91, Box::far}};
    return globe.contains(extent.low) && globe.contains(extent.high);
}

void warn_of_degrees(const Box& extent, const fs::path& path, std::vector<std::string>& warnings) {
    // Small models in metres fit too, but they lie about the origin, or have round bounds and
    // heights like their widths.
    const double width = std::max(extent.side(0), extent.side(1));
    const double offset = std::hypot(extent.centre(0), extent.centre(1));
    if (!fits_degrees(extent) || width == 0 || width > 30 || offset < width) {
        return;
    }
    const double height = std::max(std::abs(extent.low[2]), std::abs(extent.high[2]));
    const auto is_round = [](double value) { return 2 * value == std::round(2 * value); };
    const bool round = is_round(extent.low[0]) && is_round(extent.low[1]);
    if (height > 20 * width || (!round && offset > 5 * width)) {
        warnings.push_back(fmt::format("{}: the coordinates look like degrees (x {:g} to {:g}, y "
                                       "{:g} to {:g}), but are taken as metres",
                                       path.string(), extent.low[0], extent.high[0], extent.low[1],
                                       extent.high[1]));
    }
}

void warn_of_grams(double largest, const fs::path& path, std::vector<std::string>& warnings) {
    if (0 < largest && largest < 10) {
        warnings.push_back(fmt::format("{}: densities such as {:g} look like g/cm³, but are "
                                       "taken as kg/m³",
                                       path.string(), largest));
    }
}

} // namespace telar::app
