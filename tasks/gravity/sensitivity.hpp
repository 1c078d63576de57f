#pragma once

#include <telar/geometry/box.hpp>
#include <telar/runtime/runtime.hpp>
#include <telar/tasks/gravity/fields.hpp>

#include <span>

namespace telar::gravity {

/// The matrix from the densities of cells to data, without the matrix: far cells act through the
/// tree, and only the entries of near ones are stored. The two products are each other's transposes
/// to rounding. On a cell's face the tensor is the mean of the two sides. All calls are collective.
class Sensitivity {
public:
    /// There are up to six components: all of g_z, or all of the tensor. The tolerance, from 1e-6
    /// to 0.01, is about the error of a product over its peak; no sample checks it.
    Sensitivity(Runtime& runtime, std::span<const Box> cells, std::span<const Point> stations,
                std::span<const Component> components, double tolerance);
    ~Sensitivity();

    /// The data have a row for each station, and a column for each component.
    void multiply(std::span<const double> model, std::span<double> data) const;
    void transposed(std::span<const double> data, std::span<double> model) const;

private:
    struct State;
    std::unique_ptr<const State> state_;
};

} // namespace telar::gravity
