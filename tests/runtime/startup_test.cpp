#include "../support/support.hpp"

#include <telar/runtime/runtime.hpp>

#include <fmt/core.h>

using namespace telar;
using namespace telar::test;

TEST_CASE("the runtime starts where the home cannot be written, and leaves nothing behind") {
    const Folder temporary;
    // Nobody, not even root, can make a folder under a file.
    for (const char* home : {"HOME=/dev/null", "-u HOME"}) {
        const Outcome outcome =
            shell(fmt::format("TMPDIR={} env -u XDG_CACHE_HOME {} {}", temporary.path().string(),
                              home, built("examples/pi").string()));
        CHECK(outcome.output == "pi = 3.141592653590\n");
        CHECK(std::filesystem::is_empty(temporary.path()));
    }
}

TEST_CASE("six cold starts at once all work") {
    for (int round = 0; round < 3; ++round) {
        const Folder cache;
        const Outcome outcome =
            shell(fmt::format("for i in 1 2 3 4 5 6; do XDG_CACHE_HOME={} {} & done | uniq -c",
                              cache.path().string(), built("examples/pi").string()));
        CHECK(outcome.output == "      6 pi = 3.141592653590\n");
    }
}

TEST_CASE("the workers follow the inherited affinity") {
    CHECK_HAS(shell("taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') " +
                    built("apps/telar").string() + " info --gpus 0")
                  .output,
              "workers    1 CPU");
}

TEST_CASE("the quota is the tightest among the enclosing control groups") {
    const Folder root;
    SUBCASE("version 2") {
        root.write("cpu.max", "max 100000\n");
        root.write("job/cpu.max", "250000 100000\n");
        root.write("job/step/cpu.max", "400000 100000\n");
        root.write("job/step/memory.max", "1048576\n");
        root.write("self", "0::/job/step\n");
    }
    SUBCASE("version 1, inside a container, whose own group is the root") {
        root.write("cpu,cpuacct/cpu.cfs_quota_us", "125000\n");
        root.write("cpu,cpuacct/cpu.cfs_period_us", "50000\n");
        root.write("memory/memory.limit_in_bytes", "1048576\n");
        root.write("self", "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n");
    }
    const Quota quota = read_quota(root.path(), root / "self");
    CHECK(quota.cores == 2.5);
    CHECK(quota.memory_bytes == 1048576);
}

TEST_CASE("an unlimited control group sets no quota") {
    const Folder root;
    root.write("cpu/cpu.cfs_quota_us", "-1\n");
    root.write("cpu/cpu.cfs_period_us", "100000\n");
    root.write("memory.max", "max\n");
    const Quota quota = read_quota(root.path(), root.write("self", "1:cpu:/\n0::/\n"));
    CHECK(!quota.cores);
    CHECK(!quota.memory_bytes);
}

TEST_CASE("a quota of one core gives one worker") {
    // The control groups that the program sees are a mock, in a mount namespace of its own.
    if (shell("unshare -rm mount -t tmpfs none /sys/fs/cgroup").status != 0) {
        skip("no mount namespaces");
        return;
    }
    CHECK_HAS(shell(fmt::format("unshare -rm sh -c 'mount -t tmpfs none /sys/fs/cgroup && mkdir "
                                "/sys/fs/cgroup/cpu && "
                                "echo 150000 100000 | tee /sys/fs/cgroup/cpu.max "
                                "/sys/fs/cgroup/cpu/cpu.max && {} info --gpus 0'",
                                built("apps/telar").string()))
                  .output,
              "workers    1 CPU");
}

TEST_CASE("a small job leaves the GPU asleep") {
    if (has_gpu()) {
        CHECK(Runtime({.expected_flops = 1e6}).gpus() == 0);
        CHECK(Runtime({.expected_flops = 1e14}).gpus() > 0);
    }
}
