#include "../support/support.hpp"
#include "codelets.hpp"

#include <fmt/core.h>
#include <sched.h>

using namespace telar;
using namespace telar::test;

namespace {

/// The numbers that follow `label` in a command's output.
std::vector<int> numbers(const std::string& command, const std::string& label) {
    const Outcome outcome = shell("export TELAR_GPUS=0; " + command);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    std::vector<int> found;
    for (std::size_t at = 0; (at = outcome.output.find(label, at)) != std::string::npos;) {
        at += label.size();
        found.push_back(std::stoi(outcome.output.substr(at)));
    }
    return found;
}

} // namespace

TEST_CASE("every tile visits every rank" * doctest::skip()) {
    Runtime runtime({.cpus = 1});
    const std::size_t before = peak_memory_bytes();
    constexpr std::size_t rows = 1 << 19;
    const Tiled<double> data(runtime, 192 * rows, rows); // 768 MiB
    const Tiled<double> sums(runtime, runtime.ranks() * rows, rows);
    sums.generate([](std::size_t) { return 0; });
    data.generate([](std::size_t) { return 1; });
    for (const Tile<double>& tile : data) {
        for (const Tile<double>& sum : sums) {
            runtime.submit<AddRows>(sum, tile, 0);
        }
        tile.flush();
    }
    CHECK(sums[0].read()[rows - 1] == 192);
    runtime.wait();
    fmt::print("MiB: {}\n", (peak_memory_bytes() - before) >> 20);
}

TEST_CASE("each rank's memory falls with the rank count") {
    for (const int ranks : {1, 2, 3}) {
        const std::vector<int> peaks =
            numbers(mpirun(ranks) + inner("every tile visits every rank"), "MiB: ");
        REQUIRE(std::ssize(peaks) == ranks);
        CHECK(std::ranges::min(peaks) >= 768 / ranks);
        CHECK(std::ranges::max(peaks) <= 768 / ranks + 96);
    }
}

TEST_CASE("a fast rank streams tiles to a slow one" * doctest::skip()) {
    Runtime runtime({.cpus = 1});
    const std::size_t before = peak_memory_bytes();
    for (const std::size_t rows : {7'000, 500'000}) {
        const Tile<double> sum(runtime, rows, 1, 1);
        runtime.submit<Zero>(sum);
        for (std::size_t sent = 0; sent < 50'000'000; sent += rows) { // 400 MB
            const Tile<double> part(runtime, rows);
            runtime.submit<Zero>(part);
            for (int use = 0; use < 3; ++use) {
                runtime.submit<AddRows>(sum, part, 0);
            }
        }
        CHECK(sum.read()[0] == 0);
    }
    fmt::print("MiB: {}\n", (peak_memory_bytes() - before) >> 20);
}

TEST_CASE("neither end of a stream of short-lived tiles piles them up") {
    const std::vector<int> peaks =
        numbers(mpirun(2) + inner("a fast rank streams tiles to a slow one"), "MiB: ");
    REQUIRE(peaks.size() == 2);
    CHECK(std::ranges::max(peaks) < 150);
}

TEST_CASE("the cores of this rank are listed" * doctest::skip()) {
    const Runtime runtime;
    cpu_set_t set;
    sched_getaffinity(0, sizeof(set), &set);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &set)) {
            fmt::print("thread: {}\n", cpu);
        }
    }
    CHECK(runtime.cpus() > 0);
}

TEST_CASE("under a plain mpirun two ranks share out all the cores") {
    if (Runtime({.gpus = 0}).machine().cores < 2) {
        skip("one core");
        return;
    }
    const std::string list = inner("the cores of this rank are listed");
    std::vector<int> shared = numbers("mpirun --allow-run-as-root -np 2 " + list, "thread: ");
    std::ranges::sort(shared);
    CHECK(shared == numbers(list, "thread: "));
    CHECK(numbers("mpirun --allow-run-as-root -np 1 " + list, "thread: ") == shared);
    CHECK(numbers("mpirun --allow-run-as-root -np 1 --bind-to core " + list, "thread: ").size() <
          shared.size());
}

TEST_CASE("the last rank throws while the others wait for it" * doctest::skip()) {
    Runtime runtime;
    const Tile<double> tile(runtime, 1, 1, runtime.ranks() - 1);
    if (runtime.rank() == tile.owner()) {
        throw Error("only this rank has bad luck");
    }
    runtime.submit<Zero>(tile);
    tile.read();
    fmt::print("a rank went on\n");
}

TEST_CASE("an error on one rank ends all ranks") {
    const Outcome outcome = shell("TELAR_GPUS=0 " + mpirun(3) +
                                  inner("the last rank throws while the others wait for it"));
    CHECK(outcome.status == 1);
    CHECK_HAS(outcome.output, "only this rank has bad luck");
    CHECK(outcome.output.find("a rank went on") == std::string::npos);
}
