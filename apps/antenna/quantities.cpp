#include "quantities.hpp"

#include <telar/io/fields.hpp>
#include <telar/io/header.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <regex>

namespace telar::app {
namespace {

using Kind = Quantities::Kind;

constexpr double radian = 180 / std::numbers::pi;
constexpr std::string_view more_units = " mhz ghz thz in inch um µm ";

struct Scaled {
    Kind kind;
    std::string_view words;
    double factor;
};

constexpr std::array<Scaled, 17> units{{{Kind::length, " m metre metres meter meters ", 1},
                                        {Kind::length, " cm ", 1e-2},
                                        {Kind::length, " mm ", 1e-3},
                                        {Kind::length, " um µm ", 1e-6},
                                        {Kind::length, " km ", 1e3},
                                        {Kind::length, " in inch ", 0.0254},
                                        {Kind::length, " ft foot feet ", 0.3048},
                                        {Kind::angle, " deg degree degrees ° ", 1},
                                        {Kind::angle, " rad radian radians ", radian},
                                        {Kind::frequency, " hz hertz ", 1},
                                        {Kind::frequency, " khz ", 1e3},
                                        {Kind::frequency, " mhz ", 1e6},
                                        {Kind::frequency, " ghz ", 1e9},
                                        {Kind::frequency, " thz ", 1e12},
                                        {Kind::field, " vm v au 1 lin linear ", 1},
                                        {Kind::field, " mvm mv ", 1e-3},
                                        {Kind::field, " uvm µvm uv µv ", 1e-6}}};

constexpr std::string_view decibel_words = " db dbv dbvm dbi ";

io::Column named(const Quantities::Names& names) {
    return {names, io::Unit::any, more_units};
}

} // namespace

Quantities::Quantities(const std::filesystem::path& path,
                       const std::vector<std::array<Names, 2>>& anchors, const char* needed,
                       std::optional<double> scale)
    : text_(path), scale_(scale.value_or(1)) {
    for (const auto& [first, second] : anchors) {
        if (std::vector pair{named(first), named(second)};
            anchor_.empty() && io::has_columns(io::Lines(text_), pair)) {
            anchor_ = std::move(pair);
        }
    }
    if (anchor_.empty()) {
        fail(0, fmt::format("no header names the columns {}", needed));
    }
    // "# radius_m = 1", "frequency (GHz): 2,4;;", or the same in a spreadsheet's quotes.
    static const std::regex statement(
        R"(^["#%!/ \t]*([A-Za-z][\w ]*?)(?:[ _]*[(\[](\w+)[)\]])?[ \t]*[=:]["  \t,;]*(.*?)[" \t,;]*$)");
    io::Lines after(text_);
    io::read_header(after, anchor_);
    for (io::Lines lines(text_); const auto next = lines.next();) {
        if (lines.number() >= after.number() &&
            next->substr(0, 3).find_first_of("#%!") == std::string_view::npos) {
            continue;
        }
        const std::string line(next->substr(0, 2000));
        if (std::smatch found; std::regex_match(line, found, statement)) {
            std::string name = found[1];
            std::string unit = found[2];
            if (const std::size_t last = name.find_last_of("_ ");
                last != std::string::npos && (io::is_unit(name.substr(last + 1)) ||
                                              io::is_among(name.substr(last + 1), more_units))) {
                unit = name.substr(last + 1);
                name.resize(last);
            }
            Key& known =
                keys_.try_emplace(io::folded(name, " _"), Key{unit, found[3], lines.number()})
                    .first->second;
            if (known.changed == 0 && (known.value != found[3] || known.unit != unit)) {
                known.changed = lines.number();
            }
        }
    }
}

void Quantities::fail(std::size_t line, std::string_view cause) const {
    io::fail_at(text_.path, line, cause);
}

double Quantities::factor(Kind kind, const std::string& unit, const std::string& name,
                          std::size_t line) const {
    if (unit.empty() || kind == Kind::plain) {
        return kind == Kind::length ? scale_ : 1;
    }
    for (const Scaled& each : units) {
        if (each.kind == (kind == Kind::phase ? Kind::angle : kind) &&
            io::is_among(unit, each.words)) {
            return each.factor;
        }
    }
    fail(line, fmt::format("{} cannot be in {}; convert the values", name, io::excerpt(unit)));
}

bool Quantities::has_column(const Names& names) const {
    return io::has_column(io::Lines(text_), anchor_, named(names));
}

Quantities::Value Quantities::column(const Names& names, Kind kind) {
    if (!has_column(names)) {
        return {};
    }
    columns_.push_back(named(names));
    kinds_.push_back(kind);
    return [this, at = columns_.size() - 1](std::size_t row) { return table_.columns[at][row]; };
}

const Quantities::Key* Quantities::key(const Names& names) const {
    for (const std::string& name : names) {
        if (const auto found = keys_.find(io::folded(name, " _")); found != keys_.end()) {
            if (found->second.changed != 0) {
                fail(found->second.changed,
                     fmt::format(
                         "{} was another on line {}; what differs between rows needs a column",
                         name, found->second.line));
            }
            return &found->second;
        }
    }
    return nullptr;
}

std::string Quantities::text(const Names& names) const {
    const Key* found = key(names);
    return found ? found->value : "";
}

std::vector<double> Quantities::constants(const Names& names, Kind kind) const {
    const Key* found = key(names);
    if (!found) {
        return {};
    }
    // One comma, with no blank beside it, is a decimal mark; more commas part a list.
    std::string list =
        std::regex_replace(found->value, std::regex(R"(([\d.])([A-Za-z]{1,4}|°)$)"), "$1 $2");
    const bool parted =
        list.find(", ") != std::string::npos ||
        (list.find_first_of(" ;\t") == std::string::npos && std::ranges::count(list, ',') > 1);
    std::ranges::replace_if(
        list, [&](char letter) { return letter == ';' || (parted && letter == ','); }, ' ');
    io::Fields words;
    io::split_fields(list, ' ', words);
    std::string unit = found->unit;
    if (words.size() > 1 && !io::parse_number(words.back(), ',')) {
        unit = words.back();
        words.pop_back();
    }
    std::vector<double> values;
    for (const std::string_view word : words) {
        const auto number = io::parse_number(word, ',');
        if (!number || !std::isfinite(*number)) {
            fail(found->line,
                 fmt::format("{} is {}, not a finite number", names[0], io::excerpt(word)));
        }
        values.push_back(*number * factor(kind, unit, names[0], found->line));
    }
    return values;
}

Quantities::Value Quantities::value(const Names& names, Kind kind) {
    if (Value own = column(names, kind)) {
        return own;
    }
    const std::vector<double> values = constants(names, kind);
    if (values.size() > 1) {
        fail(key(names)->line, fmt::format("{} has several values; give it a column", names[0]));
    }
    return values.empty() ? Value() : [constant = values[0]](std::size_t) { return constant; };
}

/// The names of a reading's real part, imaginary part, magnitude, level in dB, or phase.
Quantities::Names Quantities::parts(const std::string& name, int part) {
    static const std::array<Names, 5> endings{
        {{"_re", "_real"},
         {"_im", "_imag"},
         {"_mag", "_abs", "_amp", "_amplitude", "_magnitude"},
         {"_db", "_mag_db", "_amp_db", "_amplitude_db", "_magnitude_db"},
         {"_deg", "_phase", "_rad"}}};
    Names names = endings[part];
    std::ranges::for_each(names, [&](std::string& ending) { ending.insert(0, name); });
    return names;
}

bool Quantities::has_reading(const std::string& name) const {
    Names all{name};
    for (int part = 0; part < 5; ++part) {
        std::ranges::copy(parts(name, part), std::back_inserter(all));
    }
    return has_column(all);
}

Quantities::Reading Quantities::reading(const std::string& name) {
    const auto has = [&](int part) { return has_column(parts(name, part)); };
    if (has(0) && has(1)) {
        return [re = column(parts(name, 0), Kind::field), im = column(parts(name, 1), Kind::field)](
                   std::size_t row) { return std::complex(re(row), im(row)); };
    }
    if (!has(4) || !(has(2) || has(3))) {
        fail(0, fmt::format("{0} needs the columns {0}_re and {0}_im, or {0}_db and {0}_deg, or "
                            "{0}_mag and {0}_deg; magnitudes alone do not give the currents",
                            name));
    }
    const Value size = column(parts(name, has(3) ? 3 : 2), has(3) ? Kind::plain : Kind::field);
    const Value phase = column(parts(name, 4), Kind::phase);
    return [=, this, level = has(3), at = columns_.size() - 2](std::size_t row) {
        const bool decibels = level || io::is_among(table_.units[at], decibel_words);
        if (!decibels && size(row) < 0) {
            fail(table_.lines[row],
                 fmt::format("a magnitude is negative; if it is in dB, name its column {}_db",
                             name));
        }
        return std::polar(decibels ? std::pow(10, size(row) / 20) : size(row), phase(row) / radian);
    };
}

std::vector<std::size_t> Quantities::read(bool allow_nan) {
    table_ = io::read_table(io::Lines(text_), columns_, allow_nan);
    for (std::size_t at = 0; at < columns_.size(); ++at) {
        const bool level = kinds_[at] == Kind::field && at + 1 < kinds_.size() &&
                           kinds_[at + 1] == Kind::phase &&
                           io::is_among(table_.units[at], decibel_words);
        const double scale =
            level ? 1 : factor(kinds_[at], table_.units[at], columns_[at].names[0], 0);
        std::ranges::for_each(table_.columns[at], [&](double& value) { value *= scale; });
    }
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < table_.rows(); ++row) {
        if (std::ranges::none_of(table_.columns, [&](const std::vector<double>& values) {
                return std::isnan(values[row]);
            })) {
            rows.push_back(row);
        }
    }
    if (rows.empty()) {
        fail(0, "the table has no whole row");
    }
    return rows;
}

} // namespace telar::app
