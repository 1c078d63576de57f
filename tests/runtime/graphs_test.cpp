#include "../support/support.hpp"
#include "codelets.hpp"

#include <telar/runtime/crew.hpp>

#include <numeric>
#include <random>

using namespace telar;
using namespace telar::test;

TEST_SUITE("graphs") {
    TEST_CASE("a chain keeps its tasks' order and their tiles, and spares a GPU most tasks") {
        Runtime runtime;
        const Hints on_gpu{0, Where::gpu};
        const Tile<double> one(runtime, 1);
        const Tile<double> sum(runtime, 1);
        std::ranges::fill(one.write(), 1);
        runtime.chain([&] {
            runtime.submit<Zero>(on_gpu, sum);
            // More tiles than one task takes, each gone before the chain ends. Some are elsewhere.
            for (int step = 1; step <= 400; ++step) {
                const Tile<double> copy(runtime, 1, 1, step % 190 == 0 ? runtime.ranks() - 1 : 0);
                runtime.submit<Zero>(on_gpu, copy);
                runtime.submit<AddRows>(on_gpu, copy, one, 0);
                runtime.submit<AddRows>(on_gpu, copy, sum, 0);
                runtime.submit<Zero>(step == 170 ? Hints{0, Where::cpu} : on_gpu, sum);
                runtime.submit<AddRows>(on_gpu, sum, copy, 0);
                if (step == 10) {
                    CHECK(sum.read()[0] == 10);
                }
            }
        });
        CHECK(sum.read()[0] == 400);
        runtime.wait();
        std::size_t tasks = 0;
        std::ranges::for_each(runtime.statistics().workers,
                              [&](const WorkerLoad& load) { tasks += load.tasks; });
        CHECK((runtime.gpus() == 0 || tasks < 50));
    }

    TEST_CASE("random graphs give the result of their program order") {
        Runtime runtime({.most_pending_tasks = 64});
        std::mt19937 random(1);
        // The larger tiles are above the size that MPI sends eagerly.
        for (const std::size_t size : {3, 20'000}) {
            constexpr std::size_t count = 7;
            const Tiled<unsigned> tiles(runtime, count * size, size);
            std::vector<unsigned> expected(count * size);
            std::iota(expected.begin(), expected.end(), 0);
            tiles.generate([](std::size_t index) { return index; });
            for (unsigned step = 0; step < 120; ++step) {
                const std::size_t y = random() % count;
                const std::size_t x = (y + 1 + random() % (count - 1)) % count;
                const auto where = static_cast<Where>(random() % 3);
                runtime.submit<Fold>({static_cast<int>(random() % 3), where}, tiles[y],
                                     2 * step + 3, tiles[x]);
                for (std::size_t i = 0; i < size; ++i) {
                    expected[y * size + i] =
                        (2 * step + 3) * expected[y * size + i] + expected[x * size + i];
                }
                if (random() % 4 == 0) {
                    tiles[random() % count].flush();
                }
                if (step % 40 == 0) {
                    CHECK(tiles[x].read()[size - 1] == expected[x * size + size - 1]);
                }
            }
            CHECK(tiles.gather() == expected);
        }
    }

    TEST_CASE("tiled arrays of awkward sizes come back whole") {
        Runtime runtime;
        for (const std::size_t rows : {0, 1, 4, 5, 11}) {
            const Tiled<int> tiles(runtime, rows, 4, 3);
            tiles.generate([](std::size_t index) { return static_cast<int>(index); });
            std::vector<int> expected(3 * rows);
            std::iota(expected.begin(), expected.end(), 0);
            CHECK(tiles.gather() == expected);
        }
        const Tile<double> empty(runtime, 0);
        runtime.submit<Zero>(empty);
        CHECK(empty.read().size() == 0);
    }

    TEST_CASE("a task reads across the tiles of an array, or some of them") {
        Runtime runtime;
        const Tiled<unsigned> array(runtime, 300, 7, 2);
        array.generate([](unsigned index) { return index; });
        const Tile<unsigned> all(runtime, 100);
        const Tile<unsigned> some(runtime, 100);
        runtime.submit<Pick>(all, array);
        runtime.submit<Pick>(some, array.only(TileSet().set(1).set(42)));
        const auto from_all = all.read();
        const auto from_some = some.read();
        for (unsigned i = 0; i < 100; ++i) {
            CHECK(from_all[i] == 6 * i + 1);
            CHECK(from_some[i] == (i == 3 || i == 4 || i >= 98 ? 6 * i + 1 : 0));
        }
        CHECK_HAS(message_of([&] { runtime.submit<Pick>(all, Tiled<unsigned>(runtime, 300, 2)); }),
                  "128 tiles");
    }

    TEST_CASE("a crew takes each index once, and hands back an exception") {
        Runtime runtime;
        std::vector<int> visits(200'001);
        Crew(runtime).each(visits.size(), [&](std::size_t index) { ++visits[index]; });
        CHECK(std::ranges::count(visits, 1) == visits.size());
        const auto fail_once = [](Range range) {
            if (range.begin == 21) {
                throw InputError("run 3");
            }
        };
        CHECK(message_of([&] { Crew(runtime).share(100, 7, fail_once); }) == "run 3");
        runtime.wait();
    }

    TEST_CASE("the host's access is for the owner to write, and for the ranks named to read") {
        Runtime runtime;
        const int last = runtime.ranks() - 1;
        const Tile<double> tile(runtime, 2, 1, last);
        for (const double value : {3.0, 4.0}) {
            std::ranges::fill(tile.write(), value);
            runtime.submit<Deposit>(tile, 1.0);
            const auto host = tile.read(0);
            REQUIRE(host.size() == (runtime.rank() == 0 ? 2 : 0));
            CHECK(std::ranges::count(host, value + 1) == host.size());
        }
        CHECK(tile.write().size() == (runtime.rank() == last ? 2 : 0));
    }

    TEST_CASE("a borrowed array may be freed as soon as its tiles are gone") {
        Runtime runtime;
        const Tiled<unsigned> sums(runtime, 30'000, 10'000);
        sums.generate([](std::size_t) { return 0; });
        {
            std::vector<unsigned> array(30'000, 7);
            {
                const auto tiles = Tiled<unsigned>::borrow(runtime, array, 10'000);
                for (int step = 0; step < 90; ++step) {
                    runtime.submit<Fold>(sums[step % 3], 1, tiles[step / 30]);
                }
            }
            std::ranges::fill(array, 0);
        }
        CHECK(sums.gather() == std::vector<unsigned>(30'000, 210));
    }

    TEST_CASE("commuting sums lose nothing") {
        Runtime runtime;
        const Tile<double> total(runtime, 1000, 1, runtime.ranks() - 1);
        runtime.submit<Zero>(total);
        for (int amount = 1; amount <= 100; ++amount) {
            runtime.submit<Deposit>({.where = static_cast<Where>(amount % 3)}, total, amount);
        }
        CHECK(std::ranges::count(total.read(), 5050) == 1000);
    }

    TEST_CASE("a reduction has the bits of its fixed tree") {
        Runtime runtime;
        const std::vector<double> v{1e16, 1, -1e16, 3, 0.1, 1e-3, 7};
        const Tiled<double> parts(runtime, v.size(), 1);
        parts.generate([&](std::size_t index) { return v[index]; });
        const double sum = reduce(runtime, {parts.begin(), parts.end()}).read()[0];
        CHECK(sum == ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + v[6]));
        CHECK(sum != std::accumulate(v.begin(), v.end(), 0.0));
    }

    TEST_CASE("reproducible sums add in program order") {
        Runtime runtime({.reproducible = true});
        const Tile<double> total(runtime, 1);
        runtime.submit<Zero>(total);
        double expected = 0;
        for (int term = 0; term < 200; ++term) {
            const double amount = std::pow(-1.37, term % 61);
            runtime.submit<Deposit>({.priority = term}, total, amount);
            expected += amount;
        }
        CHECK(total.read()[0] == expected);
    }

    TEST_CASE("each scratch is the task's own") {
        Runtime runtime;
        for (const std::size_t size : {1, 17, 300'000}) {
            const Tiled<double> x(runtime, 3 * size, size);
            x.generate([&](std::size_t index) { return static_cast<double>(index % size); });
            const Tiled<double> totals(runtime, 3, 1);
            for (std::size_t tile = 0; tile < 3; ++tile) {
                runtime.submit<ThroughScratch>(totals[tile], x[tile], size, size);
            }
            const std::size_t expected = (size - 1) * size * (size + 1) / 3;
            CHECK(totals.gather() == std::vector(3, static_cast<double>(expected)));
        }
    }

    TEST_CASE("a refusal is the same on every rank, and loses nothing") {
        Runtime runtime;
        const int last = runtime.ranks() - 1;
        const Tile<double> x(runtime, 1, 1, last);
        const Tile<double> total(runtime, 1, 1, last);
        std::ranges::fill(total.write(), 5);
        {
            const auto host = x.write();
            std::ranges::fill(host, 1);
            CHECK_HAS(message_of([&] { runtime.submit<Deposit>(x, 1.0); }), "the host still holds");
        }
        CHECK_HAS(
            message_of<Error>([&] { runtime.submit<ThroughScratch>(total, x, 1ULL << 45, 1); }),
            "use smaller tiles");
        CHECK_HAS(message_of([&] { runtime.submit<AddRows>(total, x, 1); }), "does not fit");
        CHECK(total.read()[0] == 5);
    }

    TEST_CASE("an exception that all ranks get may leave the runtime's scope") {
        CHECK_HAS(message_of<NumericalError>([] {
                      Runtime runtime;
                      const Tile<double> tile(runtime, 1);
                      runtime.submit<Zero>(tile);
                      runtime.submit<Fail>(tile);
                      runtime.wait();
                  }),
                  "the pivot is zero");
        CHECK(Runtime().ranks() >= 1);
    }

    TEST_CASE("a codelet's exception reaches the caller on every rank, and the runtime goes on") {
        Runtime runtime;
        const Tile<double> failing(runtime, 1, 1, runtime.ranks() - 1);
        const Tile<double> downstream(runtime, 1);
        for (const bool by_reading : {true, false}) {
            runtime.submit<Zero>(failing);
            runtime.submit<Zero>(downstream);
            runtime.submit<Fail>(failing);
            runtime.submit<AddRows>(downstream, failing, 0);
            CHECK_HAS(message_of<NumericalError>(
                          [&] { by_reading ? void(downstream.read(0)) : runtime.wait(); }),
                      "the pivot is zero");
        }
        runtime.submit<Zero>(downstream);
        runtime.submit<Deposit>(downstream, 2.0);
        CHECK(downstream.read()[0] == 2);
    }
}

TEST_CASE("tiles are copied between memory nodes" * doctest::skip()) {
    Runtime runtime({.scheduler = "random"});
    const Tile<double> total(runtime, 1000);
    runtime.submit<Zero>(total);
    for (int step = 0; step < 200; ++step) {
        runtime.submit<Deposit>(total, 1.0);
    }
    CHECK(total.read()[999] == 200);
    runtime.wait();
    CHECK(runtime.statistics().bytes_copied >= 8000);
}
