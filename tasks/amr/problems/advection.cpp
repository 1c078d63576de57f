#include <telar/codelets/amr/equations/advection.hpp>
#include <telar/tasks/amr/problems/common.hpp>

namespace telar::amr {

Domain unit_box(int cells, Boundary boundary) {
    Domain domain{.cells = {cells, cells, cells}};
    domain.boundaries.fill({boundary, boundary});
    return domain;
}

Model advection(int dimensions, const Point& velocity) {
    return in_dimensions<Advection>(dimensions, velocity);
}

Problem pulse(int dimensions, int cells, const Point& velocity, const Bump& bump) {
    return {advection(dimensions, velocity), unit_box(cells, Boundary::periodic),
            initial_bump(dimensions, bump)};
}

Problem swirl(int cells, bool points) {
    return {points ? model_of(PointSwirl{}) : model_of(Swirl{}),
            unit_box(cells, Boundary::periodic), initial_bump(2, {{0.5, 0.75, 0}, 0.1}, 1)};
}

} // namespace telar::amr
