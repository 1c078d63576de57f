#pragma once

#include "../common/places.hpp"
#include "units.hpp"

#include <telar/tasks/river/channel.hpp>

#include <map>

namespace telar::app {

/// A table of sections, with a row for each.
class River {
public:
    /// Reads how they are joined, and either their places or their numbers.
    River(const Path& path, bool placed);

    /// Of one that is not `placed`. A section with points in the survey takes those.
    void shape(const Path& survey, std::optional<double> manning);
    std::vector<std::string> names() const;

    std::vector<river::Section> sections;
    std::vector<std::string> reaches; ///< Of each section, as its row has it.
    std::vector<std::size_t> heads;
    std::size_t mouth = 0;
    Places places;

private:
    using Surveys = std::map<std::size_t, std::vector<river::SurveyPoint>>;

    void join(const std::vector<std::string>& joins);
    Surveys read_surveys(const Path& path) const;
    std::optional<std::size_t> find(std::string_view name) const;
    [[noreturn]] void fail(std::size_t row, const std::string& cause) const;

    Path path_;
    std::vector<std::size_t> lines_;
    std::map<std::string, std::size_t> rows_;
    /// By their first names, in SI. NaN where none is given.
    std::map<std::string, std::vector<double>> numbers_;
};

/// In SI, where no unit means that.
std::vector<double> in_si(const Sheaf& sheaf, std::size_t column, Measure measure);

} // namespace telar::app
