#include "acoustics.hpp"

namespace telar::test {
namespace {

const std::string sphere = "solve sphere:6" + unit_speed;
const std::string small = "solve sphere:3" + unit_speed;

TEST_CASE("acoustics solve gives the sphere's series, on any rank count") {
    const Studio studio;
    const Vector3 along{0, std::sqrt(0.75), 0.5};
    for (const std::string& launcher : {std::string(), mpirun(2)}) {
        const std::string said = studio.acoustics(
            sphere + " --frequency 2 --plane-wave 60,90 --receivers sphere:3,20 -o out.csv "
                     "--surface surface.csv --report report.json",
            0, launcher);
        CHECK_HAS(said, "iterations, residual");
        CHECK_HAS(said, "sampled error of the product");
        CHECK(said.find("residual") == said.rfind("residual"));
        CHECK(studio.header("out.csv") == "x,y,z,p_re,p_im,ps_re,ps_im,spl_db");
        const auto at = studio.points("out.csv");
        const Phasors total = studio.phasors("out.csv", "p");
        const Phasors scattered = studio.phasors("out.csv", "ps");
        CHECK(error_of(scattered, [&](auto row) { return sphere_series(2, 0, along, at[row]); }) <
              0.03);
        CHECK(error_of(total, [&](auto row) {
                  return scattered[row] + std::polar(1.0, -2 * dot(along, at[row]));
              }) < 1e-12);
        CHECK(studio.column("out.csv", "spl_db")[0] ==
              doctest::Approx(90.9691 + 20 * std::log10(std::abs(total[0]))));

        const auto centroids = studio.points("surface.csv");
        CHECK(studio.column("surface.csv", "face").back() == 719);
        CHECK(error_of(studio.phasors("surface.csv", "p"), [&](auto row) {
                  const Vector3 unit = (1 / length(centroids[row])) * centroids[row];
                  return sphere_series(2, 0, along, unit) + std::polar(1.0, -2 * dot(along, unit));
              }) < 0.03);
        const auto report = studio.json("report.json");
        CHECK(report["error_estimate"] <= 1e-3);
        CHECK(report["choices"].contains("method"));
        CHECK(report["result"]["frequencies"][0]["residuals"][0].back() <= 1e-3);
    }
}

TEST_CASE("acoustics solve gives the reference field of a head in millimetres") {
    const auto data = reference_data("acoustics");
    if (!data) {
        return;
    }
    const Studio studio;
    const std::string reference = *data / "head_field.csv";
    studio.acoustics("solve " + (*data / "head.ply").string() +
                     " --scale 0.001 --frequency 4000 --point-source 0.1,0.5,0.2 -o out.csv "
                     "--receivers " +
                     reference);
    const Phasors exact = studio.phasors(reference, "ps");
    CHECK(error_of(studio.phasors("out.csv", "ps"), [&](auto row) { return exact[row]; }) < 0.005);
}

TEST_CASE("the far field is the series far away, and a soft small sphere has its own radius") {
    const Studio studio;
    studio.write("directions.csv", "phi (deg),theta (deg)\n0,0\n30,90\n0,180\n");
    studio.acoustics(sphere + " --frequency 2 --plane-wave 0,0 --far-field far.csv "
                              "--directions directions.csv");
    CHECK(studio.header("far.csv") == "theta_deg,phi_deg,F_re,F_im,ts_db");
    const std::array<Vector3, 3> far{{{0, 0, 2000}, {2000, 0, 0}, {0, 0, -2000}}};
    CHECK(error_of(studio.phasors("far.csv", "F"), [&](auto row) {
              return sphere_series(2, 0, {0, 0, 1}, far[row]) * std::polar(2000.0, 4000.0);
          }) < 0.04);
    studio.acoustics(sphere + " --scale 0.1 --frequency 0.5 --plane-wave 0,0,5j --pressure 0 "
                              "--far-field far.csv --directions grid:90");
    const std::vector<double> strengths = studio.column("far.csv", "ts_db");
    CHECK(strengths.size() == 12);
    CHECK(std::abs(strengths.back() - 20 * std::log10(0.1)) < 0.5);
}

TEST_CASE("an admittance from a table, in either time convention, gives the series") {
    const Studio studio;
    for (const double sign : {1, -1}) {
        studio.write("y.csv", "frequency (Hz),admittance_re,admittance_im\n1,0,0\n3,1," +
                                  std::to_string(0.6 * sign) + "\n");
        studio.acoustics(
            sphere + " --frequency 2 --admittance y.csv --receivers ring:y,3,8 -o o.csv" +
            (sign > 0 ? " --plane-wave 0,0,2j" : " --plane-wave 0,0,-2i --time-sign minus"));
        const auto at = studio.points("o.csv");
        CHECK(error_of(studio.phasors("o.csv", "ps"), [&](auto row) {
                  const Complex exact =
                      Complex(0, 2) * sphere_series(2, {0.5, 0.3}, {0, 0, 1}, at[row]);
                  return Complex(exact.real(), sign * exact.imag());
              }) < 0.04);
    }
}

TEST_CASE("a pulsating sphere radiates as it should, over a sweep that is refined first") {
    const Studio studio;
    studio.acoustics("solve sphere:1 --speed 1500 --density 1000 --frequency 200:400:200 "
                     "--edges-per-wavelength 20 --velocity 1 --receivers plane:z,0,2,2,0,0,1,1 "
                     "-o out.csv --surface surface.pvd");
    CHECK(studio.header("out.csv").starts_with("frequency,x,"));
    const std::vector<double> hertz = studio.column("out.csv", "frequency");
    CHECK(hertz == std::vector<double>{200, 400});
    CHECK(error_of(studio.phasors("out.csv", "p"), [&](auto row) {
              return pulsating_sphere(2 * std::numbers::pi * hertz[row] / 1500, 1.5e6, 2);
          }) < 0.04);
    CHECK_HAS(studio.read("surface.pvd"), "surface_400Hz.vtu");
    CHECK_HAS(studio.read("surface_200Hz.vtu"), "spl_db");
}

TEST_CASE("sources of one configuration add, and configurations stay apart") {
    const Studio studio;
    studio.write("sources.csv", "configuration,x,y,z,amplitude_re,amplitude_im\n"
                                "7,0,0,2,1,0\n9,0,0,2,0,2\n8,-3,0,0,1,0\n9,-3,0,0,-1,0\n");
    const std::string job =
        small + " --frequency 1 --tolerance 1e-6 --receivers ring:z,4,1 -o o.csv";
    studio.acoustics(job + " --point-sources sources.csv");
    CHECK(studio.header("o.csv").starts_with("configuration,x,"));
    CHECK(studio.column("o.csv", "configuration") == std::vector<double>{7, 8, 9});
    const Phasors p = studio.phasors("o.csv", "p");
    CHECK(std::abs(p[2] / (Complex(0, 2) * p[0] - p[1]) - 1.0) < 1e-4);

    studio.write("job.toml", "point_source = [[0, 0, 2, '2j'], [-3, 0, 0, -1]]\n");
    for (const char* sources :
         {" --point-source 0,0,2,2j --point-source -3,0,0,-1", " --config job.toml"}) {
        studio.acoustics(job + sources);
        CHECK(std::abs(studio.phasors("o.csv", "p")[0] / p[2] - 1.0) < 1e-4);
    }
}

TEST_CASE("receivers inside the body, on it and at a source are flagged") {
    const Studio studio;
    const std::string job = small + " --frequency 1 --point-source 0,0,2 --surface surface.csv";
    studio.acoustics(job);
    studio.write("odd.csv", "x,y,z\n0,0,0.5\n0,0,2\n3,0,0\n");
    const std::string said =
        studio.acoustics(job + " --receivers odd.csv --receivers copy.csv -o out.csv", 0,
                         "cp surface.csv copy.csv && ");
    CHECK_HAS(said, "1 receiver inside the body");
    CHECK_HAS(said, "1 receiver at a source");
    CHECK_HAS(said, "180 receivers on the surface");
    const Phasors total = studio.phasors("out.csv", "p");
    CHECK(std::isnan(total[0].real()));
    CHECK(std::isnan(total[1].real()));
    CHECK(std::isfinite(studio.phasors("out.csv", "ps")[1].real()));
    CHECK(std::isfinite(total[2].real()));
    CHECK(Phasors(total.begin() + 3, total.end()) == studio.phasors("surface.csv", "p"));
}

TEST_CASE("no convergence is exit 3, with every frequency written and marked") {
    const Studio studio;
    const std::string job = small + " --frequency 1,2 --plane-wave 0,0 --save s.sol "
                                    "--receivers ring:z,3,1 -o out.csv --report report.json";
    CHECK_HAS(studio.acoustics(job + " --iterations 1", 3), "no convergence at 1 Hz and 1 more");
    CHECK(studio.column("out.csv", "converged") == std::vector<double>{0, 0});
    CHECK(studio.json("report.json")["result"]["converged"] == false);
    studio.acoustics("field s.sol --frequency 2 --receivers ring:z,3,1 -o field.csv", 3);
    CHECK(studio.column("field.csv", "converged") == std::vector<double>{0});

    studio.acoustics(job);
    CHECK(studio.header("out.csv").ends_with("spl_db"));
    studio.acoustics("field s.sol --receivers ring:z,3,1 -o field.csv");
}

TEST_CASE("pictures are named for their frequency, and a dry run writes nothing") {
    if (!has_module("cairo")) {
        return;
    }
    const Studio studio;
    const std::string job =
        small + " --frequency 1,1.5 --plane-wave 0,0 --plot a.png --directivity b.png --save s.sol";
    CHECK_HAS(studio.acoustics(job + " --dry-run"), "forecast: ");
    CHECK_FALSE(std::filesystem::exists(studio / "s.sol"));
    studio.acoustics(job);
    CHECK(studio.read("a_1Hz.png").starts_with("\x89PNG"));
    CHECK(studio.read("b_1.5Hz.png").starts_with("\x89PNG"));
}

} // namespace
} // namespace telar::test
