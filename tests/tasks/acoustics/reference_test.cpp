// Real meshes, against other solvers and against identities that need none.

#include "support.hpp"

#include <telar/geometry/repair.hpp>
#include <telar/io/mesh.hpp>
#include <telar/io/table.hpp>

#include <fstream>
#include <sstream>

using namespace telar;
using namespace telar::test;

namespace {

Surface read_surface(const std::filesystem::path& path, double scale) {
    Mesh mesh = io::read_mesh(path);
    for (Point& vertex : mesh.vertices) {
        vertex = point(scale * vector(vertex));
    }
    close_surface(mesh);
    return Surface(mesh);
}

struct Reference {
    std::vector<Point> points;
    Values values;

    Reference(const std::filesystem::path& path, const std::string& name) {
        const std::vector<io::Column> wanted{
            {{"x"}}, {{"y"}}, {{"z"}}, {{name + "_re"}}, {{name + "_im"}}};
        const auto columns = io::read_table(path, wanted).columns;
        for (std::size_t row = 0; row < columns[0].size(); ++row) {
            points.push_back({columns[0][row], columns[1][row], columns[2][row]});
            values.emplace_back(columns[3][row], columns[4][row]);
        }
    }

    /// The file has every eighth triangle.
    double surface_error(const Values& pressure) const {
        return relative_error(pressure, [&](std::size_t index) { return values.at(index / 8); }, 8);
    }
};

/// k ∮|F + e^{jk x̂·s}/4π|² = k/4π − Im p_s(s) for a rigid body: the gap, over the scattered power.
double energy_gap(Runtime& runtime, const Surface& surface, const Solution& solution) {
    const Point source = solution.incidents[0].point_sources[0].position;
    const double k = solution.fluid.wavenumber(solution.frequency);
    std::vector<Point> directions(1500); // a Fibonacci spiral
    for (double index = 0; Point & direction : directions) {
        const double z = 1 - (2 * index + 1) / 1500;
        const Phasor across = std::polar(std::sqrt(1 - z * z), index++ * pi * (3 - std::sqrt(5)));
        direction = {across.real(), across.imag(), z};
    }
    double scattered = 0;
    double total = 0;
    const Values pattern = far_field(runtime, surface, solution, directions)[0];
    for (std::size_t index = 0; index < directions.size(); ++index) {
        const Phasor direct =
            std::polar(1 / (4 * pi), k * dot(vector(directions[index]), vector(source)));
        scattered += k * 4 * pi / 1500 * std::norm(pattern[index]);
        total += k * 4 * pi / 1500 * std::norm(pattern[index] + direct);
    }
    const Phasor back = field(runtime, surface, solution, {&source, 1}).scattered[0][0];
    return std::abs(total - (k / (4 * pi) - back.imag())) / scattered;
}

/// The error in the field of a source inside the body, whose normal velocity is prescribed.
double interior_error(Runtime& runtime, const Surface& surface, double frequency,
                      const Point& source, const std::vector<Point>& receivers) {
    const Incident inside{.point_sources = {{source}}};
    const Solution solution =
        solve(runtime, surface, radiating_like(surface.mesh(), inside, frequency)).solution;
    return relative_error(
        field(runtime, surface, solution, receivers).scattered[0], [&](std::size_t index) {
            return inside.pressure(solution.fluid.wavenumber(frequency), receivers[index]);
        });
}

} // namespace

TEST_CASE("the series agrees with the table of exact values") {
    const auto data = reference_data("acoustics");
    if (!data) {
        return;
    }
    const std::map<std::string, std::optional<Phasor>> admittances{
        {"rigid", 0.0}, {"soft", std::nullopt}, {"admittance", Phasor(0.5, 0.3)}};
    std::ifstream file(*data / "sphere_series.csv");
    std::string line;
    std::getline(file, line);
    int rows = 0;
    for (; std::getline(file, line); ++rows) {
        std::ranges::replace(line, ',', ' ');
        std::string condition;
        std::string source;
        std::array<double, 5> numbers{};
        auto& [wavenumber, radius, degrees, re, im] = numbers;
        std::istringstream(line) >> condition >> source >> wavenumber >> radius >> degrees >> re >>
            im;
        const SphereSeries series(wavenumber, admittances.at(condition),
                                  source == "point" ? std::optional(2.0) : std::nullopt);
        const Phasor at = std::polar(radius, degrees * pi / 180);
        INFO(line);
        REQUIRE(std::abs(series.scattered({at.imag(), 0, at.real()}) - Phasor(re, im)) < 1e-8);
    }
    CHECK(rows > 1000);
}

TEST_CASE("the head at 4 kHz agrees with two solvers, keeps its energy and is reciprocal") {
    const auto data = reference_data("acoustics");
    if (!data) {
        return;
    }
    Runtime runtime;
    const Surface head = read_surface(*data / "head.ply", 0.001);
    const Point source{0.1, 0.5, 0.2};
    const Point other{-0.3, -0.1, 0};
    const SolveResult result = solve(
        runtime, head, {4000, {}, {{.point_sources = {{source}}}, {.point_sources = {{other}}}}});
    const std::vector<Point> ring = Reference(*data / "head_field.csv", "ps").points;
    const Values scattered = field(runtime, head, result.solution, ring).scattered[0];
    CHECK(Reference(*data / "head_surface.csv", "p").surface_error(result.solution.pressure[0]) <
          0.005);
    CHECK(Reference(*data / "head_surface.csv", "numcalc_p")
              .surface_error(result.solution.pressure[0]) < 0.005);
    CHECK(distance(scattered, Reference(*data / "head_field.csv", "ps").values) < 0.005);
    CHECK(distance(scattered, Reference(*data / "head_field.csv", "numcalc_ps").values) < 0.005);
    CHECK(energy_gap(runtime, head, result.solution) < 0.006);
    const auto swapped = field(runtime, head, result.solution, {{other, source}}).scattered;
    CHECK(distance({swapped[0][0]}, {swapped[1][1]}) < 0.01);
    CHECK(interior_error(runtime, head, 4000, {0.005, 0, 0.01}, ring) < 1.1 * 0.008);
}

TEST_CASE("the Cessna at 100 Hz converges, agrees with the dense solution and keeps its energy") {
    const auto data = reference_data("acoustics");
    if (!data) {
        return;
    }
    Runtime runtime;
    const Surface cessna = read_surface(*data / "cessna.msh", 0.3048);
    const SolveResult result =
        solve(runtime, cessna, {100, {}, {{.point_sources = {{{2.5, 2.5, 2.2}}}}}});
    const Reference ring(*data / "cessna_field.csv", "ps");
    CHECK(result.iterations() <= 50);
    CHECK(distance(field(runtime, cessna, result.solution, ring.points).scattered[0], ring.values) <
          0.03);
    CHECK(Reference(*data / "cessna_surface.csv", "p").surface_error(result.solution.pressure[0]) <
          0.03);
    CHECK(energy_gap(runtime, cessna, result.solution) < 0.006);
    CHECK(interior_error(runtime, cessna, 100, {2.6, 0, 0.3}, ring.points) < 1.1 * 0.013);
}
