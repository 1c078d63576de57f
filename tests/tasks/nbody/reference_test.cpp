#include "support.hpp"

namespace telar::test {
namespace {

using Path = std::filesystem::path;

Errors errors_against(const Path& reference, const Forces& result) {
    const auto exact = read_columns(reference, {"index", "ax", "ay", "az", "phi"});
    Errors errors;
    for (std::size_t row = 0; row < exact[0].size(); ++row) {
        errors.add(result, static_cast<std::size_t>(exact[0][row]),
                   {exact[1][row], exact[2][row], exact[3][row], exact[4][row]});
    }
    return errors;
}

std::map<double, std::vector<Point>> positions_by_time(const Path& reference) {
    const auto table = read_columns(reference, {"t", "x", "y", "z"});
    std::map<double, std::vector<Point>> positions;
    for (std::size_t row = 0; row < table[0].size(); ++row) {
        positions[table[0][row]].push_back({table[1][row], table[2][row], table[3][row]});
    }
    return positions;
}

TEST_CASE("the forces in three snapshots match their references") {
    const auto data = reference_data("nbody");
    if (!data) {
        return;
    }
    Runtime runtime;
    for (const auto& [file, name, softening] : {std::tuple{"nbabel_1k.txt", "nbabel_1k", 0.0},
                                                {"gassphere_littleendian.gadget", "gassphere", 0.0},
                                                {"bonsai_model3.tipsy", "bonsai_model3", 0.05}}) {
        INFO(std::string(name));
        Bodies bodies = io::read_bodies(*data / file).bodies;
        const Path reference = *data / (std::string(name) + ".forces.csv");
        const auto errors = [&](std::optional<double> tolerance, const tuning::Settings& knobs) {
            return errors_against(reference,
                                  forces(runtime, bodies, {{1, softening}, tolerance, knobs}));
        };
        CHECK(errors({}, {}).worst() < 1e-12);
        CHECK(errors({}, direct("mixed")).p99() < 5e-6);
        for (const double tolerance : {3e-2, 1e-3, 1e-6}) {
            CHECK(errors(tolerance, {{"method", "fmm"}}).p99() <= tolerance);
        }
        std::ranges::for_each(bodies.positions, [](Point& at) { at[0] += 1000; });
        CHECK(errors({}, direct("mixed")).p99() < 5e-6);
    }
}

TEST_CASE("Hermite's first jerks match their reference") {
    const auto data = reference_data("nbody");
    if (!data) {
        return;
    }
    Runtime runtime;
    const Bodies bodies = io::read_bodies(*data / "nbabel_1k.txt").bodies;
    const std::vector<double> tracks =
        Simulation(runtime, bodies, {.integrator = "hermite4"}).state().tracks;
    const auto exact = read_columns(*data / "nbabel_1k.forces.csv", {"jx", "jy", "jz"});
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        const double* jerk = &tracks.at(18 * body + 12);
        const Point reference{exact[0][body], exact[1][body], exact[2][body]};
        REQUIRE(gap({jerk[0], jerk[1], jerk[2]}, reference) < 1e-12 * gap(reference, {}));
    }
}

TEST_CASE("radau15 follows the figure of eight, the Pythagorean problem and the solar system") {
    const auto data = reference_data("nbody");
    if (!data) {
        return;
    }
    Runtime runtime;
    // It returns the energies at the start and at the end.
    const auto follow = [&](const char* input, const char* reference,
                            const std::function<double(double)>& tolerance) {
        const Bodies start = io::read_bodies(*data / input).bodies;
        Simulation simulation(runtime, start);
        Bodies now;
        for (const auto& line : positions_by_time(*data / reference)) {
            INFO(std::string(input), " at ", line.first);
            now = simulation.at(line.first);
            CHECK(widest_gap(now.positions, line.second) < tolerance(line.first));
        }
        return std::array{summary_of(runtime, start).energy(), summary_of(runtime, now).energy()};
    };
    CHECK(std::abs(follow("figure8.csv", "figure8.ias15.csv", [](double) { return 1e-10; })[1] +
                   1.287141991766) < 1e-12);
    const auto chaotic = [](double time) {
        return std::map<double, double>{{10, 1e-9}, {30, 1e-6}, {70, 0.1}}
            .lower_bound(time)
            ->second;
    };
    CHECK(std::abs(follow("pythagorean.csv", "pythagorean.taylor.csv", chaotic)[1] + 769.0 / 60) <
          1e-9);
    const auto [first, last] =
        follow("solar_system.csv", "solar_system.ias15.csv", [](double) { return 1e-8; });
    CHECK(std::abs(last / first - 1) < 1e-14);
}

TEST_CASE("NBabel's clusters evolve as their references do") {
    const auto data = reference_data("nbody");
    if (!data) {
        return;
    }
    Runtime runtime;
    const Bodies thousand = io::read_bodies(*data / "nbabel_1k.txt").bodies;
    const Bodies leapt = Simulation(runtime, thousand, {{}, "dkd", 1e-3}).at(0.1);
    CHECK(widest_gap(leapt.positions, io::read_points(*data / "nbabel_1k.dkd100.csv")) < 1e-11);
    const Summary start = summary_of(runtime, thousand);
    CHECK(std::abs(start.energy() + 0.25) < 1e-12);
    CHECK(std::abs(std::abs(summary_of(runtime, leapt).energy_error(start)) - 2.546e-7) < 1e-10);

    const Bodies small = io::read_bodies(*data / "nbabel_128.txt").bodies;
    Simulation hermite(runtime, small, {{}, "hermite4", 0.125, 0.02});
    const Bodies end = hermite.at(1);
    CHECK(widest_gap(end.positions, positions_by_time(*data / "nbabel_128.ias15.csv").at(1)) <
          2e-5);
    CHECK(std::abs(summary_of(runtime, end).energy_error(summary_of(runtime, small))) < 1e-6);
    CHECK(std::abs(hermite.progress().steps - 103) < 10);
}

} // namespace
} // namespace telar::test
