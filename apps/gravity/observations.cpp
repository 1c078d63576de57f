#include "observations.hpp"

#include "inputs.hpp"
#include "plausible.hpp"

#include <telar/io/header.hpp>
#include <telar/io/ubc_survey.hpp>

#include <fmt/ranges.h>

namespace telar::app {
namespace {

using gravity::Field;

/// What can be inverted. UBC-GIF's x is north, its y east, and its z down.
struct Kind {
    std::string_view name, alias, ubc;
    enum Family { vertical, gradient, magnetic } family;
};

constexpr std::array<Kind, 12> kinds{{{"g_z", "bouguer", "", Kind::vertical},
                                      {"g_ee", "", "yy", Kind::gradient},
                                      {"g_nn", "", "xx", Kind::gradient},
                                      {"g_zz", "", "zz", Kind::gradient},
                                      {"g_en", "g_ne", "xy", Kind::gradient},
                                      {"g_ez", "", "yz", Kind::gradient},
                                      {"g_nz", "", "xz", Kind::gradient},
                                      {"g_uv", "", "uv", Kind::gradient},
                                      {"b_e", "", "", Kind::magnetic},
                                      {"b_n", "", "", Kind::magnetic},
                                      {"b_u", "", "", Kind::magnetic},
                                      {"tmi", "total_field_anomaly", "", Kind::magnetic}}};

struct Unit {
    const char* symbol;
    std::string_view words;
};
constexpr std::array<Unit, 3> units{{{"mGal", " mgal mgals milligal "},
                                     {"Eötvös", " e eo eö eu eotvos eötvös "},
                                     {"nT", " nt nanotesla "}}};
constexpr std::string_view unit_words = " mgal gal ugal µgal gu eo eotvos nt pt ";

/// One component of a file.
struct Series {
    const Kind* kind;
    std::vector<double> data, errors;
};

bool is_wanted(const Kind& kind, const std::vector<std::string>& wanted) {
    return wanted.empty() || std::ranges::any_of(wanted, [&](const std::string& name) {
               return name == kind.name || (name == "tensor" && kind.family == Kind::gradient) ||
                      (name == "magnetic" && kind.family == Kind::magnetic);
           });
}

std::vector<Series> series_of(const Path& path, io::UbcSurvey& survey) {
    std::vector<Series> all;
    if (survey.components.empty()) {
        all.push_back({survey.magnetic ? &kinds.back() : &kinds.front(), {}, {}});
    }
    for (const std::string& name : survey.components) {
        const auto* kind = std::ranges::find(kinds, name == "ne" ? "xy" : name, &Kind::ubc);
        if (kind == kinds.end()) {
            io::fail_at(path, 0, "there is no gradient " + io::excerpt(name));
        }
        all.push_back({kind, {}, {}});
    }
    const std::size_t numbers = survey.table.columns.size() - 3;
    if (survey.magnetic && !survey.magnetic->anomaly) {
        io::fail_at(path, 2,
                    "each row has a direction of its own, which cannot be inverted; give b_e, b_n "
                    "and b_u in a table");
    }
    if (numbers != all.size() && numbers != 2 * all.size()) {
        io::fail_at(
            path, survey.table.rows() > 0 ? survey.table.lines[0] : 0,
            fmt::format(
                "expected {} of data after the position, and perhaps as many errors, but found {}",
                counted(all.size(), "value"), numbers));
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        all[index].data = std::move(survey.table.columns[3 + index]);
        if (numbers > all.size()) {
            all[index].errors = std::move(survey.table.columns[3 + all.size() + index]);
        }
    }
    return all;
}

std::vector<Series> series_of(const io::Lines& lines, const std::vector<std::string>& wanted) {
    std::vector<io::Column> columns = station_columns();
    const auto read = [&](const Kind& kind, const std::vector<std::string>& names) {
        const io::Column column{names, io::Unit::any, unit_words};
        if (!io::has_column(lines, columns, column)) {
            return std::vector<double>{};
        }
        io::Table table =
            io::read_table(lines, std::array{columns[0], columns[1], columns[2], column}, true);
        check_unit(lines.path(), names[0], table.units[3], units.at(kind.family).symbol,
                   units.at(kind.family).words);
        return std::move(table.columns[3]);
    };
    std::vector<Series> all;
    for (const Kind& kind : kinds) {
        std::vector<std::string> names{std::string(kind.name)};
        if (!kind.alias.empty()) {
            names.emplace_back(kind.alias);
        }
        if (auto data = is_wanted(kind, wanted) ? read(kind, names) : std::vector<double>{};
            !data.empty()) {
            std::vector<std::string> of_errors;
            for (const std::string& prefix : {names.front(), names.back(), std::string()}) {
                for (const char* word : {"_error", "_uncertainty", "_sigma", "_std"}) {
                    of_errors.push_back(prefix + word);
                }
            }
            all.push_back({&kind, std::move(data), read(kind, of_errors)});
        }
    }
    return all;
}

gravity::Component component_of(const Kind& kind, const std::optional<gravity::Polar>& inducing,
                                const std::optional<gravity::Polar>& anomaly) {
    if (kind.family == Kind::magnetic) {
        if (!inducing) {
            throw InputError("give the Earth's field: --inducing NT,INCLINATION,DECLINATION");
        }
        const gravity::MagneticField field =
            gravity::parse_magnetic_fields({std::string(kind.name)}).front();
        return gravity::magnetic_component(
            gravity::direction_of(field, anomaly.value_or(*inducing)),
            gravity::induced_by(*inducing));
    }
    if (kind.name != "g_uv") {
        return gravity::component_of(gravity::parse_fields({std::string(kind.name)}).front());
    }
    gravity::Component half = gravity::component_of(Field::g_nn);
    std::ranges::transform(half, gravity::component_of(Field::g_ee), half.begin(),
                           [](double north, double east) { return (north - east) / 2; });
    return half;
}

void check_choice(const Path& path, const std::vector<Series>& all,
                  const std::vector<std::string>& wanted) {
    std::vector<std::string_view> names;
    std::ranges::transform(kinds, std::back_inserter(names), &Kind::name);
    for (const std::string& name : wanted) {
        if (std::ranges::none_of(
                all, [&](const Series& series) { return is_wanted(*series.kind, {name}); })) {
            io::fail_at(path, 0,
                        fmt::format("it has no data named {}; those that can be inverted are {}",
                                    io::excerpt(name), fmt::join(names, ", ")));
        }
    }
    if (all.empty()) {
        io::fail_at(
            path, 0,
            fmt::format("it has no data: name their column one of {}", fmt::join(names, ", ")));
    }
    if (all.size() > 6 || all.front().kind->family != all.back().kind->family) {
        io::fail_at(path, 0,
                    fmt::format("it has {} and {}, and perhaps more; choose g_z, up to six "
                                "gradients, or magnetic data with --fields",
                                all.front().kind->name, all.back().kind->name));
    }
}

} // namespace

Observations read_observations(const Path& path, const std::vector<std::string>& wanted,
                               std::optional<gravity::Polar> inducing,
                               std::vector<std::string>& warnings) {
    std::vector<std::string> names(wanted.size());
    std::ranges::transform(wanted, names.begin(),
                           [](const std::string& name) { return io::folded(name); });
    const io::Text text(path);
    const io::Lines lines(text);
    const bool ubc = io::is_ubc_observations(lines);
    io::UbcSurvey survey = ubc ? io::read_ubc_survey(lines, true)
                               : io::UbcSurvey{io::read_table(lines, station_columns())};
    std::vector<Series> all = ubc ? series_of(path, survey) : series_of(lines, names);
    std::erase_if(all, [&](const Series& series) { return !is_wanted(*series.kind, names); });
    check_choice(path, all, names);

    Observations result;
    result.magnetic = all.front().kind->family == Kind::magnetic;
    refuse_if(inducing && !result.magnetic, "--inducing applies to magnetic data alone");
    StationFile stations = stations_of(survey, path, warnings);
    inducing = inducing ? inducing : stations.inducing;
    if (inducing) {
        check_inducing(*inducing, warnings);
    }
    gravity::InverseProblem& problem = result.problem;
    problem.stations = std::move(stations.points);
    result.lines = std::move(survey.table.lines);
    for (const Series& series : all) {
        problem.components.push_back(component_of(*series.kind, inducing, stations.anomaly));
        result.columns.push_back(
            {std::string(series.kind->name), units.at(series.kind->family).symbol});
        refuse_marks(series.data, path, result.lines);
    }
    const bool with_errors =
        std::ranges::none_of(all, [](const Series& series) { return series.errors.empty(); });
    for (std::size_t row = 0; row < problem.stations.size(); ++row) {
        for (const Series& series : all) {
            problem.data.push_back(series.data[row]);
            if (with_errors) {
                problem.errors.push_back(series.errors[row]);
            }
        }
    }
    return result;
}

} // namespace telar::app
