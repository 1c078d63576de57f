#pragma once

// Tables of places on a map, or on the globe.

#include "command.hpp"

#include <telar/io/table.hpp>

namespace telar::app {

struct Places {
    std::vector<double> x, y;
    bool degrees = false; ///< The columns are named longitude and latitude.
    std::string unit{};   ///< As the file states it.
};

/// Gathers the columns to read from one table, and then reads them.
class Sheaf {
public:
    explicit Sheaf(const Path& path) : text(path) {}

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
    /// The names of the header's columns that were not added.
    std::vector<std::string> others() const;

    io::Text text;
    io::Table table;

private:
    std::vector<io::Column> columns_;
    std::size_t places_ = 0;
    bool degrees_ = false;
};

inline const std::vector<std::string> height_names{"elevation", "elev",   "altitude",
                                                   "alt",       "height", "upward"};

Option coordinates_option(std::vector<std::string>& names);

/// Counts the usual marks of no data, such as −9999. Several threads may use it.
class Sentinels {
public:
    /// Makes NaN of the `declared` marks, and notes the usual ones among the rest.
    template <class T>
    void screen(std::span<T> values) const;
    /// Empty if there was none. `option` would declare it.
    std::string warning(const char* option) const;

    std::vector<double> declared;

private:
    mutable std::atomic<double> found_ = 0;
};

/// The numbers of an option that takes a list.
std::vector<double> numbers_of(const char* option, const std::vector<std::string>& words);

} // namespace telar::app
