#pragma once

#include "values.hpp"

#include <telar/geometry/locate.hpp>
#include <telar/tasks/acoustics/field.hpp>

namespace telar::app {

/// A Locator that is built only if a point comes near the body. The mesh must outlive it.
class LazyLocator {
public:
    explicit LazyLocator(const Mesh& mesh);
    Location operator()(const Point& point);

private:
    const Mesh* mesh_;
    Box near_;
    std::optional<Locator> locator_;
};

/// Throws InputError for a point source in the body or on it.
void check_sources(LazyLocator& locate, std::span<const acoustics::Incident> incidents);

/// The field at receivers. What has no value is NaN: everything inside the body, the total
/// pressure at a source, and the gradient at a source or on the surface.
struct Readings {
    std::vector<std::vector<Phasor>> total, scattered;        ///< By configuration and receiver.
    std::vector<std::vector<std::array<Phasor, 3>>> gradient; ///< Of the total, if asked for.
    double error = 0;
    tuning::Settings choices;
};

/// Receivers, wherever they lie.
class Probe {
public:
    Probe() = default;
    Probe(LazyLocator& locate, std::vector<Point> points);

    const std::vector<Point>& points() const { return points_; }
    const Location& location(std::size_t receiver) const { return locations_[receiver]; }

    struct Flagged {
        std::vector<std::size_t> inside, on_surface, at_source;

        /// `missing` is what is written where there is no value.
        std::vector<std::string> warnings(const std::vector<Point>& points,
                                          const char* missing) const;
    };
    Flagged flagged(std::span<const acoustics::Incident> incidents) const;

    acoustics::Forecast forecast(const acoustics::Surface& surface, double frequency,
                                 const acoustics::Fluid& fluid, std::size_t configurations,
                                 const acoustics::FieldOptions& options) const;

    Readings read(Runtime& runtime, const acoustics::Surface& surface,
                  const acoustics::Solution& solution,
                  const acoustics::FieldOptions& options) const;

private:
    std::vector<Point> points_, in_fluid_;
    std::vector<Location> locations_;
};

} // namespace telar::app
