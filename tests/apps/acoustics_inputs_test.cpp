#include "../../apps/acoustics/values.hpp"
#include "acoustics.hpp"

namespace telar::test {
namespace {

using Hertz = std::vector<double>;

TEST_CASE("frequencies come from lists and from linear, logarithmic and octave ranges") {
    using app::parse_frequencies;
    CHECK(parse_frequencies({"500", "0.1:0.3:0.1", "0.3"}) == Hertz{0.1, 0.2, 0.3, 500});
    CHECK(parse_frequencies({"100:350:100"}) == Hertz{100, 200, 300});
    CHECK(parse_frequencies({"log:10:10000:4"}) == Hertz{10, 100, 1000, 10000});
    const Hertz thirds = parse_frequencies({"octave:20:20000:3"});
    REQUIRE(thirds.size() == 31);
    CHECK(thirds.front() == doctest::Approx(19.9526));
    CHECK(thirds[17] == 1000);
    CHECK(parse_frequencies({"octave:63:8000:1"}).size() == 8);
    CHECK(parse_frequencies({"octave:1010:1010:2"}).front() == doctest::Approx(1188.5));
    for (const char* bad : {"0", "-5", "nan", "1:2", "2:1:1", "1:2:0", "log:1:2:1", "log:5",
                            "1:1e9:1", "octave:1:2:0.5", "4kHz", ""}) {
        CHECK_HAS(message_of([&] { parse_frequencies({bad}); }), "--frequency");
    }
}

TEST_CASE("complex numbers and sizes are read as people write them") {
    CHECK(app::parse_phasor("-2") == Complex(-2, 0));
    CHECK(app::parse_phasor("-1e-3j") == Complex(0, -1e-3));
    CHECK(app::parse_phasor("(1E+2 - 0.5i)") == Complex(100, -0.5));
    for (const char* bad : {"", "j", "1+", "1+2", "nan", "1+infj", "foam.csv", "1j+2", "1 2"}) {
        CHECK_FALSE_MESSAGE(app::parse_phasor(bad), std::string(bad));
    }
    CHECK(app::parse_bytes("--memory", "1.5 GiB") == 3U << 29);
    CHECK(app::parse_bytes("--memory", "500m") == 500U << 20);
    for (const char* bad : {"8", "G", "-1G", "1e30T"}) {
        CHECK_THROWS_AS(app::parse_bytes("--memory", bad), InputError);
    }
}

TEST_CASE("conditions go by tag and by face, and their areas are echoed") {
    const Studio studio;
    studio.write("box.obj",
                 "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nv 0 0 3\nv 1 0 3\nv 1 2 3\nv 0 2 3\n"
                 "g floor\nf 4 3 2 1\ng lid\nf 5 6 7 8\n"
                 "g wall\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    const std::string job = "solve box.obj --frequency 20 --edges-per-wavelength 12 --dry-run ";
    const std::string said = studio.acoustics(
        job + "--admittance wall=-0.1 --velocity lid=1 --pressure faces:3=0 --velocity faces:3=1");
    CHECK_HAS(said, "--admittance wall=-0.1: 12 m²");
    CHECK_HAS(said, "--velocity lid=1: 2 m²");
    CHECK_HAS(said, "--pressure faces:3=0: 6 m²");
    CHECK_HAS(said, "rigid: 2 m²");
    CHECK_HAS(said, "warning: --admittance wall=-0.1 is active");
    CHECK_HAS(said, "warning: --velocity faces:3=1 holds nowhere");
    CHECK_HAS(studio.acoustics(job + "--velocity roof=1", 2), "no tag \"roof\"");
    CHECK_HAS(studio.acoustics(job + "--velocity faces:2-6=1", 2), "from 0 to 5");
}

TEST_CASE("acoustics solve names the cause of bad usage, and warns of a coarse mesh") {
    const Studio studio;
    studio.write("y.csv", "frequency,re,im\n100,1,0\n200,1,0\n");
    studio.write("khz.csv", "frequency (kHz),re,im\n0,1,0\n200,1,0\n");
    studio.write("rad.csv", "theta_rad,phi_rad\n1,0\n");
    studio.write("half.csv", "x,y,z,configuration\n3,0,0,1.5\n");
    const std::string job = "solve sphere:2 --frequency 50 ";
    const std::string wave = job + "--plane-wave 0,0 ";
    for (const auto& [arguments, cause] : std::vector<std::pair<std::string, const char*>>{
             {"solve", "name a mesh"},
             {"solve sphere:2 --plane-wave 0,0", "give --frequency"},
             {job, "nothing sounds"},
             {job + "--point-source 0,0,0.1", "inside the body"},
             {job + "--point-source 1,2", "expected X,Y,Z"},
             {job + "--plane-wave 200,0", "THETA"},
             {job + "--plane-waves rad.csv", "must be in degrees"},
             {job + "--point-sources half.csv", "half.csv:2: configuration"},
             {wave + "--scale 1000", "--scale 0.001"},
             {wave + "--speed 0", "--speed"},
             {wave + "--admittance y.csv", "no value at 50 Hz"},
             {wave + "--admittance khz.csv", "must be in Hz"},
             {wave + "--admittance foam", "nor a file"},
             {wave + "--method magic", "magic"},
             {wave + "--field-method magic", "magic"},
             {wave + "--spill absent", "cannot spill"},
             {wave + "-o out.csv", "needs --receivers"},
             {wave + "--receivers y.csv -o y.csv", "also an input"},
             {wave + "--receivers ring:w,1,5", "AXIS"},
             {wave + "--receivers sphere:2,1e12", "limit"},
             {wave + "--frequency 60 --surface s.vtu", "one frequency"},
             {wave + "--save y.csv", "not a solution file"},
             {wave + "--time-sign up", "plus or minus"},
         }) {
        CHECK_HAS(studio.acoustics(arguments, 2), cause);
    }
    CHECK_HAS(studio.acoustics(wave + "--scale 3 --dry-run"), "fewer than 6 edges a wavelength");
}

} // namespace
} // namespace telar::test
