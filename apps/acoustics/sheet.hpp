#pragma once

#include "values.hpp"

#include <filesystem>
#include <functional>

namespace telar::app {

/// One configuration at one frequency.
struct Case {
    double frequency = 0;
    std::uint64_t configuration = 0;
    bool converged = true;
};

/// Which of the two tell a run's cases apart.
struct Varied {
    bool frequency = false;
    bool configuration = false;

    /// The file of one case: "level.png" becomes "level_250Hz_3.png".
    std::filesystem::path name(const std::filesystem::path& path, const Case& which) const;
};

/// A CSV table that has the same rows for each case.
class Sheet {
public:
    using Value = std::function<double(std::size_t row, std::size_t column)>;

    void add(const Case& which, Value value) { blocks_.emplace_back(which, std::move(value)); }

    /// What varies comes before `columns`. If a case did not converge, `converged` comes after
    /// them. An empty path is standard output.
    void write(const std::filesystem::path& path, Varied varied,
               const std::vector<std::string>& columns, std::size_t rows) const;

private:
    std::vector<std::pair<Case, Value>> blocks_;
};

} // namespace telar::app
