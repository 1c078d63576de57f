#include "../support/support.hpp"
#include "codelets.hpp"

#include <fmt/core.h>

using namespace telar;
using namespace telar::test;

TEST_CASE("a call that does not match its body does not compile") {
    if (!std::filesystem::exists(built("build.ninja"))) {
        skip("no build tree");
        return;
    }
    const auto compile = [](const char* body, const char* arguments) {
        const Folder folder;
        const auto source =
            folder.write("call.cpp", fmt::format(R"(#include <telar/runtime/tile.hpp>
            using namespace telar;
            struct Copy {{
                static constexpr auto name = "copy";
                static double cost(auto...) {{ return 1; }}
                static void cpu(In<double> from, Out<double> to) {{ {}; }}
            }};
            void call(Runtime& runtime, Tile<double> a, Tile<double> b, Tile<float> narrow) {{
                runtime.submit<Copy>({});
            }})",
                                                 body, arguments));
        return shell("LC_ALL=C c++ -std=c++20 -fsyntax-only -Iinclude " + source.string());
    };
    CHECK(compile("to[0] = from[0]", "a, b").status == 0);
    CHECK_HAS(compile("from[0] = to[0]", "a, b").output, "read-only");
    CHECK_HAS(compile("to[0] = from[0]", "a, narrow").output, "a tile of the same element type");
    CHECK_HAS(compile("to[0] = from[0]", "a").output, "one argument for each parameter");
}

TEST_CASE("misuse that StarPU would abort or hang on is an exception") {
    Runtime runtime;
    const Tile<double> a(runtime, 4);
    CHECK_HAS(message_of([&] { runtime.submit<Deposit>(a, 1.0); }),
              "deposit reads a tile that nothing has written");
    CHECK_HAS(message_of([&] { a.read(); }), "nothing has written");
    runtime.submit<Zero>(a);
    CHECK_HAS(message_of([&] { runtime.submit<AddRows>(a, a, 0); }), "pass it once");
    CHECK_HAS(message_of([&] { Tile<double>(runtime, 1, 1, 1); }), "rank 1, of 1 ranks");
    CHECK_HAS(message_of([&] { Tile<double>(runtime, SIZE_MAX / 2, 4); }), "no memory holds");
    CHECK_HAS(message_of([&] { submit_split<Visit>(runtime, {5, 1}, a, 1.0); }),
              "a grid of 5 rows");
    const std::array<double, 2> array{};
    CHECK_HAS(
        message_of([&] { runtime.submit<Zero>(Tiled<double>::borrow(runtime, array, 2)[0]); }),
        "borrowed");
    {
        const auto host = a.read();
        CHECK_HAS(message_of([&] { runtime.submit<Zero>(a); }), "the host still holds");
        CHECK_HAS(message_of([&] { a.write(); }), "the host still holds");
    }
    runtime.submit<Deposit>(a, 1.0);
    CHECK(a.read()[3] == 1);
}

TEST_CASE("a task that cannot fit is refused") {
    Runtime runtime;
    const Tile<double> huge(runtime, std::size_t{1} << 45);
    CHECK_HAS(message_of<Error>([&] { runtime.submit<Zero>(huge); }), "use smaller tiles");
    CHECK_HAS(message_of<Error>([&] { huge.write(); }), "does not fit");
    CHECK_HAS(message_of([&] { huge.read(); }), "nothing has written");
}

TEST_CASE("a task too large for the GPU runs on a core") {
    if (has_gpu()) {
        const Outcome outcome =
            shell("STARPU_LIMIT_CUDA_MEM=64 " + inner("a tile of 128 MiB is zeroed"));
        CHECK_MESSAGE(outcome.status == 0, outcome.output);
        CHECK_HAS(
            shell("STARPU_LIMIT_CUDA_MEM=64 TELAR_CPUS=0 " + inner("a tile of 128 MiB is zeroed"))
                .output,
            "use smaller tiles");
    }
}

TEST_CASE("a task above StarPU's own memory limit is refused") {
    CHECK_HAS(shell("STARPU_LIMIT_CPU_MEM=64 TELAR_GPUS=0 " + inner("a tile of 128 MiB is zeroed"))
                  .output,
              "use smaller tiles");
}

TEST_CASE("a tile of 128 MiB is zeroed" * doctest::skip()) {
    Runtime runtime;
    const Tile<double> tile(runtime, 1 << 24);
    runtime.submit<Zero>({.where = Where::gpu}, tile);
    CHECK(std::ranges::count(tile.read(), 0) == 1 << 24);
}

TEST_CASE("bad options are refused") {
    CHECK_HAS(message_of([] { Runtime({.cpus = 0, .gpus = 0}); }), "no worker");
    CHECK_HAS(message_of([] { Runtime({.cpus = -1}); }), "negative");
    CHECK_HAS(message_of([] { Runtime({.cpus = 100'000}); }), "allows");
    CHECK_HAS(message_of([] { Runtime({.gpus = 100}); }), "100 GPUs were asked for");
    CHECK_HAS(message_of([] { Runtime({.scheduler = "best"}); }), "choose from lws");
}
