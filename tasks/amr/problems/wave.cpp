#include <telar/codelets/amr/equations/wave.hpp>
#include <telar/tasks/amr/problems/common.hpp>

namespace telar::amr {

Model wave(int dimensions, double speed) {
    require_positive("speed", speed);
    return in_dimensions<Wave>(dimensions, speed);
}

Model sphere_wave(double speed, double floor) {
    require_positive("speed", speed);
    return model_of(SphereWave{speed, floor});
}

Problem ripple(int dimensions, int cells, double speed, const Bump& bump) {
    return {wave(dimensions, speed), unit_box(cells, Boundary::outflow),
            initial_bump(dimensions, bump)};
}

Problem sphere_ripple(int cells, double speed, const Bump& bump, double floor) {
    const auto [x, y, z] = bump.centre;
    const double length = std::hypot(x, y, z);
    require_positive("centre: its length", length);
    return {sphere_wave(speed, floor), unit_box(cells, Boundary::outflow),
            initial_bump(3, {{x / length, y / length, z / length}, bump.width})};
}

} // namespace telar::amr
