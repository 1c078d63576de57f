#include "../support/support.hpp"
#include "codelets.hpp"

#include <thread>

using namespace telar;
using namespace telar::test;

namespace {

std::atomic<bool> gate_open;
std::atomic<int> finished;

struct Gate {
    static constexpr auto name = "gate";
    static double cost(auto...) { return 1; }
    static void cpu(Out<int>) { gate_open.wait(false); }
};

struct Break {
    static constexpr auto name = "break";
    static double cost(auto...) { return 1; }
    static void cpu(InOut<int>) { throw std::out_of_range("any type reaches the caller"); }
};

struct Ticket {
    static constexpr auto name = "ticket";
    static double cost(auto...) { return 1; }
    static void cpu(Out<int> turn, In<int>, int microseconds) {
        std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
        turn[0] = finished++;
    }
};

} // namespace

TEST_CASE("ready tasks run in the order of their priorities") {
    for (const char* scheduler : {"lws", "dmdas"}) {
        Runtime runtime({.cpus = 1, .gpus = 0, .scheduler = scheduler});
        gate_open = false;
        finished = 0;
        const Tile<int> gate(runtime, 1);
        const Tiled<int> turns(runtime, 4, 1);
        runtime.submit<Gate>(gate);
        for (std::size_t task = 0; const int priority : {0, 5, -3, 2}) {
            runtime.submit<Ticket>({.priority = priority}, turns[task++], gate, 0);
        }
        gate_open = true;
        gate_open.notify_all();
        CHECK(turns.gather() == std::vector{2, 0, 3, 1});
    }
}

TEST_CASE("submission never runs further ahead than its bound") {
    Runtime runtime({.cpus = 1, .gpus = 0, .most_pending_tasks = 16});
    finished = 0;
    const Tile<int> input(runtime, 1);
    const Tile<int> turn(runtime, 1);
    input.write()[0] = 0;
    int lead = 0;
    for (int submitted = 1; submitted <= 300; ++submitted) {
        runtime.submit<Ticket>(turn, input, 200);
        lead = std::max(lead, submitted - finished);
    }
    CHECK(lead <= 16);
    CHECK(turn.read()[0] == 299);
}

TEST_CASE("the graph, the timeline, the statistics and the progress tell what ran") {
    double progress = 0;
    Runtime runtime({.gpus = 0,
                     .record_timeline = true,
                     .record_graph = true,
                     .on_progress = [&](double flops) { progress = flops; }});
    const Tile<double> a(runtime, 5);
    const Tile<double> b(runtime, 5);
    runtime.submit<Zero>(a);
    runtime.submit<Deposit>(a, 1.0);
    runtime.submit<Deposit>(a, 2.0);
    runtime.submit<Zero>(b);
    runtime.submit<AddRows>(b, a, 0);
    runtime.submit<Zero>(a);
    runtime.wait();

    using Edges = decltype(Graph::edges);
    CHECK(runtime.graph().edges == Edges{{0, 1}, {0, 2}, {1, 4}, {2, 4}, {3, 4}, {4, 5}});
    CHECK(runtime.graph().nodes[4].name == std::string("add_rows"));
    REQUIRE(runtime.timeline().size() == 6);
    CHECK(runtime.timeline()[4].name == std::string("add_rows"));
    WorkerLoad total;
    for (const WorkerLoad& load : runtime.statistics().workers) {
        total.tasks += load.tasks;
        total.flops += load.flops;
    }
    CHECK(total.tasks == 6);
    CHECK(total.flops == 7);
    CHECK(progress >= 1);
}

TEST_CASE("the tasks that follow a failed one are skipped") {
    Runtime runtime({.gpus = 0});
    finished = 0;
    const Tile<int> input(runtime, 1);
    input.write()[0] = 0;
    runtime.submit<Break>(input);
    runtime.submit<Ticket>(Tile<int>(runtime, 1), input, 0);
    CHECK_THROWS_AS(runtime.wait(), std::out_of_range);
    CHECK(finished == 0);
}

TEST_CASE("a tile keeps its runtime alive") {
    const Tile<double> tile = [] {
        Runtime runtime;
        Tile<double> result(runtime, 1);
        runtime.submit<Zero>(result);
        runtime.submit<Deposit>(result, 4.0);
        return result;
    }();
    CHECK(tile.read()[0] == 4);
    CHECK_HAS(message_of<Error>([] { Runtime(); }), "one runtime at a time");
}
