#include "places.hpp"

#include "job.hpp"

#include <telar/io/header.hpp>

#include <fmt/format.h>

#include <cmath>

namespace telar::app {
namespace {

const std::vector<std::string> longitudes{"longitude", "lon", "long", "lng"};
const std::vector<std::string> latitudes{"latitude", "lat"};

} // namespace

Sheaf::Sheaf(const Path& path, const std::vector<std::string>& marks)
    : text(path), gap_words_(marks.size()) {
    gaps.declared = numbers_among(marks);
    std::ranges::transform(marks, gap_words_.begin(),
                           [](const std::string& mark) { return io::folded(mark); });
}

bool Sheaf::has(const std::vector<std::string>& names) const {
    const io::Column column{names, io::Unit::any, unit_words};
    return columns_.empty() ? io::has_columns(io::Lines(text), {&column, 1})
                            : io::has_column(io::Lines(text), columns_, column);
}

std::size_t Sheaf::add(const std::vector<std::string>& names) {
    return add(names, {});
}

std::size_t Sheaf::add(const std::vector<std::string>& names,
                       std::function<void(std::string_view)> take_text) {
    columns_.push_back({names, io::Unit::any, unit_words, std::move(take_text), gap_words_});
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
        const auto begins = [&](std::size_t at, const char* start) {
            return io::folded(given[at]).starts_with(start);
        };
        const std::size_t east = begins(0, "lat") ? 1 : 0;
        degrees_ = begins(1 - east, "lat") && (begins(east, "lon") || begins(east, "lng"));
        pair = {{{given[degrees_ ? east : 0]}}, {{given[degrees_ ? 1 - east : 1]}}};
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
    refuse_if(io::folded(unit).starts_with("rad"),
              text.path.string() + ": the coordinates are in radians; convert them to degrees");
    require_same_unit(degrees_ ? "" : unit, table.units[places_ + 1], text.path);
    return {std::move(table.columns[places_]), std::move(table.columns[places_ + 1]), degrees_,
            unit};
}

std::string Sheaf::name(std::size_t column) const {
    io::Lines lines(text);
    const io::Header header = io::read_header(lines, columns_);
    const std::string& whole = header.names[header.positions[column]];
    return std::string(io::trim(std::string_view(whole).substr(0, whole.find_first_of("(["))));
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

std::vector<double> numbers_among(const std::vector<std::string>& marks) {
    std::vector<double> numbers;
    for (const std::string& mark : marks) {
        if (const auto number = io::parse_number(mark)) {
            numbers.push_back(*number);
        }
    }
    return numbers;
}

void require_same_unit(const std::string& unit, const std::string& other, const Path& path) {
    const auto plain = [](const std::string& text) {
        const std::string lower = io::folded(text);
        if (lower == "ft" || lower.find("foot") != std::string::npos || lower == "feet") {
            return std::string("ft");
        }
        return !text.empty() && io::spells(text, io::Unit::metre) ? "m" : lower;
    };
    if (!unit.empty() && !other.empty() && plain(unit) != plain(other)) {
        io::fail_at(path, 0,
                    fmt::format("coordinates in {} meet others in {}; convert them to one unit",
                                io::excerpt(unit), io::excerpt(other)));
    }
}

std::vector<double> unwrapped(std::vector<double> longitudes) {
    const auto width = [](const std::vector<double>& all) {
        return all.empty() ? 0 : std::ranges::max(all) - std::ranges::min(all);
    };
    if (width(longitudes) <= 180) {
        return longitudes;
    }
    std::vector<double> turned(longitudes.size());
    std::ranges::transform(longitudes, turned.begin(),
                           [&](double x) { return turned_towards(x, longitudes[0]); });
    return width(turned) < 180 ? turned : longitudes;
}

} // namespace telar::app
