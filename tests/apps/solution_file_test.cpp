#include "../../apps/acoustics/solution_file.hpp"
#include "acoustics.hpp"
#include "solution_samples.hpp"

namespace telar::test {
namespace {

const std::string job = "solve sphere:3 --save s.sol --report report.json" + unit_speed;

std::vector<bool> reused(const Studio& studio) {
    const auto steps = studio.json("report.json")["result"]["frequencies"];
    std::vector<bool> flags;
    for (const auto& step : steps) {
        flags.push_back(step["reused"]);
    }
    return flags;
}

TEST_CASE("a rerun solves only the frequencies that its file lacks, on any rank count") {
    for (const std::string& launcher : {std::string(), mpirun(2)}) {
        const Studio studio;
        const std::string sweep = job + " --plane-wave 0,0 --receivers ring:x,3,4 --frequency ";
        studio.acoustics(sweep + "1,2 -o first.csv", 0, launcher);
        const std::string before = studio.read("s.sol");
        studio.acoustics(sweep + "1:2:0.5 -o second.csv", 0, launcher);
        CHECK(reused(studio) == std::vector{true, false, true});
        CHECK(studio.read("s.sol").substr(32).starts_with(before.substr(32)));
        const Phasors second = studio.phasors("second.csv", "ps");
        CHECK(error_of(studio.phasors("first.csv", "ps"),
                       [&](auto row) { return second[row < 4 ? row : row + 4]; }) < 1e-5);
    }
}

TEST_CASE("a stored step serves a looser tolerance, but not a tighter one") {
    const Studio studio;
    const std::string same = job + " --plane-wave 0,0 --frequency 1 --tolerance ";
    studio.acoustics(same + "1e-3");
    studio.acoustics(same + "1e-5");
    CHECK(reused(studio) == std::vector{false});
    studio.acoustics(same + "1e-4");
    CHECK(reused(studio) == std::vector{true});
}

TEST_CASE("another problem neither uses nor changes a solution file") {
    const Studio studio;
    const std::string same = job + " --frequency 1 --plane-wave 0,0 ";
    studio.acoustics(same);
    const std::string stored = studio.read("s.sol");
    for (const char* change : {"--scale 1.01", "--plane-wave 1,0", "--density 1.3",
                               "--admittance faces:5=0.1", "--coupling 0.5"}) {
        CHECK_HAS(studio.acoustics(same + change, 2), "was left as it is");
    }
    CHECK(studio.read("s.sol") == stored);

    studio.write("s.sol", stored.substr(0, stored.size() - 1));
    CHECK_HAS(studio.acoustics(same, 2), "cut short");
    std::string damaged = stored;
    damaged[stored.size() - 100] ^= 1;
    studio.write("s.sol", damaged);
    CHECK_HAS(studio.acoustics("field s.sol --surface out.csv", 2), "damaged");
}

TEST_CASE("acoustics field gives what solve gave, for a chosen frequency and configuration") {
    const Studio studio;
    studio.write("waves.csv", "theta,phi\n0,0\n90,45\n");
    const std::string ring = " --tolerance 1e-6 --receivers ring:z,2,5,0,0,1";
    studio.acoustics(job + " --frequency 1,2 --plane-waves waves.csv --admittance 0.2 -o all.csv" +
                     ring);
    CHECK(studio.header("all.csv").starts_with("frequency,configuration,x,"));
    const Phasors all = studio.phasors("all.csv", "p");
    studio.acoustics("field s.sol --frequency 2 --configuration 2 -o one.csv" + ring);
    CHECK(studio.header("one.csv").starts_with("x,"));
    CHECK(error_of(studio.phasors("one.csv", "p"), [&](auto row) { return all[15 + row]; }) < 1e-5);
    CHECK_HAS(studio.acoustics("field s.sol --frequency 3" + ring, 2), "the nearest is at 2 Hz");
    CHECK_HAS(studio.acoustics("field s.sol --configuration 3" + ring, 2), "no configuration");
}

TEST_CASE("a solution file of version 1 opens, and its sweep resumes") {
    const Studio studio;
    const auto path = studio.write("s.sol", from_hex(solution_version_1));
    const app::SolutionFile file(path, app::SolutionFile::Access::read);
    const Mesh mesh = file.mesh();
    CHECK(mesh.vertices.back() == Point{0, 0, 1});
    CHECK(mesh.triangles.back() == Triangle{1, 2, 3});
    CHECK(mesh.tag_names.at(mesh.tags.back()) == "lid");
    REQUIRE(file.entries().size() == 1);
    const app::Step step =
        app::unpack_step(file.read(file.entries().at(20)), file.preface(), 4, path);
    CHECK(step.converged());
    CHECK(step.result.choices.at("method") == "dense");
    const acoustics::Solution& solution = step.result.solution;
    CHECK(solution.fluid.speed == 343);
    CHECK(solution.incidents[0].point_sources[0].amplitude == Complex(0, 2));
    CHECK(solution.incidents[0].plane_waves[0].direction == Point{1, 0, 0});
    CHECK(solution.pressure[0][0] == Complex(1.0309007167816162, -0.08577102422714233));
    CHECK(solution.gradient[0][3] == Complex(0.04727995642536849, 0.18045169129377658));

    studio.write("t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                          "g base\nf 1 3 2\nf 1 2 4\nf 1 4 3\ng lid\nf 2 3 4\n");
    studio.acoustics("solve t.obj --frequency 20,30 --point-source 3,0,0,2j --plane-wave 90,0 "
                     "--admittance lid=0.5 --save s.sol --report report.json");
    CHECK(reused(studio) == std::vector{true, false});
}

} // namespace
} // namespace telar::test
