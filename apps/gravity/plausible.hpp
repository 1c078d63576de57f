#pragma once

#include <telar/geometry/box.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace telar::app {

/// The largest density of any rock or metal in g/cm³, with a margin.
inline constexpr double densest_matter = 25;

/// Throw InputError, naming the file and the line, beyond the limits of prism.hpp.
void check_coordinates(const Point& point, const std::filesystem::path& path, std::size_t line);
void check_density(double density, const std::filesystem::path& path, std::size_t line);

/// Whether programs commonly write `value` for "no data", as they do −100 and −99999.
bool is_sentinel(double value);

/// Turns it into NaN. The match is to single precision, in which the file may hold the value.
void blank_no_data(std::vector<double>& values, std::optional<double> no_data);

/// Throws InputError if a column states a unit that is not among `words`, which spell `unit`.
void check_unit(const std::filesystem::path& path, const std::string& name,
                const std::string& stated, const char* unit, std::string_view words);

/// A sentinel that occurs among some values.
struct Sentinel {
    double value = 0;
    std::size_t first = 0; ///< The index of its first use.
    std::size_t count = 0;
    bool isolated = true; ///< No ordinary value is within a tenth of it.
    bool common = false;  ///< It fills more cells than chance would.
};

std::vector<Sentinel> find_sentinels(std::span<const double> values);

/// Throws InputError for a mark among measurements that may have gaps. `lines` has the line of
/// each.
void refuse_marks(std::span<const double> values, const std::filesystem::path& path,
                  std::span<const std::size_t> lines);

/// Whether a box is small enough, and so placed, that its sides could be longitude and latitude.
bool fits_degrees(const Box& extent);

void warn_of_degrees(const Box& extent, const std::filesystem::path& path,
                     std::vector<std::string>& warnings);

/// `largest` is the largest magnitude among densities that should be in kg/m³.
void warn_of_grams(double largest, const std::filesystem::path& path,
                   std::vector<std::string>& warnings);

} // namespace telar::app
