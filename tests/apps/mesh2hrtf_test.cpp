#include "acoustics.hpp"

#include <fmt/format.h>

#include <map>
#include <sstream>

namespace telar::test {
namespace {

namespace fs = std::filesystem;

constexpr int cells = 8; ///< Along an edge of the cube.
constexpr int quads = 6 * cells * cells;
constexpr double speed = 2 * std::numbers::pi * 50; ///< Makes ka = 1 at 50 Hz.
constexpr std::array<Vector3, 3> grid{{{3, 0, 0}, {0, -3, 0}, {0, 0, 3}}};

/// A cube of quadrilaterals blown up to the unit sphere, with numbers that skip, and a grid of
/// three nodes.
struct Project : Studio {
    Project() {
        std::map<std::array<int, 3>, std::size_t> numbers;
        std::string nodes;
        std::string elements;
        for (int quad = 0; quad < quads; ++quad) {
            const int side = quad / (cells * cells);
            elements += std::to_string(10 + 2 * quad);
            for (const auto& [u, v] : {std::pair(0, 0), {1, 0}, {1, 1}, {0, 1}}) {
                const int sign = side < 3 ? 1 : -1;
                std::array<int, 3> at{};
                at[side % 3] = sign * cells / 2;
                at[(side + 1) % 3] = sign * (quad % cells + u - cells / 2);
                at[(side + 2) % 3] = quad / cells % cells + v - cells / 2;
                if (numbers.emplace(at, 5 + 3 * numbers.size()).second) {
                    const double size = std::hypot(at[0], at[1], at[2]);
                    nodes += fmt::format("{} {} {} {}\n", numbers[at], at[0] / size, at[1] / size,
                                         at[2] / size);
                }
                elements += fmt::format(" {}", numbers[at]);
            }
            elements += " 0 0 0\n";
        }
        write("Nodes.txt", fmt::format("{}\n{}", numbers.size(), nodes));
        write("Elements.txt", fmt::format("{}\n{}", quads, elements));
        write("GridNodes.txt", "3\n9000 3 0 0\n9001 0 -3 0\n9002 0 0 3\n");
        write("GridElements.txt", "1\n9000 9000 9001 9002 2 0 1\n");
    }

    /// Two steps, at 50 and 100 Hz. `counts` is of plane waves and point sources.
    void source(int number, const char* counts, const char* rest, int factor = 1) const {
        fs::create_directories(*this / folder(number));
        write(
            folder(number) + "NC.inp",
            fmt::format("## A comment\nMesh2HRTF 1.0.0\nA ball\n0 0 0 0 7 0\n"
                        "1 2 0.000001 0.00e+00 1 0 0\n0 2\n0 0 0\n0.000002 0.01e+04 0\n"
                        "2 {} {} 0 0 2 1 4 0\n{} 0 0.0e+00 0 0 0\n0 0 0 0\n{} 1.2e+00 {} 0.0 e+00\n"
                        "NODES\n../../Nodes.txt\n../../GridNodes.txt\n"
                        "ELEMENTS\n../../Elements.txt\n../../GridElements.txt\n"
                        "BOUNDARY\n{}\nPOST PROCESS\nEND\n",
                        quads + 1, quads + 5, counts, speed, factor, rest));
    }

    static std::string folder(int source) { return fmt::format("NumCalc/source_{}/", source); }

    /// The phasors of an output file, row after row, in the convention e^{+jωt}.
    Phasors output(int source, const std::string& name, double sign = -1) const {
        std::istringstream file(read(folder(source) + "be.out/" + name));
        Phasors values;
        std::string line;
        for (int number = 1; std::getline(file, line); ++number) {
            std::istringstream row(line);
            double real = 0;
            double imaginary = 0;
            for (row >> real; number > 3 && row >> real >> imaginary;) {
                values.emplace_back(real, sign * imaginary);
            }
        }
        return values;
    }

    int skipped(const std::string& arguments, const std::string& launcher = "") const {
        acoustics("solve --report report.json " + arguments, 0, launcher);
        return json("report.json")["result"]["skipped_steps"];
    }
};

constexpr const char* pulsating = "ELEM 0 TO 9999 VELO 0.1 -1 0.0 -1\nRETU";

TEST_CASE("a Mesh2HRTF project gets NumCalc's files, in NumCalc's conventions") {
    const Project project;
    project.source(1, "0 0", pulsating);
    project.source(2, "1 0",
                   "ELEM 0 TO 9999 ADMI 2.0 1 1.0 2\nRETU\nPLANE WAVES\n0 0 0 5 0.0 -1 -0.1 1\n"
                   "CURVES\n2 2\n1 2\n0 0 0\n200 0.5 0\n2 1\n10 -0.3 0");
    project.source(10, "1 0", "ELEM 0 TO 9999 IMPE 1 -1 1 -1\nRETU\nPLANE WAVES\n0 1 0 0 1 -1 0 -1",
                   -1);
    project.acoustics("solve .");

    const double impedance = 1.2 * speed;
    CHECK(project.read(Project::folder(1) + "be.out/be.1/vBoundary")
              .starts_with("Mesh2HRTF 1.0.0\n    2\n    0   384\n   10  1.000000E-01 "));
    CHECK(project.read(Project::folder(1) + "be.out/be.2/pEvalGrid")
              .starts_with("Mesh2HRTF 1.0.0\n    1\n    1     3\n 9000 "));
    CHECK(project.output(1, "be.1/pBoundary").size() == quads);
    CHECK(error_of(project.output(1, "be.1/pBoundary"),
                   [&](auto) { return 0.1 * pulsating_sphere(1, impedance, 1); }) < 0.04);
    const Complex pressure = 0.1 * pulsating_sphere(2, impedance, 3);
    CHECK(error_of(project.output(1, "be.2/pEvalGrid"), [&](auto) { return pressure; }) < 0.04);
    CHECK(error_of(project.output(1, "be.2/vEvalGrid"), [&](auto at) {
              return pressure / impedance * Complex(1, -1.0 / 6) * point(grid[at / 3])[at % 3] /
                     3.0;
          }) < 0.04);

    const auto total = [](Complex admittance, Vector3 along, Vector3 at) {
        return sphere_series(2, admittance, along, at) + std::polar(1.0, -2 * dot(along, at));
    };
    CHECK(error_of(project.output(2, "be.2/pEvalGrid"), [&](auto node) {
              return Complex(0, 0.025) * total({0.5, 0.3}, {0, 0, 1}, grid[node]);
          }) < 0.015);
    CHECK(error_of(project.output(10, "be.2/pEvalGrid", 1),
                   [&](auto node) { return total({0.5, -0.5}, {1, 0, 0}, grid[node]); }) < 0.015);
    CHECK_HAS(project.read(Project::folder(2) + "NC2-2.out"), "Step 2, Frequency = 100 Hz");
}

TEST_CASE("a Mesh2HRTF step is solved again only if its output is partial, stale or unconverged") {
    const Project project;
    const std::string folder = Project::folder(1);
    project.source(1, "0 0", pulsating);
    project.acoustics("solve . --iterations 1 --tolerance 1e-5", 3);
    CHECK_HAS(project.read(folder + "NC1-1.out"), "Maximum number of iterations is reached!");
    CHECK(project.skipped(folder) == 0);
    CHECK(project.skipped(folder + "NC.inp") == 2);

    const std::string name = folder + "be.out/be.2/pEvalGrid";
    const std::string whole = project.read(name);
    project.write(name, whole.substr(0, whole.size() - 3));
    CHECK(project.skipped(".", mpirun(2)) == 1);
    CHECK(project.read(name).size() == whole.size());

    CHECK(project.skipped(". --residual 1e-4 --dry-run") == 0);
    project.source(1, "0 0", "ELEM 0 TO 9999 VELO 0.2 -1 0.0 -1\nRETU");
    CHECK(project.skipped(". --dry-run") == 0);
    // Output without a log of Telar's is NumCalc's.
    fs::remove(project / (folder + "NC1-1.out"));
    CHECK(project.skipped(". --dry-run") == 1);
}

TEST_CASE("what a Mesh2HRTF project asks for and Telar lacks is refused by name") {
    const Project project;
    project.source(1, "0 0", pulsating);
    const std::string name = Project::folder(1) + "NC.inp";
    const std::string good = project.read(name);
    for (const auto& [from, to, cause] : std::vector<std::array<const char*, 3>>{
             {" 0 0 2 1 4", " 0 1 2 1 4", "NC.inp:9: symmetry planes"},
             {"0 0 0 0.0e+00", "0 0 1 0.0e+00", "interior problems"},
             {"VELO", "TRAD", "transfer admittance"},
             {"0.1 -1 0.0 -1", "0.1 1 0.0 2", "curves on VELO"},
             {"VELO 0.1 -1 0.0 -1", "ADMI 0.1 1 0.0 2", "no curve 1"},
             {"0 TO 9999", "0 TO 9", "no element in this range"},
             {"GridNodes", "Absent", "no file"},
             {"../../GridElements.txt\n", "", "its files hold 384"},
             {"END\n", "", "ends before END"},
         }) {
        project.write(name, std::string(good).replace(good.find(from), std::strlen(from), to));
        CHECK_HAS(project.acoustics("solve .", 2), cause);
    }
    CHECK_HAS(project.acoustics("solve . --frequency 5", 2), "does not apply");
    CHECK_HAS(project.acoustics("solve empty", 2, "mkdir empty && "), "no Mesh2HRTF project");
}

} // namespace
} // namespace telar::test
