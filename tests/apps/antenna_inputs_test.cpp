#include "../../apps/antenna/scan_file.hpp"
#include "../tasks/antenna/support.hpp"

#include <telar/io/grasp.hpp>

using namespace telar;
using namespace telar::test;
using antenna::Phasor;
using antenna::Scan;

namespace {

app::ScanFile read(std::string_view text, const app::ScanReading& reading = {},
                   const char* name = "scan.csv") {
    const Folder folder;
    return app::read_scans(folder.write(name, text), reading);
}

std::string fault(std::string_view text, const app::ScanReading& reading = {},
                  const char* name = "scan.csv") {
    return message_of([&] { read(text, reading, name); });
}

constexpr const char* plain =
    "# frequency_hz = 2.5e9\n# radius_m = 2\ntheta_deg,phi_deg,Etheta_re,Etheta_im\n";

} // namespace

TEST_CASE("a scan reads the same in every form that people save") {
    // One sample at (0, 2, 0) m and 2.5 GHz, which reads 0.1j along −z.
    const std::vector<std::pair<std::string, app::ScanReading>> forms{
        {plain + std::string("90,90,0,0.1\n"), {}},
        {"Range 2\r\n\"# Frequency = 2,5 GHz\";;;\r\n# Radius (mm): "
         "2000;;;\r\n\r\nTHETA;Phi;ETHETA_DB;Etheta_deg\r\n90;90;-20,0;90\r\n;;;\r\n",
         {}},
        {"freq_MHz\tr_cm\ttheta_rad\tphi_rad\tEtheta_mag (mV/m)\tEtheta_phase "
         "(rad)\n2500\t200\t1.5707963267949\t1.5707963267949\t1e+002\t1.5707963267949\n",
         {}},
        {"# time_convention = exp(-iwt)\ntheta,phi,Etheta_amp (dB),Etheta_phase\n90,90,-20,-90\n",
         {.frequencies = {2.5e9}, .radius = 2}},
        {"theta,phi,r,Etheta_real,Etheta_imag\n-90,270,2000,0,0.1\n",
         {.frequencies = {2.5e9}, .scale = 1e-3, .sign = app::TimeSign::minus}},
        {"# y_mm = 2000\nf_ghz,x_mm,z_mm,Ez_re,Ez_im\n2.5,0,0,0,-0.1\n3,0,0,0,1\n",
         {.frequencies = {2.5e9}}},
        {"frequency,rho,phi,z,Ez_re,Ez_im\n2.5e9,2,90,0,0,-0.1\n2.5e9,2,90,1,nan,0\n",
         {.drop_nan = true}},
        {"frequency,x,y,z,Etheta_re,Etheta_im\n2.5e9,0,2,0,0,0.1\n", {}},
        {"frequency,x,y,z,ux,uy,uz,vx,vy,vz,Ev_re,Ev_im\n2.5e9,0,2,0,3,0,0,0,0,-1,0,0.1\n", {}}};
    for (const auto& [text, reading] : forms) {
        INFO(text);
        const std::vector<Scan> scans = read(text, reading).scans;
        REQUIRE(scans.size() == 1);
        REQUIRE(flattened(scans[0].readings).size() == 1);
        CHECK(scans[0].frequency == doctest::Approx(2.5e9));
        CHECK(length(scans[0].samples[0].position - Vector3{0, 2, 0}) < 1e-9);
        CHECK(std::abs(scans[0].readings[0][0] * scans[0].samples[0].axis(scans[0].axes[0]).z -
                       Phasor(0, -0.1)) < 1e-9);
    }
}

TEST_CASE("the time convention is the sign that belongs to ωt") {
    const auto scan_with = [](const std::string& words) {
        return "# time_convention = " + words + "\n" + plain + "0,0,1,0\n";
    };
    for (const char* plus : {"exp(+jwt), waves go as exp(-jkr)", "exp(j(wt-kr))",
                             "e^{jωt} (time-harmonic)", "exp(-i(kr - omega*t))", "Plus"}) {
        CHECK_MESSAGE(read(scan_with(plus), {.assumed = app::TimeSign::minus}).sign ==
                          app::TimeSign::plus,
                      plus);
    }
    for (const char* minus : {"exp(-iwt)", "e^{−iωt}", "exp(i(kz-wt))", "exp(-j(wt-kr))"}) {
        CHECK_MESSAGE(read(scan_with(minus)).sign == app::TimeSign::minus, minus);
    }
    CHECK_HAS(fault(scan_with("exp(+jwt), not exp(-iwt)")), "write exp(+jwt) or");
    CHECK(read(plain + std::string("0,0,1,0\n"), {.assumed = app::TimeSign::minus}).sign ==
          app::TimeSign::minus);
}

TEST_CASE("rows in any order make a scan for each frequency, with its illuminations") {
    const app::ScanFile file = read("# arrival_phi_deg = 0, 90\n# radius_m = "
                                    "1\nfrequency_hz,incidence,theta,phi,Ephi_re,Ephi_im,sigma\n"
                                    "2e9,1,10,0,1,0,2\n1e9,0,10,0,2,0,2\n2e9,0,20,0,3,0,4\n2e9,1,"
                                    "20,0,4,0,4\n2e9,0,10,0,5,0,2\n1e9,1,30,0,6,0,2\n");
    REQUIRE(file.scans.size() == 3);
    CHECK(file.scans[2].readings == std::vector<std::vector<Phasor>>{{5, 3}, {1, 4}});
    CHECK(file.scans[2].weights == std::vector{0.5, 0.25});
    CHECK(file.origins[2].lines == std::vector<std::size_t>{8, 6});
    CHECK(file.origins[1].incidences == std::vector{1.0});
    CHECK(file.arrival_phi == std::vector{0.0, 90.0});

    app::ScanFile scene = read(plain + std::string("10,0,5,1\n20,0,7,0\n"), {.ordered = true});
    app::subtract(scene, read(plain + std::string("20,0,1,0\n10,0,2,0\n"), {.ordered = true}));
    CHECK(scene.scans[0].readings[0] == std::vector<Phasor>{{3, 1}, 6});
    CHECK_HAS(message_of([&] {
                  app::subtract(
                      scene, read(plain + std::string("20,0,1,0\n11,0,2,0\n"), {.ordered = true}));
              }),
              "the same frequencies");
}

TEST_CASE("a scan that cannot be understood is refused with its cause") {
    const std::string head = plain;
    CHECK_HAS(fault(head + "0,0,1,0\n1,0,nan,0\n"), "scan.csv:5: Etheta_re is");
    CHECK_HAS(fault(head + "0,0,1,0\n1,0,1"), "scan.csv:5: 3 fields");
    CHECK_HAS(fault(head), "no whole row");
    CHECK_HAS(fault(head + "0,0,1,0\n# frequency_hz = 3e9\n0,0,1,0\n"),
              "scan.csv:5: frequency was another on line 1");
    CHECK_HAS(fault(head + "0,0,1,0\n", {.frequencies = {1e9}}), "no rows at 1e+09 Hz");
    CHECK_HAS(fault(head + "0,0,1,0\n", {.radius = 3}), "states its radius");
    CHECK_HAS(fault(head + "0,0,1,0\n", {.components = {"Ephi"}}), "does not have the components");
    CHECK_HAS(fault("# time_convention = exp(+jwt)\n" + head + "0,0,1,0\n",
                    {.sign = app::TimeSign::minus}),
              "the other time convention");
    CHECK_HAS(fault("theta,phi,r,Etheta_db\n0,0,1,3\n"), "magnitudes alone");
    CHECK_HAS(fault("theta,phi,r,Etheta_re,Etheta_im\n0,0,1,3,0\n"), "frequency is missing");
    CHECK_HAS(fault("f,theta,phi,Etheta_re,Etheta_im\n1,0,0,3,0\n"), "radius is missing");
    CHECK_HAS(fault("f,theta,phi,r,Etheta_mag,Etheta_deg\n1,0,0,1,-3,0\n"),
              "scan.csv:2: a magnitude is negative");
    CHECK_HAS(fault("f,theta,phi,r (deg),Etheta_re,Etheta_im\n1,0,0,1,3,0\n"),
              "radius cannot be in");
    CHECK_HAS(fault("a,b\n1,2\n"), "no header names");

    const app::ScanReading one{.frequencies = {1e9}};
    CHECK_HAS(fault("text\n0 1 2 0 4 1 2\n1 0 0 0\n1 0 0 0\n", one, "a.cut"),
              "a.cut:2: ICOMP is 4");
    CHECK_HAS(fault("text\n0 1 3 0 1 1 2\n1 0 0 0\n1 0 0 0\n", one, "a.cut"),
              "ends after 2 of a cut's 3");
    CHECK_HAS(fault("text\n0 1 1 0 1 1 2\n1 0 0 0\n", {}, "a.cut"), "states no frequency");
    CHECK(
        read("\r\n5 1 1 0 1 2 2\r\n0.1-100 0 0.2E+001 0\r\n", one, "a.CUT").scans[0].readings[0] ==
        std::vector<Phasor>{1e-101, 2});
}

TEST_CASE("cuts are written as they read back") {
    io::CutSet set{.text = "text"};
    for (const auto& [theta, phi] :
         {std::pair{-10, 0}, {0, 0}, {10, 0}, {30, 5}, {30, 10}, {30, 15}, {7, 7}}) {
        set.points.push_back({1.0 * theta, 1.0 * phi, {Phasor(theta, 1), Phasor(0.5, phi)}});
    }
    const Folder folder;
    io::write_cuts(folder / "a.cut", {set, set});
    CHECK(std::ranges::count(folder.read("a.cut"), '\n') == 2 * (7 + 2 * 3));
    const std::vector<io::CutSet> sets = io::read_cuts(folder / "a.cut");
    REQUIRE(sets.size() == 2);
    CHECK(std::ranges::equal(sets[1].points, set.points, [](const auto& a, const auto& b) {
        return a.theta == b.theta && a.phi == b.phi && a.field == b.field;
    }));
}

TEST_CASE("GRASP's three bases give one pattern") {
    const auto folder = reference_data("antenna");
    if (!folder) {
        return;
    }
    const auto pattern = [&](const char* name) {
        return app::read_scans(*folder / name, {.frequencies = {1e9, 2e9, 3e9}})
            .scans[2]
            .readings[0];
    };
    CHECK(pattern("grasp_far_thetaphi.cut").size() == 2 * 3 * 161);
    CHECK(distance(pattern("grasp_far_linear.cut"), pattern("grasp_far_thetaphi.cut")) < 1e-8);
    CHECK(distance(pattern("grasp_far_circular.cut"), pattern("grasp_far_thetaphi.cut")) < 1e-8);
}
