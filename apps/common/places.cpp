#include "places.hpp"

#include "job.hpp"
#include "words.hpp"

#include <telar/io/header.hpp>

#include <fmt/format.h>

#include <cmath>

namespace telar::app {
namespace {

const std::vector<std::string> longitudes{"longitude", "lon", "long", "lng"};
const std::vector<std::string> latitudes{"latitude", "lat"};

} // namespace

bool Sheaf::has(const std::vector<std::string>& names) const {
    const io::Column column{names};
    return columns_.empty() ? io::has_columns(io::Lines(text), {&column, 1})
                            : io::has_column(io::Lines(text), columns_, column);
}

std::size_t Sheaf::add(const std::vector<std::string>& names) {
    return add(names, {});
}

std::size_t Sheaf::add(const std::vector<std::string>& names,
                       std::function<void(std::string_view)> take_text) {
    columns_.push_back({names, io::Unit::any, {}, std::move(take_text)});
    return columns_.size() - 1;
}

bool Sheaf::add_places(const std::vector<std::string>& given, bool needed) {
    refuse_if(!given.empty() && given.size() != 2, "--coordinates names two columns, as in X,Y");
    const auto present = [&](const std::vector<io::Column>& pair) {
        std::vector<io::Column> all = columns_;
        all.insert(all.end(), pair.begin(), pair.end());
        return io::has_columns(io::Lines(text), all);
    };
    std::vector<io::Column> pair{{{"x", "easting"}}, {{"y", "northing"}}};
    if (!given.empty()) {
        pair = {{{given[0]}}, {{given[1]}}};
        degrees_ = std::ranges::count(longitudes, io::folded(given[0])) > 0;
    } else if (!present(pair)) {
        degrees_ = present({{longitudes}, {latitudes}});
        pair[0].names.insert(pair[0].names.end(), longitudes.begin(), longitudes.end());
        pair = degrees_ ? std::vector<io::Column>{{longitudes}, {latitudes}} : pair;
    }
    if (!needed && !present(pair)) {
        return false;
    }
    places_ = add(pair[0].names);
    add(pair[1].names);
    return true;
}

void Sheaf::read(bool bare) {
    std::optional<io::Table> numbers =
        bare ? io::read_bare_table(io::Lines(text), columns_.size()) : std::nullopt;
    table = numbers ? std::move(*numbers) : io::read_table(io::Lines(text), columns_, true);
    table.units.resize(columns_.size());
}

void Sheaf::read_whole() {
    table = io::read_whole_table(io::Lines(text), columns_);
}

void Sheaf::require(std::size_t column, const std::function<bool(double)>& test,
                    std::string_view cause) const {
    const std::vector<double>& values = table.columns[column];
    if (const auto bad = std::ranges::find_if_not(values, test); bad != values.end()) {
        io::fail_at(text.path, table.lines[bad - values.begin()],
                    std::isnan(*bad) ? fmt::format("{} is missing", columns_[column].names[0])
                                     : fmt::format("{} {}", *bad, cause));
    }
}

Places Sheaf::take_places() {
    require(
        places_, [&](double x) { return std::abs(x) <= (degrees_ ? 360 : 1e30); },
        degrees_ ? "is no longitude" : "is too far");
    require(
        places_ + 1, [&](double y) { return std::abs(y) <= (degrees_ ? 90 : 1e30); },
        degrees_ ? "is no latitude" : "is too far");
    const std::string& unit = table.units[places_];
    const std::string& other = table.units[places_ + 1];
    const bool radians = io::folded(unit).starts_with("rad");
    if (radians ||
        (!degrees_ && !unit.empty() && !other.empty() && io::folded(unit) != io::folded(other))) {
        io::fail_at(text.path, 0,
                    fmt::format("the coordinates are in {} and {}; convert them to one unit of "
                                "length, or to degrees",
                                io::excerpt(unit), io::excerpt(other)));
    }
    return {std::move(table.columns[places_]), std::move(table.columns[places_ + 1]), degrees_,
            unit};
}

std::vector<std::string> Sheaf::others() const {
    io::Lines lines(text);
    const io::Header header = io::read_header(lines, columns_);
    std::vector<std::string> names;
    for (std::size_t at = 0; at < header.width; ++at) {
        if (!header.names[at].empty() && std::ranges::count(header.positions, at) == 0) {
            names.push_back(header.names[at]);
        }
    }
    return names;
}

Option coordinates_option(std::vector<std::string>& names) {
    return {"--coordinates", &names, "X,Y",
            "The columns of the position (default: x and y, or else lon and lat)"};
}

template <class T>
void Sentinels::screen(std::span<T> values) const {
    for (const double mark : declared) {
        std::ranges::replace(values, static_cast<T>(mark), std::numeric_limits<T>::quiet_NaN());
    }
    int low = 0;
    for (const T value : values) {
        low |= value <= -999 ? 1 : 0;
    }
    for (const T mark : {T(-999), T(-999.9), T(-9999), T(-32767), T(-32768), T(-99999)}) {
        // Where other values are about as low, as at sea, it is one of them.
        if (low != 0 && std::ranges::find(values, mark) != values.end() &&
            std::ranges::none_of(values,
                                 [&](T value) { return value != mark && value < mark / 2; })) {
            found_ = static_cast<double>(mark);
        }
    }
}

template void Sentinels::screen(std::span<float>) const;
template void Sentinels::screen(std::span<double>) const;

std::string Sentinels::warning(const char* option) const {
    return found_ == 0
               ? ""
               : fmt::format(
                     "warning: {0:g} was taken as a value; if it marks a gap, give {1} {0:g}",
                     found_.load(), option);
}

std::vector<double> numbers_of(const char* option, const std::vector<std::string>& words) {
    std::vector<double> numbers(words.size());
    std::ranges::transform(words, numbers.begin(), [&](const std::string& word) {
        return Words(option, word, "").number(0);
    });
    return numbers;
}

} // namespace telar::app
