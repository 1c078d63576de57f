#pragma once

#include <telar/io/picture.hpp>
#include <telar/tasks/nbody/summary.hpp>

namespace telar::app {

/// The summaries of a run so far, and the trails of a few bodies.
class Logbook {
public:
    /// So few bodies leave trails.
    static constexpr std::size_t few = 20;

    explicit Logbook(std::vector<nbody::Summary> lines = {}) : lines_(std::move(lines)) {}

    void add(const nbody::Summary& line, const Bodies& bodies);

    const std::vector<nbody::Summary>& lines() const { return lines_; }
    double energy_error() const { return lines_.back().energy_error(lines_.front()); }

    void write(const std::filesystem::path& csv) const;
    void draw(const std::filesystem::path& png, const std::string& title,
              const Bodies& bodies) const;

private:
    std::vector<nbody::Summary> lines_;
    std::vector<io::Curve> trails_;
};

} // namespace telar::app
