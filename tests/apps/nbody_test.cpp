#include "../tasks/nbody/support.hpp"
#include "nbody_samples.hpp"
#include "program.hpp"

#include <fmt/core.h>

namespace telar::test {
namespace {

struct Observatory : Workshop {
    Observatory() { write("binary.csv", "id,m,x,y,vx,vy\n70,1,-1,0,0,-0.5\n80,1,1,0,0,0.5\n"); }

    std::string nbody(const std::string& arguments, int status = 0,
                      const std::string& launcher = "") const {
        const Outcome outcome = telar("nbody " + arguments, launcher);
        CHECK_MESSAGE(outcome.status == status, arguments, "\n", outcome.output);
        return outcome.output;
    }
    Bodies bodies(std::string_view name) const { return io::read_bodies(*this / name).bodies; }
    bool has(std::string_view name) const { return std::filesystem::exists(*this / name); }
};

double start_time(const std::string& said) {
    return std::stod(said.substr(said.find("from t = ") + 9));
}

/// The binary's second body.
Point on_circle(double time) {
    return {std::cos(time / 2), std::sin(time / 2), 0};
}

TEST_CASE("nbody forces writes a row for each body or target, and says what it did") {
    const Observatory shop;
    CHECK_HAS(shop.nbody("forces binary.csv --G 2 -o f.csv --report r.json"),
              "2 bodies, G = 2, no softening");
    const auto table = read_columns(shop / "f.csv", {"ax", "phi"});
    CHECK(table[0][1] == doctest::Approx(-0.5).epsilon(1e-15));
    CHECK(table[1][0] == doctest::Approx(-1).epsilon(1e-15));
    CHECK(shop.json("r.json")["choices"]["method"] == "direct");

    shop.write("points.csv", "x,y\n3,0\n1,0\n");
    CHECK_HAS(shop.nbody("forces binary.csv --targets points.csv -o f.csv"), "1 target on a body");
    CHECK(read_columns(shop / "f.csv", {"ax"})[0][0] == doctest::Approx(-0.3125).epsilon(1e-15));

    shop.nbody("forces plummer:2e4 --tolerance 1e-2 --gpus 0 -o f.csv --report r.json");
    CHECK(shop.json("r.json")["choices"]["method"] == "fmm");
    CHECK(shop.json("r.json")["error_estimate"] < 1e-2);
    CHECK_HAS(shop.nbody("forces plummer:100 --dry-run -o dry.csv"), "forecast");
    CHECK(!shop.has("dry.csv"));
}

TEST_CASE("nbody run writes the end, snapshots and a log") {
    const Observatory shop;
    shop.nbody("run binary.csv --until 2.5 -o end.csv --snapshots s.csv --every 1 --log log.csv "
               "--log-every 0.5");
    CHECK(shop.bodies("end.csv").ids == std::vector<std::int64_t>{70, 80});
    CHECK(gap(shop.bodies("end.csv").positions[1], on_circle(2.5)) < 1e-14);
    CHECK(gap(shop.bodies("s_0002.csv").positions[1], on_circle(2)) < 1e-14);
    CHECK(shop.has("s_0000.csv"));
    CHECK(!shop.has("s_0003.csv"));
    const auto log = read_columns(shop / "log.csv", {"t", "energy", "lz", "r50"});
    CHECK(log[0] == std::vector<double>{0, 0.5, 1, 1.5, 2, 2.5});
    CHECK(log[1][5] == doctest::Approx(-0.25).epsilon(1e-14));
    CHECK(log[2][5] == doctest::Approx(1).epsilon(1e-14));
    CHECK(log[3][5] == doctest::Approx(1).epsilon(1e-14));

    shop.nbody("run s_0001.csv --until 2 --snapshots s.csv --every 1");
    CHECK_HAS(shop.nbody("run s_0002.csv --until -1 --snapshots s.csv --every 0.25", 2),
              "t = 0.5 would replace");
    shop.nbody("run end.csv --until -1 -o back.csv");
    CHECK(gap(shop.bodies("back.csv").positions[1], on_circle(-1)) < 1e-14);
    CHECK_HAS(shop.nbody("run binary.csv --until 20 --integrator taylor --step 0.1 -o end.csv"),
              "the energy has changed");
    if (has_module("cairo")) {
        shop.nbody("run plummer:100 --until 0.1 --plot run.png -o end.csv");
        CHECK(shop.read("run.png").starts_with("\x89PNG"));
    }
}

TEST_CASE("a snapshot keeps its run's softening") {
    const Observatory shop;
    for (const std::string name : {"s.csv", "s.hdf5"}) {
        if (name == "s.csv" || has_module("hdf5")) {
            shop.nbody("run binary.csv --until 1 --softening 0.25 -o " + name);
            CHECK_HAS(shop.nbody("run " + name + " --until 2"), "Plummer softening 0.25");
        }
    }
}

TEST_CASE("nbody convert keeps every bit") {
    const Observatory shop;
    shop.nbody("convert plummer:50 --seed 3 --mass-range 2 a.csv");
    shop.nbody("convert a.csv b.txt");
    shop.nbody("convert b.txt -o c.csv");
    CHECK(shop.read("c.csv") == shop.read("a.csv"));
    CHECK(shop.bodies("a.csv").positions == plummer_sphere({50, 3, 2}).positions);
}

TEST_CASE("a run that is killed, and resumed on other ranks, ends with the same bits") {
    for (const char* model :
         {"plummer:900 --step 1e-3", "plummer:200",
          "plummer:900 --softening 0.01 --method fmm --tolerance 1e-2 --step 1e-3"}) {
        for (const auto& [signal, status, ranks] : {std::tuple{"TERM", 1, 2}, {"KILL", 137, 3}}) {
            const Observatory shop;
            const std::string job = fmt::format(
                "run {} --reproducible --gpus 0 --log log.csv --log-every 0.02 --until", model);
            // The signal comes once there is a checkpoint, long before the end.
            shop.nbody(
                fmt::format("{} 1e4 --checkpoint run.ckpt --checkpoint-every 0.03 -o end.csv & "
                            "until [ -s run.ckpt ]; do sleep 0.01; done; kill -{} $!; wait $!",
                            job, signal),
                status, "true; ");
            CHECK(!shop.has("end.csv"));
            const double until = start_time(shop.nbody("run run.ckpt --until -1", 2)) + 0.05;
            shop.nbody(fmt::format("{} {} --checkpoint run.ckpt -o end.csv", job, until), 0,
                       mpirun(ranks));
            const std::string resumed = shop.read("end.csv") + shop.read("log.csv");
            shop.nbody(fmt::format("{} {} --cpus 1 -o end.csv", job, until));
            CHECK(shop.read("end.csv") + shop.read("log.csv") == resumed);
        }
    }
}

TEST_CASE("a checkpoint serves its own run alone, and a damaged one is refused") {
    const Observatory shop;
    const std::string job = "run binary.csv -o end.csv --checkpoint run.ckpt --until ";
    shop.nbody(job + "1");
    const std::string stored = shop.read("run.ckpt");
    CHECK_HAS(shop.nbody(job + "2 --softening 0.1", 2), "was left as it is");
    CHECK_HAS(shop.nbody("run run.ckpt --until 2 --step 0.1", 2), "start from a snapshot");
    CHECK_HAS(shop.nbody("run run.ckpt --until 0.1", 2), "does not come to");
    CHECK(shop.read("run.ckpt") == stored);
    CHECK_HAS(shop.nbody("convert run.ckpt", 2), "is a checkpoint");
    shop.nbody("run run.ckpt --until 2 --checkpoint other.ckpt");
    CHECK(start_time(shop.nbody("run run.ckpt --until 2 --checkpoint other.ckpt")) > 1);
    shop.nbody("run run.ckpt --until 3 -o end.csv");
    CHECK(gap(shop.bodies("end.csv").positions[1], on_circle(3)) < 1e-14);

    shop.write("run.ckpt", stored.substr(0, stored.size() - 1));
    CHECK_HAS(shop.nbody(job + "2", 2), "cut short");
    std::string damaged = stored;
    damaged[stored.size() - 9] ^= 1;
    shop.write("run.ckpt", damaged);
    CHECK_HAS(shop.nbody(job + "2", 2), "damaged");
}

TEST_CASE("N-body checkpoints of version 1 resume") {
    const Observatory shop;
    for (const auto& [sample, options, tolerance] : checkpoints_version_1) {
        for (const std::string& start :
             {std::string("old.ckpt"),
              fmt::format("binary.csv {} --checkpoint old.ckpt", options)}) {
            shop.write("old.ckpt", from_hex(sample));
            const std::string said =
                shop.nbody("run " + start + " --until 2 -o end.csv --log log.csv");
            CHECK(start_time(said) > 0.8);
            CHECK(shop.bodies("end.csv").ids == std::vector<std::int64_t>{70, 80});
            CHECK(gap(shop.bodies("end.csv").positions[1], on_circle(2)) < tolerance);
            CHECK(read_columns(shop / "log.csv", {"t"})[0][0] == 0);
        }
    }
}

TEST_CASE("a collision exits with 3, and keeps what was reached") {
    const Observatory shop;
    shop.write("fall.csv", "id,m,x,y,vx,vy\n70,1,-1,0,0,0\n80,1,1,0,0,0\n");
    CHECK_HAS(
        shop.nbody("run fall.csv --until 3 -o end.csv --log log.csv --log-every 1 --report r.json",
                   3),
        "collide");
    CHECK(!shop.has("end.csv"));
    CHECK(shop.bodies("end.stopped.csv").time == 2);
    CHECK(read_columns(shop / "log.csv", {"t"})[0].size() == 3);
    CHECK(shop.json("r.json")["result"]["finished"] == false);

    const std::string stopped = shop.read("end.stopped.csv");
    shop.nbody("run end.stopped.csv --until 3 -o end.csv", 3);
    CHECK(shop.read("end.stopped.csv") == stopped);
    CHECK(shop.bodies("end.stopped.stopped.csv").time > 2);
}

TEST_CASE("bad N-body usage exits with 2 and names the cause") {
    const Observatory shop;
    shop.write("soft.csv", "m,x,y,eps\n1,0,0,0.1\n1,1,0,0.2\n");
    shop.write("same.csv", "id,m,x,y\n5,1,0,0\n6,1,0,0\n");
    for (const auto& [arguments, cause] : std::map<std::string, const char*>{
             {"run binary.csv", "--until"},
             {"run binary.csv --until 1 --step 0", "the step is 0"},
             {"run binary.csv --until 1 --every 1", "go together"},
             {"run binary.csv --until 1 --snapshots s.csv --every 1e-9", "at most a million"},
             {"run binary.csv --until 1 -o binary.csv", "binary.csv"},
             {"run same.csv --until 1", "velocities"},
             {"forces same.csv", "bodies 5 and 6"},
             {"forces soft.csv", "--softening"},
             {"forces binary.csv --G cgs", "--G is 'cgs'"},
             {"forces plummer:many", "whole number"},
             {"convert binary.csv out.tipsy", "tipsy"}}) {
        CHECK_HAS(shop.nbody(arguments, 2), cause);
    }
}

TEST_CASE("info gives the joules in a meter's table") {
    const Workshop shop;
    shop.write("meter.csv", "t,watts\n0,100\n2,300\n");
    CHECK_HAS(shop.telar("info --meter meter.csv").output, "400 J in 2 s");
    CHECK_HAS(shop.telar("info --meter meter.csv --from 1 --to 2").output, "250 J in 1 s");
    CHECK(shop.telar("info --meter meter.csv --from 1").status == 2);
}

} // namespace
} // namespace telar::test
