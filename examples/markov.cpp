// The chances of a machine being up, degraded or down after a day, from its rates of change.

#include <telar/tasks/matrix/arrays.hpp>

#include <cstdio>

int main() {
    const std::vector<double> rates{-0.02, 0.015, 0.005, // an hour, from each state to each
                                    0.1,   -0.15, 0.05,  //
                                    0.5,   0,     -0.5};
    telar::Runtime runtime;
    const telar::matrix::Values day =
        telar::matrix::apply(runtime, {rates, 3}, {telar::matrix::Function::exp}, 24);
    if (runtime.rank() == 0) {
        std::printf("up %.4f, degraded %.4f, down %.4f\n", day.numbers[0], day.numbers[1],
                    day.numbers[2]);
    }
}
