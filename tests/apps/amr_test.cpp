#include "amr_samples.hpp"
#include "program.hpp"

#include <telar/io/array.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

#include <fstream>
#include <numbers>

using namespace telar;
using namespace telar::test;

namespace {

struct Laboratory : Workshop {
    std::string amr(const std::string& arguments, const std::string& launcher = "",
                    int status = 0) const {
        const Outcome outcome = telar("amr run " + arguments, launcher);
        CHECK_MESSAGE(outcome.status == status, arguments, "\n", outcome.output);
        return outcome.output;
    }
    std::string refusal(const std::string& arguments) const { return amr(arguments, "", 2); }
    std::vector<double> column(const std::string& file, const std::string& name) const {
        return io::read_table(*this / file, std::array{io::Column{{name}}}).columns[0];
    }
    Buffer<double> array(const std::string& file) const {
        return io::ArrayFile::open(*this / file)->read();
    }
};

double farthest(std::span<const double> a, std::span<const double> b) {
    REQUIRE(a.size() == b.size());
    double most = 0;
    for (std::size_t index = 0; index < a.size(); ++index) {
        most = std::max(std::abs(a[index] - b[index]), most);
    }
    return most;
}

const std::array<std::string, 4> runs{
    "--problem blast --cells 16 --block 8 --levels 2 --steps 6 -o OUT.npy",
    "--problem kelvin-helmholtz --cells 32 --levels 2 --scheme weno --stepping global --threshold "
    "0.02 --steps 9 -o OUT.npy",
    "--problem ripple --cells 64 --centre 0.2,0.3 --levels 2 --order 6 --clustering global --steps "
    "9 -o OUT.npy",
    "--problem sphere --cells 16 --centre 1,1,0.9 --levels 3 --criterion own --threshold 0.01 "
    "--steps 5 --line-cut OUT.csv"};

std::vector<double> answer(const Laboratory& lab, std::string run, const std::string& launcher) {
    lab.amr(run.replace(run.find("OUT"), 3, "a") + " --reproducible", launcher);
    if (run.ends_with(".csv")) {
        return lab.column("a.csv", "phi");
    }
    const Buffer<double> values = lab.array("a.npy");
    return {values.begin(), values.end()};
}

} // namespace

TEST_CASE("a shock tube's line cut has a row for each finest cell, and Sod's star state") {
    const Laboratory lab;
    lab.amr("--problem riemann --left 1,0,1 --right 0.125,0,0.1 --gamma 1.4 --jump 0.5 --until 0.2 "
            "--cells 64 --levels 3 "
            "--line-cut cut.csv --report report.json");
    CHECK(lab.read("cut.csv").starts_with("x,rho,u,p\n0.0009765625,1,0,1\n"));
    REQUIRE(lab.column("cut.csv", "x").size() == 512);
    CHECK(lab.column("cut.csv", "rho")[300] == doctest::Approx(0.4263194282).epsilon(1e-4));
    CHECK(lab.column("cut.csv", "rho")[400] == doctest::Approx(0.2655737117).epsilon(1e-4));
    CHECK(lab.column("cut.csv", "u")[400] == doctest::Approx(0.92745262).epsilon(1e-4));
    CHECK(lab.json("report.json")["result"]["cells"][3] < 256);
    lab.write(
        "case.toml",
        "problem = 'Riemann'\nleft = [1, 0, 1]\ncells = 64\nlevels = 3\nline_cut = 'same.csv'\n");
    lab.amr("--config case.toml");
    CHECK(lab.read("same.csv") == lab.read("cut.csv"));
}

TEST_CASE("a mesh has the same bits on 1, 2 and 3 ranks") {
    const Laboratory lab;
    for (const std::string& run : runs) {
        const std::vector<double> one = answer(lab, run, "TELAR_GPUS=0 ");
        CHECK(answer(lab, run, "TELAR_GPUS=0 " + mpirun(2)) == one);
        CHECK(answer(lab, run, "TELAR_GPUS=0 " + mpirun(3)) == one);
    }
}

TEST_CASE("a mesh has the same bits on a GPU and on virtual ones, and the cores' answer") {
    if (!has_gpu()) {
        return;
    }
    const Laboratory lab;
    for (const std::string& run : runs) {
        const std::vector<double> one = answer(lab, run, "TELAR_GPUS=1 ");
        CHECK(farthest(one, answer(lab, run, "TELAR_GPUS=0 ")) < 1e-11 * std::ranges::max(one));
        CHECK(answer(lab, run,
                     fmt::format("LD_PRELOAD={} TELAR_GPUS=4 ",
                                 built("tests/libvirtual-gpus.so").string())) == one);
        CHECK(answer(lab, run, "TELAR_GPUS=1 CUDA_VISIBLE_DEVICES=0 " + mpirun(2)) == one);
    }
}

TEST_CASE(
    "a run resumes bit for bit on other ranks, also from the checkpoints of earlier releases") {
    const Laboratory lab;
    const std::string job = "--problem riemann --cells 16 --block 8 --levels 1 --reproducible "
                            "--gpus 0 --every 0.05 --probe 0.6 ";
    lab.amr(job + "--history whole.csv");
    lab.amr(job + "--history parts.csv --checkpoint run.ckpt --steps 0");
    lab.amr(job + "--history parts.csv --checkpoint run.ckpt --steps 5", mpirun(3));
    CHECK_HAS(lab.refusal(job + "--history parts.csv --checkpoint run.ckpt --gamma 1.5"),
              "of another problem");
    CHECK_HAS(lab.amr(job + "--history parts.csv --checkpoint run.ckpt", mpirun(2)),
              "resumed at t = 0.");
    CHECK(lab.read("parts.csv") == lab.read("whole.csv"));
    CHECK_HAS(lab.refusal(job + "--history parts.csv --checkpoint run.ckpt --until 0.1"),
              "past --until");
    lab.write("old.ckpt", from_hex(mesh_checkpoint_1));
    CHECK_HAS(lab.amr(job + "--history old.csv --checkpoint old.ckpt"), "resumed at t = 0.");
    CHECK(farthest(lab.column("old.csv", "p_1"), lab.column("whole.csv", "p_1")) < 1e-9);
    lab.write("cut.ckpt", lab.read("run.ckpt").substr(0, 700));
    CHECK_HAS(lab.refusal(job + "--history parts.csv --checkpoint cut.ckpt"), "cut.ckpt");

    const std::string slow = "--problem pulse --until 1e6 --checkpoint long.ckpt ";
    CHECK_HAS(lab.amr(slow + "--checkpoint-seconds 0 & until [ -s long.ckpt ]; do sleep 0.02; "
                             "done; kill $!; wait $!",
                      "true; ", 1),
              "stopped by a signal");
    CHECK_HAS(lab.amr(slow + "--steps 1"), "resumed at");
}

TEST_CASE("initial data come from an array, and results go to numbered files") {
    const Laboratory lab;
    std::vector<double> values(512);
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = std::sin(std::numbers::pi * static_cast<double>(index % 32) / 16) +
                        static_cast<double>(index >> 5);
    }
    {
        std::ofstream file(lab / "q.npy");
        io::write_npy(file, {{1, 16, 32}}, values);
    }
    lab.amr("--equation advection --initial q.npy --velocity 2,0 --boundaries periodic --domain "
            "0,4,0,1 --scheme upwind "
            "--until 2 --every 1 -o q.npy.npy -o q.vthb -o plt");
    CHECK(farthest(lab.array("q.npy_00000.npy"), values) == 0);
    CHECK(farthest(lab.array("q.npy_00001.npy"), values) > 1.9);
    CHECK(farthest(lab.array("q.npy_00002.npy"), values) < 1e-4);
    CHECK_HAS(lab.read("q.vthb.pvd"), R"(timestep="2" part="0" file="q_00002.vthb")");
    CHECK(lab.read("plt_00001/Header").starts_with("HyperCLaw"));
    CHECK_HAS(lab.refusal("--equation euler --initial q.npy --until 1"), "needs 4: rho, u, v, p");
}

TEST_CASE("an array keeps its totals and its features on coarser levels, and stays smooth on finer "
          "ones") {
    const Laboratory lab;
    const auto save = [&](const char* name, const io::ArrayShape& shape,
                          const std::vector<double>& values) {
        std::ofstream file(lab / name);
        io::write_npy(file, shape, values);
    };
    std::vector<double> spike(65536, 1);
    spike[256 * 100 + 57] = 65537;
    save("spike.npy", {{1, 256, 256}}, spike);
    for (const int levels : {0, 3, 4}) {
        lab.amr(fmt::format("--equation advection --initial spike.npy --cells 32 --levels {} "
                            "--until 0 --history h.csv --probe 0.2246,0.3926",
                            levels));
        CHECK(lab.column("h.csv", "total_q")[0] == doctest::Approx(2).epsilon(1e-14));
        CHECK(lab.column("h.csv", "q_1")[0] == doctest::Approx(levels == 0 ? 1025 : 65537));
        CHECK(lab.column("h.csv", "cells")[0] < 20'000);
    }
    CHECK_HAS(lab.refusal("--equation advection --initial spike.npy --cells 48 --until 1"),
              "over one power of 2");
    spike[7] = NAN;
    save("nan.npy", {{1, 256, 256}}, spike);
    CHECK_HAS(lab.refusal("--equation advection --initial nan.npy --cells 32 --until 1"),
              "entry 7 is not finite");

    lab.amr("--problem ripple --cells 128 --dimensions 1 --until 0 -o coarse.npy");
    lab.amr("--equation wave --initial coarse.npy --levels 3 --until 0.2 -o a.npy");
    lab.amr("--problem ripple --cells 128 --dimensions 1 --levels 3 --until 0.2 -o b.npy");
    const std::array found{lab.array("a.npy"), lab.array("b.npy")};
    CHECK(farthest(std::span(found[0]).first(1024), std::span(found[1]).first(1024)) < 1e-4);
}

TEST_CASE("a resumed run keeps its levels and its outputs, and uses the levels that it gains") {
    const Laboratory lab;
    const std::string job = "--problem ripple --dimensions 1 --cells 128 --checkpoint a.ckpt ";
    lab.amr(job + "--until 0.003 --every 0.002 -o s.vtu");
    const std::string third = lab.read("s_00002.vtu");
    lab.amr(job + "--until 0.1 --every 0.05 -o s.vtu --levels 3");
    CHECK(lab.read("s_00002.vtu") == third);
    CHECK_HAS(lab.read("s.vtu.pvd"), R"(timestep="0.003" part="0" file="s_00002.vtu")");
    CHECK_HAS(lab.read("s.vtu.pvd"), R"(timestep="0.1" part="0" file="s_00004.vtu")");
    const std::string saved = lab.read("a.ckpt");
    CHECK_HAS(lab.amr(job + "--until 0.1 --levels 1"), "without the finest 2 levels");
    CHECK(lab.read("a.ckpt") == saved);
    lab.amr(job + "--until 0.2 --report report.json");
    CHECK(lab.json("report.json")["result"]["cells"].size() == 4);
    lab.amr("--problem swirl --cells 16 --steps 1 --checkpoint b.ckpt");
    CHECK_HAS(lab.refusal("--problem swirl --cells 16 --scheme weno --checkpoint b.ckpt"),
              "has point values");
}

TEST_CASE("a bump keeps its total, if it is narrower than the cells or on a periodic end") {
    const Laboratory lab;
    for (const char* grid : {"--cells 16", "--cells 8 --levels 7 --width 0.001"}) {
        lab.amr(fmt::format("--problem blast --dimensions 2 --until 0 --history h.csv {}", grid));
        CHECK(lab.column("h.csv", "total_energy")[0] == doctest::Approx(0.25).epsilon(1e-3));
    }
    lab.amr("--problem pulse --centre 0,0 --until 0 --history h.csv");
    CHECK(lab.column("h.csv", "total_q")[0] == doctest::Approx(std::numbers::pi / 400).scale(0));
    CHECK_HAS(lab.refusal("--problem blast --width 0.001"), "take more --cells or --levels");
}

TEST_CASE("every problem is drawn with its blocks") {
    const Laboratory lab;
    for (const char* problem :
         {"burgers", "swirl --cells 32", "vibe --cells 16 --normal y", "sphere --cells 16"}) {
        if (has_module("cairo")) {
            lab.amr(fmt::format("--problem {} --levels 1 --steps 1 --plot a.png", problem));
            CHECK(lab.read("a.png").starts_with("\x89PNG"));
        }
    }
}

TEST_CASE("a run that cannot be right is refused before it begins") {
    const Laboratory lab;
    lab.write("case.toml", "problem = 'blast'\nlevles = 2\n");
    for (const auto& [arguments, cause] :
         std::initializer_list<std::pair<const char*, const char*>>{
             {"", "name a --problem"},
             {"--config case.toml", "case.toml:2: key 'levles'"},
             {"--problem riemann --left 1,0", "expected 3 numbers"},
             {"--problem riemann --left 1,0,-1", "left: the pressure"},
             {"--problem riemann --gamma 1", "gamma must be above 1"},
             {"--problem riemann --cells 100", "take 104"},
             {"--problem riemann --boundaries periodic,outflow", "periodic at one end only"},
             {"--problem riemann --until nan", "--until"},
             {"--problem riemann --velocity 1", "--velocity does not apply"},
             {"--problem riemann --history h.csv --probe 2", "outside the domain"},
             {"--problem riemann --domain 1,2", "--jump lies outside"},
             {"--problem pulse --centre 5,5", "centre lies outside"},
             {"--problem riemann --levels 1 --region 1,5,6", "its x lies outside"},
             {"--problem swirl --dimensions 3", "this problem has 2"},
             {"--problem sphere -o plot", "written as .vtu"},
             {"--problem blast -o prisms.csv", "must be one of .plt"},
             {"--problem blast -o .", "is no plotfile"}}) {
        CHECK_HAS(lab.refusal(arguments), cause);
    }
    CHECK_HAS(lab.amr("--problem blast --cells 16384", "", 1), "blocks of 32768 cells need");
    CHECK_HAS(lab.amr("--problem blast --cells 512 --levels 2 --dry-run"), "forecast:");
}
