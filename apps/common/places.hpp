#pragma once

// Tables of places on a map, or on the globe.

#include "command.hpp"

#include <telar/io/gaps.hpp>
#include <telar/io/table.hpp>

#include <cmath>

namespace telar::app {

struct Places {
    std::vector<double> x, y;
    bool degrees = false; ///< The columns are named longitude and latitude.
    std::string unit{};   ///< As the file states it.
};

/// Gathers the columns to read from one table, and then reads them.
class Sheaf {
public:
    /// `marks` are more numbers or words that stand for a gap among the values.
    explicit Sheaf(const Path& path, const std::vector<std::string>& marks = {});

    /// Whether the header that names the columns so far has one of these names too.
    bool has(const std::vector<std::string>& names) const;
    /// These return the column's index in the table.
    std::size_t add(const std::vector<std::string>& names);
    std::size_t add(const std::vector<std::string>& names,
                    std::function<void(std::string_view)> take_text);

    /// Adds x and y, or else longitude and latitude, or the two that are `given`. Without either
    /// pair, and unless they are `needed`, it adds nothing and returns false.
    bool add_places(const std::vector<std::string>& given, bool needed = true);

    /// Gaps are NaN. A file of numbers alone gives its first columns, if `bare` allows that.
    void read(bool bare = false);
    /// With all other columns too.
    void read_whole();
    /// After reading. Throws InputError for a gap, or for a place that is not on the globe.
    Places take_places();
    /// Throws InputError for the first row whose number fails a test.
    void require(std::size_t column, const std::function<bool(double)>& test,
                 std::string_view cause) const;
    /// As the header has it, without a unit.
    std::string name(std::size_t column) const;
    /// The names of the header's columns that were not added.
    std::vector<std::string> others() const;

    io::Text text;
    io::Table table;
    io::Gaps gaps;
    std::string_view unit_words; ///< More units to know, as for `io::is_among`.

private:
    std::vector<std::string> gap_words_;
    std::vector<io::Column> columns_;
    std::size_t places_ = 0;
    bool degrees_ = false;
};

inline const std::vector<std::string> height_names{"elevation", "elev",   "altitude",
                                                   "alt",       "height", "upward"};

/// Those of the marks that are numbers.
std::vector<double> numbers_among(const std::vector<std::string>& marks);

Option coordinates_option(std::vector<std::string>& names);

/// Throws InputError if two sets of coordinates state different units of length.
void require_same_unit(const std::string& unit, const std::string& other, const Path& path);

/// The longitude on the turn that is nearest to another.
inline double turned_towards(double longitude, double centre) {
    return longitude + 360 * std::round((centre - longitude) / 360);
}

/// Longitudes that lie within half the globe, on one turn.
std::vector<double> unwrapped(std::vector<double> longitudes);

} // namespace telar::app
