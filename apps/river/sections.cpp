#include "sections.hpp"

#include "../common/job.hpp"

#include <fmt/core.h>

namespace telar::app {
namespace {

constexpr std::size_t section_limit = 10'000;

const std::vector<std::string> section_names{"section", "name", "id"};
const std::vector<std::string> manning_names{"manning", "n", "mannings n", "manning n",
                                             "roughness"};

std::string key_of(std::string_view name) {
    return io::folded(name, " _'");
}

} // namespace

std::vector<double> in_si(const Sheaf& sheaf, std::size_t column, Measure measure) {
    const double unit = require_unit(sheaf.table.units[column], measure,
                                     sheaf.text.path.string() + ": " + sheaf.name(column));
    std::vector<double> values = sheaf.table.columns[column];
    std::ranges::for_each(values, [&](double& value) { value *= unit; });
    return values;
}

River::River(const Path& path, bool placed) : path_(path) {
    Sheaf sheaf(path);
    sheaf.unit_words = unit_words();
    sheaf.add({"distance", "chainage", "station", "river station"});
    std::array<std::vector<std::string>, 3> texts;
    for (std::size_t at = 0; const auto& names : {section_names, {"reach", "river"}, {"joins"}}) {
        if (std::vector<std::string>& own = texts[at++]; sheaf.has(names)) {
            sheaf.add(names, [&own](std::string_view text) { own.emplace_back(text); });
        }
    }
    struct Number {
        std::vector<std::string> names;
        std::optional<Measure> measure;
        std::size_t column = 0;
    };
    std::array<Number, 5> numbers{
        {{{"bed", "bed level", "bed elevation", "invert", "elevation", "z"}, Measure::length},
         {{"width", "bottom width", "bed width"}, Measure::length},
         {{"side_slope", "side"}, {}},
         {manning_names, {}},
         {{"storage_area", "storage"}, Measure::area}}};
    for (Number& number : numbers) {
        number.column = !placed && sheaf.has(number.names) ? sheaf.add(number.names) : 0;
    }
    if (placed) {
        sheaf.add_places({});
    }
    sheaf.read();
    lines_ = sheaf.table.lines;
    refuse_if(lines_.size() < 2 || lines_.size() > section_limit,
              fmt::format("{}: a river has from 2 to {} sections", path.string(), section_limit));
    sheaf.require(0, [](double distance) { return std::abs(distance) < 1e9; }, "is too far");
    numbers_["distance"] = in_si(sheaf, 0, Measure::length);
    for (const auto& [names, measure, column] : numbers) {
        numbers_[names[0]] =
            column == 0 ? std::vector<double>(lines_.size(), NAN) : sheaf.table.columns[column];
        if (column > 0 && measure) {
            numbers_[names[0]] = in_si(sheaf, column, *measure);
        }
    }
    places = placed ? sheaf.take_places() : Places();
    std::ranges::for_each(texts, [&](auto& own) { own.resize(lines_.size()); });
    for (const std::string& name : texts[0]) {
        const std::size_t row = sections.size();
        sections.push_back({name.empty() ? std::to_string(row + 1) : name, {}});
        if (!rows_.try_emplace(key_of(sections[row].name), row).second) {
            fail(row, "an earlier section has this name");
        }
    }
    reaches = std::move(texts[1]);
    join(texts[2]);
}

void River::join(const std::vector<std::string>& joins) {
    const std::vector<double>& distances = numbers_["distance"];
    struct Reach {
        std::size_t first, last;
        std::optional<std::size_t> joins{};
    };
    std::map<std::string, Reach> all;
    std::string name;
    for (std::size_t row = 0; row < sections.size(); ++row) {
        name = reaches[row].empty() ? name : key_of(reaches[row]);
        Reach& reach = all.try_emplace(name, Reach{row, row}).first->second;
        const double length = distances[row] - distances[reach.last];
        if (length * (distances[reach.last] - distances[reach.first]) < 0) {
            fail(row, "the distances turn back; list each reach from upstream down");
        }
        if (row != reach.first) {
            sections[reach.last].below = row;
            sections[reach.last].length = std::abs(length);
        }
        reach.last = row;
        reach.joins = joins[row].empty() ? reach.joins : find(joins[row]);
        if (!joins[row].empty() && !reach.joins) {
            fail(row, "there is no section " + io::excerpt(joins[row]) + " to join");
        }
    }
    std::size_t mouths = 0;
    for (const auto& [key, reach] : all) {
        sections[reach.last].below = reach.joins;
        mouth = reach.joins ? mouth : reach.last;
        mouths += reach.joins ? 0 : 1;
    }
    refuse_if(
        mouths != 1,
        path_.string() +
            ": each reach but one must name, in a column `joins`, the section that it ends at");
    std::vector<bool> fed(sections.size());
    for (const river::Section& section : sections) {
        fed[section.below.value_or(mouth)] = true;
    }
    for (std::size_t row = 0; row < sections.size(); ++row) {
        heads.insert(heads.end(), fed[row] ? 0 : 1, row);
    }
}

River::Surveys River::read_surveys(const Path& path) const {
    Sheaf sheaf(path);
    sheaf.unit_words = unit_words();
    std::vector<std::string> owners;
    sheaf.add(section_names, [&](std::string_view name) {
        owners.emplace_back(name.empty() && !owners.empty() ? std::string(owners.back())
                                                            : std::string(name));
    });
    sheaf.add({"offset", "station", "distance"});
    sheaf.add({"elevation", "height", "level", "z"});
    const std::size_t manning = sheaf.has(manning_names) ? sheaf.add(manning_names) : 0;
    std::vector<bool> banks;
    if (sheaf.has({"bank"})) {
        sheaf.add({"bank"}, [&](std::string_view text) {
            banks.push_back(!text.empty() && !io::is_among(text, " 0 00 no n false na "));
        });
    }
    sheaf.read();
    banks.resize(owners.size());
    const std::vector<double> offsets = in_si(sheaf, 1, Measure::length);
    const std::vector<double> heights = in_si(sheaf, 2, Measure::length);
    Surveys surveys;
    for (std::size_t row = 0; row < owners.size(); ++row) {
        const auto section = find(owners[row]);
        if (!section) {
            io::fail_at(path, sheaf.table.lines[row],
                        "the river has no section " + io::excerpt(owners[row]));
        }
        surveys[*section].push_back({offsets[row], heights[row],
                                     manning > 0 ? sheaf.table.columns[manning][row] : NAN,
                                     banks[row]});
    }
    return surveys;
}

void River::shape(const Path& survey, std::optional<double> manning) {
    Surveys surveys = survey.empty() ? Surveys() : read_surveys(survey);
    for (std::size_t row = 0; row < sections.size(); ++row) {
        const auto given = [&](const char* name, double otherwise) {
            return std::isnan(numbers_[name][row]) ? otherwise : numbers_[name][row];
        };
        double roughness = given("manning", manning.value_or(NAN));
        std::vector<river::SurveyPoint>& points = surveys[row];
        for (river::SurveyPoint& point : points) {
            roughness = point.manning = std::isnan(point.manning) ? roughness : point.manning;
        }
        try {
            sections[row].shape = points.empty()
                                      ? river::trapezoid(given("bed", NAN), given("width", NAN),
                                                         given("side_slope", 0), roughness)
                                      : river::surveyed(points);
        } catch (const InputError& error) {
            fail(row, "section " + io::excerpt(sections[row].name) + ": " + error.what());
        }
        sections[row].storage = given("storage_area", 0);
    }
    const auto lower = [&](const river::Section& section) {
        return section.shape.bed < sections[mouth].shape.bed;
    };
    if (std::ranges::count_if(sections, lower) + 1 == std::ssize(sections)) {
        fail(mouth, "the mouth has the highest bed; list each reach from upstream down");
    }
}

std::vector<std::string> River::names() const {
    std::vector<std::string> all(sections.size());
    std::ranges::transform(sections, all.begin(), &river::Section::name);
    return all;
}

std::optional<std::size_t> River::find(std::string_view name) const {
    const auto found = rows_.find(key_of(name));
    return found == rows_.end() ? std::nullopt : std::optional(found->second);
}

void River::fail(std::size_t row, const std::string& cause) const {
    io::fail_at(path_, lines_[row], cause);
}

} // namespace telar::app
