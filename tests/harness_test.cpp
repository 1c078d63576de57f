// Runs the suite "graphs", and the examples, on every kind of machine that this one can stand in
// for. To send a graph through it, put its test in that suite and give it a default Runtime.

#include "support/support.hpp"

#include <fmt/core.h>

using namespace telar::test;

namespace {

/// `prefix` is the environment and the launcher; the workers' line of `telar info` must hold
/// `workers`.
void run_graphs(const std::string& prefix, const char* workers, const std::string& filter = "") {
    const Folder sampling;
    const auto run = [&](const char* program, const char* arguments) {
        const Outcome outcome =
            shell(fmt::format("export STARPU_PERF_MODEL_DIR={}; {} {} {}", sampling.path().string(),
                              prefix, built(program).string(), arguments));
        CHECK_MESSAGE(outcome.status == 0, std::string(program), "\n", outcome.output);
        return outcome.output;
    };
    CHECK_HAS(run("apps/telar", "info"), workers);
    const std::string tally =
        "\n" + run("tests/telar-tests", ("--test-suite=graphs " + filter).c_str());
    CHECK_HAS(tally, " passed, 0 failed");
    CHECK(tally.find("\n0 passed") == std::string::npos);
    CHECK_HAS(run("examples/pi", ""), "pi = 3.14159265359");
    run("examples/conjugate_gradients", "20 5");
    run("examples/reduction_tree", "100 1e4");
}

} // namespace

TEST_SUITE("harness") {
    TEST_CASE("the graphs run on one worker") {
        run_graphs("TELAR_CPUS=1 TELAR_GPUS=0", "1 CPU, 0 GPU");
    }

    TEST_CASE("the graphs run under three schedulers") {
        for (const char* scheduler : {"lws", "dmdas", "random"}) {
            INFO(std::string(scheduler));
            run_graphs(fmt::format("TELAR_CPUS=2 TELAR_SCHEDULER={}", scheduler), scheduler);
        }
    }

    TEST_CASE("the graphs run on two memory nodes") {
        const std::string nodes =
            "HWLOC_SYNTHETIC='pack:2 numa:1 core:1 pu:1' HWLOC_COMPONENTS=synthetic,stop "
            "STARPU_USE_NUMA=1 TELAR_GPUS=0 ";
        run_graphs(nodes, "2 CPU");
        const Outcome copies = shell(nodes + inner("tiles are copied between memory nodes"));
        CHECK_MESSAGE(copies.status == 0, copies.output);
    }

    TEST_CASE("the graphs run on two ranks") {
        run_graphs("TELAR_GPUS=0 " + mpirun(2), "rank       1");
    }

    TEST_CASE("the graphs run on three ranks") {
        run_graphs("TELAR_GPUS=0 " + mpirun(3), "rank       2");
    }

    TEST_CASE("the graphs run on a GPU, alone and beside cores") {
        if (has_gpu()) {
            run_graphs("TELAR_GPUS=1 TELAR_CPUS=0", "0 CPU, 1 GPU");
            run_graphs("TELAR_GPUS=1", "1 GPU");
        }
    }

    TEST_CASE("the graphs run on two ranks that share a GPU") {
        if (has_gpu()) {
            run_graphs("CUDA_VISIBLE_DEVICES=0 " + mpirun(2), "1 GPU");
        }
    }

    TEST_CASE("the graphs run on four virtual GPUs") {
        if (has_gpu()) {
            const std::string shim = "LD_PRELOAD=" + built("tests/libvirtual-gpus.so").string();
            run_graphs(shim + " TELAR_CPUS=0", "4 GPU");
            run_graphs(shim + " TELAR_CPUS=2", "4 GPU");
        }
    }

    TEST_CASE("the graphs pass compute-sanitizer") {
        if (!has_gpu()) {
            return;
        }
        if (shell("command -v compute-sanitizer").status != 0) {
            skip("no compute-sanitizer");
            return;
        }
        const auto check = [](const char* tool, const char* filter) {
            run_graphs(
                fmt::format(
                    "TELAR_GPUS=1 TELAR_CPUS=0 compute-sanitizer --error-exitcode 9 --tool {}",
                    tool),
                "1 GPU", filter);
        };
        // In parts, each within a command's two minutes. The kernels of the first four parts share
        // no memory between threads, and take longer under racecheck.
        check("memcheck", "'--source-file=*acoustics*'");
        check("memcheck", "'--source-file=*antenna*'");
        check("memcheck", "'--source-file=*dense*,*tasks/matrix*'");
        check("memcheck", "'--source-file=*tasks/terrain*,*climate*'");
        const char* rest = "'--source-file-exclude=*gravity*,*nbody*,*acoustics*,*antenna*,*dense*,"
                           "*tasks/matrix*,*tasks/terrain*,*climate*,*river*,*tasks/amr*'";
        for (const char* part : {"'--source-file=*gravity*'", "'--source-file=*river*'",
                                 "'--source-file=*nbody*'", "'--source-file=*tasks/amr*'", rest}) {
            check("memcheck", part);
            check("racecheck", part);
        }
    }
}
