#pragma once

#include <telar/tasks/amr/equation.hpp>
#include <telar/tasks/amr/problems.hpp>

namespace telar::amr {

template <template <int> class Eq, class... Parameters>
Model in_dimensions(int dimensions, const Parameters&... parameters) {
    switch (dimensions) {
    case 1:
        return model_of(Eq<1>{parameters...});
    case 2:
        return model_of(Eq<2>{parameters...});
    case 3:
        return model_of(Eq<3>{parameters...});
    default:
        throw InputError("dimensions is " + std::to_string(dimensions) + "; it is 1, 2 or 3");
    }
}

inline void require_positive(const std::string& name, double value) {
    if (!std::isfinite(value) || value <= 0) {
        throw InputError(name + " must be a number above 0");
    }
}

inline Initial initial_bump(int dimensions, const Bump& bump, double background = 0) {
    require_positive("width", bump.width);
    return [=](const Point& x, std::span<double> w) {
        double squared = 0;
        for (int axis = 0; axis < dimensions; ++axis) {
            squared += (x[axis] - bump.centre[axis]) * (x[axis] - bump.centre[axis]);
        }
        w[0] = background + std::exp(-squared / (bump.width * bump.width));
    };
}

} // namespace telar::amr
