// Conjugate gradients for −∇²u = f on the unit square, with a five-point stencil on tiles of rows.
// The scalars stay in tiles, and the host reads the residual a few iterations late, so the graph
// never drains. Usage: conjugate_gradients [POINTS_A_SIDE [TILES]]
#include <telar/runtime/reduce.hpp>
#include <telar/runtime/tiled.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <deque>

using namespace telar;

namespace {

using Scalar = Tile<double>;

/// The quotient of two dots; both vanish once the solution is exact.
TELAR_PORTABLE double ratio(In<double> top, In<double> bottom) {
    return bottom[0] == 0 ? 0 : top[0] / bottom[0];
}

/// p = r + (rr/old_rr)·p. Its first and last rows are all that the neighbours need.
struct Turn {
    static constexpr auto name = "turn";
    static double cost(InOut<double> p, auto...) { return 2.0 * double(p.size()); }
    TELAR_PORTABLE static void run(Team team, InOut<double> p, Out<double> rims, In<double> r,
                                   In<double> rr, In<double> old_rr) {
        const double beta = ratio(rr, old_rr);
        const std::size_t last_row = p.size() - p.columns;
        team.for_each(p.size(), [&](std::size_t i) {
            p[i] = r[i] + beta * p[i];
            if (i < p.columns) {
                rims(0, i) = p[i];
            }
            if (i >= last_row) {
                rims(1, i - last_row) = p[i];
            }
        });
    }
};

/// q = A·p, and this tile's part of p·q. Each row ends in a zero, the boundary of both its sides.
struct Stencil {
    static constexpr auto name = "stencil";
    static double cost(Out<double> q, auto...) { return 7.0 * double(q.size()); }
    TELAR_PORTABLE static void run(Team team, Out<double> q, Out<double> pq, In<double> p,
                                   In<double> below, In<double> above) {
        const std::size_t width = p.columns;
        const std::size_t last_row = p.size() - width;
        team.sum(p.size(), pq[0], [&](std::size_t i) {
            if (unsigned(i + 1) % unsigned(width) == 0) {
                return q[i] = 0;
            }
            const double south = i < width ? below(1, i) : p[i - width];
            const double north = i >= last_row ? above(0, i - last_row) : p[i + width];
            q[i] = 4 * p[i] - south - north - p[i + 1] - (i > 0 ? p[i - 1] : 0);
            return p[i] * q[i];
        });
    }
};

/// u += α·p and r −= α·q with α = rr/pq, and this tile's part of the new r·r.
struct Step {
    static constexpr auto name = "step";
    static double cost(InOut<double> u, auto...) { return 6.0 * double(u.size()); }
    TELAR_PORTABLE static void run(Team team, InOut<double> u, InOut<double> r, Out<double> new_rr,
                                   In<double> p, In<double> q, In<double> rr, In<double> pq) {
        const double alpha = ratio(rr, pq);
        team.sum(u.size(), new_rr[0], [&](std::size_t i) {
            u[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            return r[i] * r[i];
        });
    }
};

/// Solves A·u = r, from u = 0, and returns the number of iterations.
int solve(Runtime& runtime, const Tiled<double>& u, const Tiled<double>& r) {
    constexpr std::size_t lag = 4;
    const Tiled<double> p(runtime, u.rows(), u.tile_rows(), u.columns());
    const Tiled<double> q(runtime, u.rows(), u.tile_rows(), u.columns());
    const Tiled<double> rims(runtime, 2 * u.tiles(), 2, u.columns());
    const Tile<double> boundary(runtime, 2, u.columns());
    const Scalar zero(runtime, 1);
    runtime.submit<Zero>(boundary);
    runtime.submit<Zero>(zero);
    for (std::size_t t = 0; t < u.tiles(); ++t) {
        for (const auto& tile : {u[t], p[t], q[t]}) {
            runtime.submit<Zero>(tile);
        }
    }
    // Calls `part(t, dot)` for every tile, and adds up what they write to `dot`.
    const auto sum = [&](auto part) {
        std::vector<Scalar> dots;
        for (std::size_t t = 0; t < u.tiles(); ++t) {
            part(t, dots.emplace_back(runtime, 1, 1, u[t].owner()));
        }
        return reduce(runtime, dots, {.priority = 1});
    };
    const auto step = [&](const Scalar& rr, const Scalar& pq) {
        return sum([&](std::size_t t, const Scalar& dot) {
            runtime.submit<Step>(u[t], r[t], dot, p[t], q[t], rr, pq);
        });
    };

    std::deque<Scalar> rr{zero, step(zero, zero)};
    const double goal = 1e-20 * rr.back().read()[0];
    for (int iteration = 1;; ++iteration) {
        for (std::size_t t = 0; t < u.tiles(); ++t) {
            runtime.submit<Turn>(p[t], rims[t], r[t], rr.back(), rr[rr.size() - 2]);
        }
        const Scalar pq = sum([&](std::size_t t, const Scalar& dot) {
            runtime.submit<Stencil>(q[t], dot, p[t], t > 0 ? rims[t - 1] : boundary,
                                    t + 1 < u.tiles() ? rims[t + 1] : boundary);
        });
        rr.push_back(step(rr.back(), pq));
        if (rr.size() > lag + 1) {
            rr.pop_front();
            if (rr.front().read()[0] <= goal || std::size_t(iteration) > 10 * u.rows()) {
                return iteration;
            }
        }
    }
}

} // namespace

int main(int count, char** arguments) try {
    const std::size_t n = count > 1 ? std::stoul(arguments[1]) : 256;
    Runtime runtime;
    // A tile for each GPU, or else for each core.
    const int workers = runtime.ranks() * (runtime.gpus() > 0 ? runtime.gpus() : runtime.cpus());
    const std::size_t tiles = count > 2 ? std::stoul(arguments[2])
                                        : std::stoul(runtime.gather(std::to_string(workers))[0]);
    const Tiled<double> u(runtime, n, divide_up(n, tiles), n + 1);
    const Tiled<double> r(runtime, n, divide_up(n, tiles), n + 1);

    // The stencil is exact for u = x(1 − x)·y(1 − y).
    const double h = 1 / double(n + 1);
    const auto bump = [&](std::size_t k) { return double(k + 1) * double(n - k) * h * h; };
    r.generate([&](std::size_t i) {
        return i % (n + 1) == n ? 0 : 2 * h * h * (bump(i % (n + 1)) + bump(i / (n + 1)));
    });
    const auto start = std::chrono::steady_clock::now();
    const int iterations = solve(runtime, u, r);
    runtime.wait();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

    double error = 0;
    for (std::size_t i = 0; const double value : u.gather()) {
        error += std::abs(value - bump(i % (n + 1)) * bump(i / (n + 1))) * h * h;
        ++i;
    }
    if (runtime.rank() == 0) {
        // The three codelets read and write 11 numbers for each point.
        std::printf("%d iterations, %.3f s, %.1f GB/s, mean error %.1e\n", iterations,
                    seconds.count(), 88e-9 * double(n * n) * iterations / seconds.count(), error);
    }
    return error < 1e-10 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
