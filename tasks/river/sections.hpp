#pragma once

#include <telar/codelets/river/shape.hpp>

#include <vector>

namespace telar::river {

/// In metres. Above its last layer a section has upright walls, or goes on as a trapezoid does.
struct Shape {
    double bed = 0;
    double brim = HUGE_VAL; ///< The height of the lower end of a survey.
    std::vector<Layer> layers{};
};

/// `side` is the run of each bank for a metre of rise; at 0 it is a rectangle.
/// Throws InputError for a number out of range.
Shape trapezoid(double bed, double width, double side, double manning);

struct SurveyPoint {
    double offset, height;
    double manning; ///< Of the ground from here to the next point.
    bool bank = false;
};

/// From one side to the other. The conveyance is summed over parts, which end at banks and where
/// the roughness changes; and where a wide shelf would make a part carry less as the water rises.
Shape surveyed(std::span<const SurveyPoint> points);

} // namespace telar::river
