#include "conditions.hpp"

#include "columns.hpp"

#include <telar/geometry/vector.hpp>

#include <fmt/format.h>

#include <set>

namespace telar::app {
namespace {

using Covers = std::function<bool(std::size_t)>;

/// WHERE=WHAT, or WHAT alone.
std::pair<std::string, std::string> split_rule(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
        return {"", text};
    }
    return {text.substr(0, equals), text.substr(equals + 1)};
}

Covers face_range(const Mesh& mesh, const std::string& where, const std::string& name) {
    const std::string range = where.substr(where.find(':') + 1);
    const std::size_t dash = range.find('-');
    const auto first = io::parse_count(range.substr(0, dash));
    const auto last = dash == std::string::npos ? first : io::parse_count(range.substr(dash + 1));
    if (!first || !last || *last < *first) {
        io::fail_at(name, 0, "expected faces:N or faces:FIRST-LAST, counted from 0");
    }
    const std::size_t highest =
        mesh.faces.empty() ? mesh.triangles.size() - 1 : std::ranges::max(mesh.faces);
    if (*last > highest) {
        io::fail_at(name, 0, fmt::format("the mesh's faces are numbered from 0 to {}", highest));
    }
    return [&mesh, low = *first, high = *last](std::size_t triangle) {
        return low <= mesh.face(triangle) && mesh.face(triangle) <= high;
    };
}

Covers tagged(const Mesh& mesh, const std::string& where, const std::string& name) {
    std::set<std::int32_t> named;
    std::set<std::int32_t> numbered;
    std::vector<std::string> known;
    for (const std::int32_t tag : std::set(mesh.tags.begin(), mesh.tags.end())) {
        const auto found = mesh.tag_names.find(tag);
        const std::string number = std::to_string(tag);
        known.push_back(found == mesh.tag_names.end() ? number : number + " " + found->second);
        if (found != mesh.tag_names.end() && found->second == where) {
            named.insert(tag);
        } else if (number == where) {
            numbered.insert(tag);
        }
    }
    if (named.empty() && numbered.empty()) {
        io::fail_at(name, 0,
                    fmt::format("the mesh has no tag {}; {}", io::excerpt(where),
                                known.empty() ? "it has none, so use faces:FIRST-LAST"
                                              : fmt::format("it has {}", fmt::join(known, ", "))));
    }
    return [&mesh, tags = named.empty() ? numbered : named](std::size_t triangle) {
        return tags.contains(mesh.tags[triangle]);
    };
}

void read_admittances(const Path& path, std::span<const double> frequencies, Rule& rule) {
    io::Table table = read_rows(path, {{{"frequency", "f", "freq"}, io::Unit::hertz},
                                       {{"admittance_re", "y_re", "re", "real"}},
                                       {{"admittance_im", "y_im", "im", "imag", "imaginary"}}});
    const std::vector<double>& at = table.columns[0];
    for (std::size_t row = 1; row < table.rows(); ++row) {
        if (at[row] <= at[row - 1]) {
            io::fail_at(path, table.lines[row], "the frequencies must ascend");
        }
    }
    for (const double frequency : frequencies) {
        if (frequency < at.front() || frequency > at.back()) {
            io::fail_at(path, 0,
                        fmt::format("the table runs from {} to {} Hz, and has no value at {} Hz",
                                    at.front(), at.back(), frequency));
        }
    }
    rule.real = {at, table.columns[1]};
    rule.imaginary = {at, table.columns[2]};
}

Rule read_rule(Rule::Kind kind, const std::string& name, const std::string& what,
               std::span<const double> frequencies, TimeSign sign) {
    Rule rule{kind, name, {}, {}};
    if (const auto value = parse_phasor(what)) {
        rule.real = {{0}, {value->real()}};
        rule.imaginary = {{0}, {value->imag()}};
    } else if (kind == Rule::admittance && std::filesystem::exists(what)) {
        read_admittances(what, frequencies, rule);
    } else {
        io::fail_at(name, 0,
                    fmt::format("{} is not a number such as 2 or 0.5+0.3j{}", io::excerpt(what),
                                kind == Rule::admittance ? ", nor a file" : ""));
    }
    for (double& part : rule.imaginary.values) {
        part = converted({0, part}, sign).imag();
    }
    return rule;
}

} // namespace

std::size_t Conditions::add(Rule rule, const Covers& covers) {
    chosen_.resize(mesh_->triangles.size(), {none, none, none});
    std::size_t covered = 0;
    for (std::size_t triangle = 0; triangle < chosen_.size(); ++triangle) {
        if (!covers(triangle)) {
            continue;
        }
        ++covered;
        Chosen& chosen = chosen_[triangle];
        chosen[rule.kind] = static_cast<std::int32_t>(rules_.size());
        if (chosen[Rule::pressure] != none) {
            chosen[Rule::admittance] = chosen[Rule::velocity] = none;
        }
    }
    rules_.push_back(std::move(rule));
    return covered;
}

std::vector<acoustics::Condition> Conditions::at(double frequency) const {
    std::vector<Phasor> values(rules_.size());
    std::ranges::transform(rules_, values.begin(),
                           [&](const Rule& rule) { return rule.at(frequency); });
    std::vector<acoustics::Condition> conditions(chosen_.size());
    std::ranges::transform(chosen_, conditions.begin(), [&](const Chosen& chosen) {
        const auto [admittance, velocity, pressure] = chosen;
        return acoustics::Condition{
            admittance == none ? 0 : values[admittance], velocity == none ? 0 : values[velocity],
            pressure == none ? std::nullopt : std::optional(values[pressure])};
    });
    return conditions;
}

bool Conditions::radiates() const {
    return std::ranges::any_of(rules_, [](const Rule& rule) {
        return rule.kind != Rule::admittance && rule.at(0) != 0.0;
    });
}

std::vector<Conditions::Share> Conditions::shares() const {
    if (rules_.empty()) {
        return {};
    }
    std::vector<Share> shares(rules_.size() + 1, {"rigid"});
    for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
        shares[rule].name = rules_[rule].name;
    }
    for (std::size_t triangle = 0; triangle < chosen_.size(); ++triangle) {
        const auto [a, b, c] = mesh_->corners(triangle);
        const double area = length(cross(vector(b) - vector(a), vector(c) - vector(a))) / 2;
        if (chosen_[triangle] == Chosen{none, none, none}) {
            shares.back().area += area;
        }
        for (const std::int32_t rule : chosen_[triangle]) {
            if (rule != none) {
                shares[rule].area += area;
            }
        }
    }
    return shares;
}

std::vector<std::string> Conditions::warnings(std::span<const double> frequencies) const {
    const std::vector<Share> areas = shares();
    std::vector<std::string> warnings;
    for (std::size_t index = 0; index < rules_.size(); ++index) {
        const Rule& rule = rules_[index];
        const auto active = std::ranges::find_if(
            frequencies, [&](double frequency) { return rule.real(frequency) < 0; });
        if (areas[index].area == 0) {
            warnings.push_back(rule.name + " holds nowhere, as other conditions replace it");
        } else if (rule.kind == Rule::admittance && active != frequencies.end()) {
            warnings.push_back(fmt::format("{} is active at {:g} Hz: with a negative real part "
                                           "the surface gives energy to the fluid",
                                           rule.name, *active));
        }
    }
    return warnings;
}

void Conditions::pack(io::Packer& packer) const {
    packer(chosen_);
    for (const Rule& rule : rules_) {
        packer(rule.real.at, rule.real.values, rule.imaginary.at, rule.imaginary.values);
    }
}

std::vector<Option> ConditionOptions::options() {
    return {
        {"--admittance", &admittances, "[WHERE=]Y|FILE",
         "ρc/Z, as 0.5+0.3j or as a table of frequency, admittance_re and admittance_im. WHERE is "
         "a tag's name or number, or faces:FIRST-LAST (default: everywhere)"},
        {"--velocity", &velocities, "[WHERE=]V", "The outward velocity in m/s"},
        {"--pressure", &pressures, "[WHERE=]P", "The pressure in Pa; 0 is a soft surface"},
    };
}

std::vector<Path> ConditionOptions::tables() const {
    std::vector<Path> paths;
    for (const std::string& text : admittances) {
        if (const std::string what = split_rule(text).second; !parse_phasor(what)) {
            paths.emplace_back(what);
        }
    }
    return paths;
}

Conditions ConditionOptions::read(const Mesh& mesh, std::span<const double> frequencies,
                                  TimeSign sign) const {
    Conditions conditions(mesh);
    for (const auto& [kind, option, texts] :
         {std::tuple(Rule::admittance, "--admittance ", &admittances),
          std::tuple(Rule::velocity, "--velocity ", &velocities),
          std::tuple(Rule::pressure, "--pressure ", &pressures)}) {
        for (const std::string& text : *texts) {
            const std::string name = option + text;
            const auto [where, what] = split_rule(text);
            Covers covers = [](std::size_t) { return true; };
            if (what != text) {
                covers = (where.starts_with("faces:") ? face_range : tagged)(mesh, where, name);
            }
            if (conditions.add(read_rule(kind, name, what, frequencies, sign), covers) == 0) {
                io::fail_at(name, 0, "the repair of the mesh dropped all of these faces");
            }
        }
    }
    return conditions;
}

} // namespace telar::app
