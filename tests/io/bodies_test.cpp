#include "bodies.hpp"

#include <sys/resource.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <random>
#include <sstream>

namespace telar::test {
namespace {

/// Any finite numbers and any ids, with the types interleaved.
Bodies random_bodies(std::size_t count, unsigned seed) {
    std::mt19937_64 random(seed);
    const auto number = [&] {
        constexpr std::array awkward{-0.0, 5e-324, 1.7976931348623157e308, 1.234, 1000.0};
        const auto value = std::bit_cast<double>(random());
        return std::isfinite(value) && random() % 8 != 0 ? value
                                                         : awkward[random() % awkward.size()];
    };
    Bodies bodies;
    for (std::size_t body = 0; body < count; ++body) {
        bodies.masses.push_back(std::abs(number()));
        bodies.positions.push_back({number(), number(), number()});
        bodies.velocities.push_back({number(), number(), number()});
        bodies.ids.push_back(static_cast<std::int64_t>(random() >> seed % 2));
        bodies.types.push_back(static_cast<std::uint8_t>(body == 0 ? 5 : random() % 5));
    }
    bodies.time = count == 0 ? 0 : number();
    return bodies;
}

Bodies round_trip(const std::string& name, const Bodies& bodies) {
    const Folder folder;
    io::write_bodies(folder / name, bodies, {bodies.velocities, bodies.masses});
    io::BodyFile file = io::read_bodies(folder / name);
    CHECK_FALSE(file.cosmological);
    check_same_state(file.bodies, bodies);
    CHECK(std::ranges::equal(std::as_bytes(std::span(file.bodies.positions)),
                             std::as_bytes(std::span(bodies.positions))));
    CHECK(file.bodies.ids == bodies.ids);
    return std::move(file.bodies);
}

io::BodyFile read(const std::string& text) {
    return io::read_bodies(Folder().write("in.dat", text));
}

std::string refusal_of(const std::string& text) {
    return refusal(Folder().write("in.dat", text));
}

TEST_CASE("bodies read back from text bit for bit") {
    for (const unsigned count : {0, 1, 2, 3, 4001}) {
        const Bodies bodies = random_bodies(count, count);
        const Bodies csv = round_trip("a.csv", bodies);
        CHECK(csv.time == bodies.time);
        CHECK(csv.types == (count > 1 ? bodies.types : std::vector<std::uint8_t>{}));
        round_trip("a.txt", bodies);
    }
}

TEST_CASE("bodies read back from HDF5 bit for bit, and in their order") {
    if (!has_module("hdf5")) {
        return;
    }
    for (const unsigned count : {0, 1, 2, 3, 400001}) {
        const Bodies bodies = random_bodies(count, count + 1);
        const Bodies back = round_trip("a.h5", bodies);
        CHECK(back.time == bodies.time);
        CHECK(back.types == bodies.types);
    }
    round_trip("flat.HDF5",
               {.masses = {0, 1}, .positions = {{0, 0, 0}, {1, 2, 0}}, .ids = {-7, 3}});
}

TEST_CASE("CSV has only the columns that say something") {
    const auto csv = [](const Bodies& bodies, const io::Forces& forces = {}) {
        std::ostringstream stream;
        io::write_bodies(stream, bodies, forces);
        return stream.str();
    };
    Bodies bodies{{0.1}, {{1, 2, 3}}, {{4, 5, 6}}, {}, {4}};
    CHECK(csv({}) == "id,m,x,y,z,vx,vy,vz\n");
    CHECK(csv(bodies) == "id,m,x,y,z,vx,vy,vz\n0,0.1,1,2,3,4,5,6\n");
    bodies.velocities.clear();
    bodies.time = 2.5;
    CHECK(csv(bodies, {std::vector<Point>{{7, 8, 9}}, std::vector{-1.0}}) ==
          "id,m,x,y,z,ax,ay,az,phi,t\n0,0.1,1,2,3,7,8,9,-1,2.5\n");
    CHECK_THROWS_AS(csv(bodies, {{}, std::vector{1.0, 2.0}}), InputError);
    CHECK_THROWS_AS(csv({{1}}), InputError);
}

TEST_CASE("tables of bodies are read as people save them") {
    for (const std::string text : {
             "m,x,y,vx,vy\n0.5,1,2,3,4\n",
             "My run, 1 body\r\n\r\nVY;Vx;Y;X;Mass\r\n;;;;\r\n4;3;2;1;0,5\r\n",
             "# mass pos_x pos_y vel_x vel_y\n5e-1 1 2 3 4\n",
             "name\tmass_kg\tx_au\ty_au\tv_x_km_s\tv_y_km_s\nHalley's comet\t.5\t1\t2\t3\t4\n",
             "id,m,x,y,vx,vy,type\n,Msun,AU,AU,km/s,km/s,\nSun,0.5,1,2,3,4,star\n",
             "-1 0.5  1 2 0  3 4 0\n\n",
         }) {
        CAPTURE(text);
        const Bodies bodies = read(text).bodies;
        check_same_state(bodies, {{0.5}, {{1, 2, 0}}, {{3, 4, 0}}});
        CHECK(bodies.ids.empty());
        CHECK(bodies.types.empty());
    }
    CHECK(read("m,x,y,z\n").bodies.size() == 0);
    CHECK(read("m,x,y,z\n1,2,3,4\n").bodies.velocities.empty());
    CHECK(read("m,x,y,eps\n1,0,0,0.5\n1,1,1,0.25\n").softening == std::array{0.25, 0.5});
    CHECK_HAS(read("m (kg),x (km),y,z\n").notices.at(0), "m in kg, x in km");
}

TEST_CASE("ids in a table are exact or are not used") {
    CHECK(read("id,m,x,y\n9007199254740993,1,0,0\n2.0e+00,1,0,0\n18446744073709551614,1,0,0\n")
              .bodies.ids == std::vector<std::int64_t>{9007199254740993, 2, -2});
    for (const std::string id : {"Mars", "1.23457E+18", "\"1,000\"", "1.5", ""}) {
        const io::BodyFile file = read("id,m,x,y,z\n1,1,0,0,0\n" + id + ",1,0,0,0\n");
        CHECK(file.bodies.ids.empty());
        CHECK_HAS(file.notices.at(0), "numbered from 0");
    }
}

TEST_CASE("bad text is refused with its line and column") {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, const char*>>{
             {"", "in.dat:1: the file is empty"},
             {"m,x,y\n1,0,0\n\n-2,0,0\n", "in.dat:4: m is -2"},
             {"m,x,y\n1,nan,0\n", "in.dat:2: x is \"nan\""},
             {"m,x,y,eps\n1,0,0,-1\n", "in.dat:2: eps is -1"},
             {"m,x,y,z\n1,0,0,0\n1,0", "in.dat:3: 2 fields"},
             {"x,y,z\n1,0,0\n", "no column named m"},
             {"m,x,y,vx\n1,0,0,0\n", "both vx and vy"},
             {"m,x (km),y (m)\n1,0,0\n", "share one unit"},
             {"Time,m,x,y\n0,1,0,0\n1,1,0,0\n",
              "in.dat:3: t changes from 0 to 1, so the file holds several snapshots"},
             {"id,m,x,y\n1,1,0,0\nTotal,1,0,0\n", "totals"},
             {"id,m,x,y\n#1,1,0,0\n", "may be a label"},
             {"1 1 0 0 0 0 0 0\n2 1 0 0 0 0 inf 0\n", "in.dat:2: vy is inf"},
             {"1 -1 0 0 0 0 0 0\n", "in.dat:1: m is -1"},
             {"1 0 0 0 0 0 0\n", "7 values"},
             {"0.5 1 0 0 0 0 0 0\n", "not a whole number"},
         }) {
        CHECK_HAS(refusal_of(text), cause);
    }
    CHECK_HAS(refusal("/no/such/file"), "cannot read");
}

TEST_CASE("points come from a table or from bodies") {
    const Folder folder;
    const std::vector<Point> points{{1, 2, 0}};
    for (const char* text :
         {"y,x\n2,1\n", "# x y z\n1 2 0\n", "m,x,y,z\n5,1,2,0\n", "7 5 1 2 0 0 0 0"}) {
        CHECK(io::read_points(folder.write("points", text)) == points);
    }
    CHECK_THROWS_AS(io::read_points(folder.write("points", "x,z\n1,2\n")), InputError);
}

TEST_CASE("the extension chooses the format of bodies") {
    for (const char* name : {"", "out", "/dev/stdout", "a.CSV", "a.txt"}) {
        CHECK_NOTHROW(io::check_body_format(name));
    }
    CHECK_THROWS_AS(io::check_body_format("a.tipsy"), InputError);
}

TEST_CASE("an HDF5 file meets a full disk" * doctest::skip()) {
    const Folder folder;
    const Bodies small = random_bodies(3, 1);
    io::write_bodies(folder / "a.h5", small);
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{50000, 50000};
    setrlimit(RLIMIT_FSIZE, &limit);
    CHECK_HAS(message_of<Error>([&] { io::write_bodies(folder / "a.h5", random_bodies(9000, 1)); }),
              "a.h5: cannot write: File too large");
    check_same_state(io::read_bodies(folder / "a.h5").bodies, small);
    io::write_bodies(folder / "a.h5", small);
    CHECK_HAS(refusal(folder.write("cut", folder.read("a.h5").substr(0, 3000))), "truncated");
}

TEST_CASE("a failure in HDF5 prints nothing, and leaves the earlier file") {
    if (has_module("hdf5")) {
        const Outcome outcome = shell(inner("an HDF5 file meets a full disk"));
        CHECK(outcome.status == 0);
        CHECK(outcome.output == "1 passed, 0 failed, 0 skipped\n");
    }
}

TEST_CASE("the sample files of bodies are read") {
    const auto data = reference_data("nbody");
    if (!data) {
        return;
    }
    CHECK(io::read_bodies(*data / "solar_system.csv").bodies.size() == 9);
    CHECK(io::read_bodies(*data / "pythagorean.csv").bodies.masses == std::vector{3.0, 4.0, 5.0});

    const io::BodyFile gas = io::read_bodies(*data / "gassphere_littleendian.gadget");
    CHECK(gas.notices == std::vector<std::string>{"1472 gas particles are read as collisionless"});
    CHECK(gas.bodies.masses.back() == doctest::Approx(1.0 / 1472));
    CHECK_FALSE(gas.cosmological);

    const Bodies galaxy = io::read_bodies(*data / "bonsai_model3.tipsy").bodies;
    CHECK(galaxy.size() == 22000);
    CHECK(std::ranges::count(galaxy.types, 4) == 2000);
    CHECK(galaxy.id(0) == 200000000);
    CHECK(io::read_points(*data / "bonsai_model3.tipsy") == galaxy.positions);

    CHECK_HAS(refusal(*data / "figure8.nemo"), "NEMO snapshots are not supported");
    CHECK_HAS(refusal(*data / "hack128_bigendian.nemo"), "NEMO snapshots are not supported");

    const Bodies cluster = io::read_bodies(*data / "nbabel_128.txt").bodies;
    CHECK(cluster.size() == 128);
    CHECK(cluster.ids.empty());
    if (has_module("hdf5")) {
        check_same_state(io::read_bodies(*data / "nbabel_128.hdf5").bodies, cluster);
    }
}

} // namespace
} // namespace telar::test
