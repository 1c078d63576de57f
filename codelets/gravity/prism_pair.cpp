#include <telar/codelets/gravity/faces.hpp>
#include <telar/codelets/gravity/multipole.hpp>
#include <telar/codelets/gravity/prism_pair.hpp>

namespace telar::gravity {

Forms::Forms(double tolerance) : tolerance(tolerance) {
    for (int degree = 0; double& distance2 : reach) {
        distance2 = multipole::reach(degree++, tolerance);
    }
}

Forms::Cost Forms::cost(FieldSet fields, const Prism& prism, const Point& station) const {
    double distance2 = 0;
    double half_diagonal2 = 0;
    for (int axis = 0; axis < 3; ++axis) {
        distance2 += std::pow(station[axis] - prism.box.centre(axis), 2);
        half_diagonal2 += std::pow(prism.box.side(axis) / 2, 2);
    }
    for (int degree = 0; degree <= multipole::top_degree(fields); ++degree) {
        if (distance2 > reach[degree] * half_diagonal2) {
            return {multipole::flops(fields, degree), true};
        }
    }
    return {faces::flops(fields), false};
}

} // namespace telar::gravity
