#include "../../apps/antenna/scan_file.hpp"
#include "../tasks/antenna/support.hpp"
#include "program.hpp"

#include <telar/geometry/angles.hpp>
#include <telar/io/mesh.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

using namespace telar;
using namespace telar::test;
using antenna::Phasor;

namespace {

/// A Huygens source off the origin, which looks along +z and is polarised along x.
const bench::Emitter source{metre_wave, {{{0.1, -0.05, 0}, {1, 0, 0}, {0, 1, 0}}}};

/// Rows of a spherical scan at 3 m, each after `prefix`.
std::string rows_of(const bench::Emitter& emitter, const std::string& prefix = "",
                    double sign = 1) {
    std::string text;
    for (int theta = 0; theta <= 180; theta += 15) {
        for (int phi = 0; phi <= 360; phi += 15) {
            const std::vector<Phasor> field =
                emitter.scan({antenna::spherical_pose(theta, phi, 3)}).readings[0];
            text += fmt::format("{}{},{},{},{},{},{}\n", prefix, theta, phi, field[0].real(),
                                sign * field[0].imag(), field[1].real(), sign * field[1].imag());
        }
    }
    return text;
}

const std::string heading = "# frequency_hz = 299792458\n# radius_m = 3\n";
const std::string columns = "theta_deg,phi_deg,Etheta_re,Etheta_im,Ephi_re,Ephi_im\n";
const std::string around = " --box -0.5,0.5,-0.5,0.5,-0.5,0.5 ";

struct Chamber : Workshop {
    Chamber() {
        write("scan.csv", heading + columns + rows_of(source));
        write("directions.csv", "phi_deg,theta_deg\n0,0\n45,30\n200,-100\n");
    }

    Outcome reconstruct(const std::string& arguments, const std::string& launcher = "") const {
        return telar("antenna reconstruct " + arguments, launcher);
    }

    std::vector<double> column(const char* file, const char* name) const {
        return io::read_table(*this / file, {{io::Column{{name}}}}).columns[0];
    }

    /// The far field of a file, against the source's.
    double error(const char* file, const app::ScanReading& reading = {}, double scale = 1) const {
        const antenna::Scan found = app::read_scans(*this / file, reading).scans.back();
        std::vector<Phasor> exact = source.read(found);
        std::ranges::for_each(exact, [&](Phasor& value) { value *= scale; });
        return distance(found.readings[0], exact);
    }
};

} // namespace

TEST_CASE("antenna reconstruct writes the far field, the fields, the currents and the figures") {
    const Chamber chamber;
    chamber.write("points.csv", "x_mm,y_mm,z_mm\n1000,2000,500\n0,0,0\n");
    const Outcome outcome =
        chamber.reconstruct("scan.csv" + around +
                            "--directions directions.csv -o far.csv --points points.csv --fields "
                            "near.csv --currents j.csv --report r.json");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    CHECK_HAS(outcome.output, "stopped by the rule: the residual was reached");
    CHECK_HAS(outcome.output, "exp(+jwt), assumed");
    CHECK_HAS(outcome.output, "1 point within two facets' sides");
    CHECK(chamber.read("far.csv").starts_with(
        "theta_deg,phi_deg,Ftheta_re,Ftheta_im,Fphi_re,Fphi_im,"));
    CHECK(chamber.column("far.csv", "theta_deg") == std::vector{0.0, 30.0, -100.0});
    CHECK(chamber.error("far.csv") < 2e-3);
    CHECK(chamber.column("far.csv", "cross_dbi")[1] < -50);
    CHECK(chamber.column("near.csv", "Ex_im")[0] ==
          doctest::Approx(source.electric({1, 2, 0.5})[0].imag()).epsilon(1e-3));
    CHECK(chamber.column("near.csv", "valid") == std::vector{1.0, 0.0});
    CHECK(chamber.column("j.csv", "My_re").size() == 150);
    const auto solve = chamber.json("r.json")["result"]["solves"][0];
    CHECK(solve["stopping_rule"] == "residual");
    CHECK(solve["directivity_dbi"].get<double>() == doctest::Approx(4.771).epsilon(1e-3));
    CHECK(solve["directivity_uncertain"] == false);

    // In a .cut file |F|² is the directivity; and such a file is a scan in its turn.
    REQUIRE(chamber.reconstruct("scan.csv --sphere 0.5 --step 10,15 -o far.cut").status == 0);
    CHECK(chamber.error("far.cut", {.frequencies = {metre_wave}}, std::sqrt(3)) < 2e-3);
    REQUIRE(chamber
                .reconstruct(
                    "far.cut --frequency 299792458 --cylinder 0.5,-0.5,0.5 --step 30 -o again.csv")
                .status == 0);
    CHECK(chamber.error("again.csv", {}, std::sqrt(3)) < 3e-3);
}

TEST_CASE("antenna reconstruct answers in the scan's time convention, on a mesh and on ranks") {
    const Chamber chamber;
    chamber.write("minus.csv",
                  "# time_convention = exp(-iwt)\n" + heading + columns + rows_of(source, "", -1));
    Mesh mesh = antenna::Surface::box(cube(1000), 1000).mesh;
    std::swap(mesh.triangles[3][0], mesh.triangles[3][1]);
    io::write_mesh(chamber / "box.obj", mesh);
    const Outcome outcome =
        chamber.reconstruct("minus.csv --mesh box.obj --mesh-scale 0.001 --directions "
                            "directions.csv -o far.csv --love --currents j.vtu",
                            mpirun(2));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    CHECK_HAS(outcome.output, "turned 1 face outwards");
    CHECK(chamber.error("far.csv", {.sign = app::TimeSign::minus}) < 2e-3);
    CHECK_HAS(chamber.read("j.vtu").substr(0, 2000), "Name=\"Mz_im\"");

    mesh.triangles.pop_back();
    io::write_mesh(chamber / "open.obj", mesh);
    const Outcome open = chamber.reconstruct("scan.csv --mesh open.obj --mesh-scale 0.001 --love");
    CHECK(open.status == 2);
    CHECK_HAS(open.output, "Love's currents need a closed surface");
}

TEST_CASE("antenna reconstruct takes a patch out of the pattern") {
    const Chamber chamber;
    bench::Emitter two = source;
    two.dipoles.push_back({{0, 2, 0}, {1, 0, 0}, {0, 1, 0}});
    std::string text = "# frequency_hz = 299792458\nx,y,z,Ex_re,Ex_im,Ey_re,Ey_im,Ez_re,Ez_im\n";
    for (const antenna::Pose& pose : spiral(5, 900)) {
        const auto [x, y, z] = two.electric(pose.position);
        text += fmt::format("{},{},{},{},{},{},{},{},{}\n", pose.position.x, pose.position.y,
                            pose.position.z, x.real(), x.imag(), y.real(), y.imag(), z.real(),
                            z.imag());
    }
    chamber.write("two.csv", text);
    chamber.write("ahead.csv", "theta,phi\n0,0\n20,0\n15,90\n");
    const std::string job =
        "two.csv --box -0.3,0.4,-0.5,2.5,-0.3,0.3 --directions ahead.csv -o far.csv --love ";
    REQUIRE(chamber.reconstruct(job).status == 0);
    CHECK(chamber.error("far.csv") > 0.9);
    REQUIRE(chamber.reconstruct(job + "--without -9,9,1,9,-9,9").status == 0);
    CHECK(chamber.error("far.csv") < 0.2);
    REQUIRE(
        chamber
            .reconstruct("scan.csv --directions ahead.csv -o far.csv --love --without 5,6,5,6,5,6" +
                         around)
            .status == 0);
    CHECK(chamber.error("far.csv") < 2e-3);
}

TEST_CASE("antenna reconstruct refuses, warns, or fails with its results marked") {
    const Chamber chamber;
    const Outcome inside = chamber.reconstruct("scan.csv --box -1,1,-1,1,-1,3.5");
    CHECK(inside.status == 2);
    CHECK_HAS(inside.output, "scan.csv:4: this sample lies on or inside");
    for (const char* bad :
         {"", "--box 1,0,0,1,0,1", "--box 0,1,0,1,0,1 --sphere 1", "--sphere 1 --method fast",
          "--sphere 1 --residual 2", "--sphere 1 -o far.txt", "--sphere 1 --cell 1e-5",
          "--sphere 1 --points directions.csv", "--sphere 1 --step 0"}) {
        CHECK_MESSAGE(chamber.reconstruct(std::string("scan.csv ") + bad).status == 2, bad);
    }
    const Outcome missed =
        chamber.reconstruct("scan.csv --box 1.5,1.9,0,0.4,0,0.4 --cell 0.4 --directions "
                            "directions.csv -o far.csv --report r.json");
    CHECK(missed.status == 3);
    CHECK_HAS(missed.output, "over a third of the wavelength");
    CHECK_HAS(missed.output, "the surface misses part of the antenna");
    CHECK(chamber.column("far.csv", "valid") == std::vector{0.0, 0.0, 0.0});
    CHECK(chamber.json("r.json")["result"]["solves"][0]["converged"] == false);
    const Outcome capped =
        chamber.reconstruct("scan.csv --sphere 2.2 --iterations 1 --components Etheta");
    CHECK(capped.status == 3);
    CHECK_HAS(capped.output, "the limit of iterations");
    CHECK_HAS(capped.output, "15° apart in θ");
    CHECK_HAS(capped.output, "cross-polar output is unconstrained");
    CHECK_HAS(chamber.reconstruct("scan.csv --dry-run" + around).output, "forecast:");
}

TEST_CASE("antenna image finds a scatterer once the empty scene is taken off") {
    const Chamber chamber;
    const Vector3 at{0.3, -0.15, 0};
    std::string scene = heading +
                        "# arrival_phi_deg = 0 120 240\n# incident_polarisation = z\nincidence," +
                        columns;
    std::string empty = scene;
    for (int wave = 0; wave < 3; ++wave) {
        const Vector3 arrival = vector(direction(90, 120 * wave));
        bench::Emitter emitter{metre_wave, {{5 * arrival, {0, 0, 10}}}};
        empty += rows_of(emitter, fmt::format("{},", wave));
        emitter.dipoles.push_back(
            {at, {0, 0, std::polar(1.0, 2 * std::numbers::pi * dot(arrival, at))}});
        scene += rows_of(emitter, fmt::format("{},", wave));
    }
    chamber.write("scene.csv", scene);
    chamber.write("empty.csv", empty);
    const std::string job = "antenna image scene.csv --box -1,1,-1,1,-1,1 ";
    const Outcome outcome = chamber.telar(job + "--empty empty.csv -o image.vti --report r.json");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    for (const char* kind : {"incoherent", "coherent"}) {
        CHECK(length(vector(chamber.json("r.json")["result"][kind]["peak_m"].get<Point>()) - at) <
              1e-9);
    }
    CHECK_HAS(chamber.read("image.vti").substr(0, 500),
              "WholeExtent=\"0 10 0 10 0 10\" Origin=\"-0.75 -0.75 -0.75\"");
    REQUIRE(chamber.telar(job + "--empty empty.csv --region -1,1,-1,1,0,0 -o image.csv").status ==
            0);
    CHECK(chamber.column("image.csv", "coherent_db")[4 * 11 + 7] == 0);
    const Outcome total = chamber.telar(job);
    CHECK(total.status == 3);
    CHECK_HAS(total.output, "see --empty");
    if (has_module("cairo")) {
        CHECK(chamber.telar(job + "--empty empty.csv --plot image.png").status == 0);
        CHECK(chamber.reconstruct("scan.csv --plot cuts.png --plot-currents currents.png" + around)
                  .status == 0);
        for (const char* name : {"image.png", "cuts.png", "currents.png"}) {
            CHECK(chamber.read(name).starts_with("\x89PNG"));
        }
    }
}
