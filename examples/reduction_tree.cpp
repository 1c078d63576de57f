// An irregular tree of two levels, like the upward pass of a multipole method. Leaves of very
// different sizes add their moments into their groups in any order; the groups merge in a fixed
// one. Usage: reduction_tree [LEAVES [LARGEST_LEAF]]
#include <telar/runtime/reduce.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

using namespace telar;

namespace {

/// The leaf's points are the whole numbers from `first` on.
struct Populate {
    static constexpr auto name = "populate";
    static double cost(Out<double> x, double) { return double(x.size()); }
    TELAR_PORTABLE static void run(Team team, Out<double> x, double first) {
        team.for_each(x.size(), [&](std::size_t i) { x[i] = first + double(i); });
    }
};

/// Σx and Σ1/(x(x + 1)), both of which have closed forms.
struct Moments {
    static constexpr auto name = "moments";
    static double cost(Out<double>, In<double> x) { return 12.0 * double(x.size()); }
    TELAR_PORTABLE static void run(Team team, Out<double> moments, In<double> x) {
        team.sum(x.size(), moments[0], [&](std::size_t i) { return x[i]; });
        team.sum(x.size(), moments[1], [&](std::size_t i) { return 1 / (x[i] * (x[i] + 1)); });
    }
};

struct Collect {
    static constexpr auto name = "collect";
    static double cost(Sum<double>, In<double>) { return 2; }
    TELAR_PORTABLE static void run(Team team, Sum<double> group, In<double> leaf) {
        team.for_each(leaf.size(), [&](std::size_t i) { group[i] += leaf[i]; });
    }
};

} // namespace

int main(int count, char** arguments) try {
    const int leaves = count > 1 ? std::stoi(arguments[1]) : 2000;
    const double largest = count > 2 ? std::stod(arguments[2]) : 1e6;
    Runtime runtime;
    std::mt19937 random(7); // the same tree on every rank
    const auto start = std::chrono::steady_clock::now();

    std::vector<Tile<double>> groups;
    double points = 0;
    for (int leaf = 0; leaf < leaves; ++leaf) {
        if (groups.empty() || random() % 16 == 0) {
            groups.emplace_back(runtime, 2, 1, int(groups.size()) % runtime.ranks());
            runtime.submit<Zero>(groups.back());
        }
        const auto size = std::size_t(std::pow(largest, double(random() % 1000) / 999));
        const Tile<double> x(runtime, size, 1, leaf % runtime.ranks());
        const Tile<double> moments(runtime, 2, 1, x.owner());
        runtime.submit<Populate>(x, points + 1);
        // Before new leaves, so that few are in memory at once.
        runtime.submit<Moments>({.priority = 1}, moments, x);
        runtime.submit<Collect>({.priority = 1}, groups.back(), moments);
        points += double(size);
    }
    const Tile<double> root = reduce(runtime, groups);
    const auto moments = root.read();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

    const double error = std::abs(moments[0] / (points * (points + 1) / 2) - 1) +
                         std::abs(moments[1] / (points / (points + 1)) - 1);
    if (runtime.rank() == 0) {
        std::printf("%.3g points in %d leaves and %zu groups, %.3f s, error %.1e\n", points, leaves,
                    groups.size(), seconds.count(), error);
    }
    return error < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
