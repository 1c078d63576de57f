#include "../support/support.hpp"

#include <telar/tuning/knobs.hpp>

using namespace telar::tuning;

TEST_CASE("the cheapest legal settings are chosen around those that are fixed") {
    const Space space{
        {{"tile", {"1", "4", "9"}}, {"order", {"2", "3"}}, {"free", {"first", "second"}}},
        [](const Settings& s) {
            return std::abs(std::stod(s.at("tile")) * std::stod(s.at("order")) - 13);
        }};
    CHECK(candidates(space.knobs).size() == 12);
    CHECK(choose(space) == Settings{{"tile", "4"}, {"order", "3"}, {"free", "first"}});
    CHECK(choose(space, {{"tile", "9"}}).at("order") == "2");
    CHECK_HAS(telar::test::message_of([&] { choose(space, {{"tile", "5"}}); }),
              "it can be 1, 4, 9");
    CHECK_HAS(telar::test::message_of([&] { choose(space, {{"size", "1"}}); }),
              "no knob named 'size'");
}
