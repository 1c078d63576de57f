#include "../../support/support.hpp"

#include <telar/tasks/river/channel.hpp>

#include <complex>
#include <numbers>

namespace telar::test {
namespace {

using namespace river;

/// At a depth of 3 m in the straight river.
const double uniform_flow = 300 * std::pow(300.0 / 106, 2.0 / 3) * std::sqrt(2e-4) / 0.03;

/// 100 km long, with a section each 500 m.
std::vector<Section> straight(double side = 0) {
    std::vector<Section> sections;
    for (std::size_t at = 0; at <= 200; ++at) {
        sections.push_back({std::to_string(at),
                            trapezoid(0.1 * static_cast<double>(200 - at), 100, side, 0.03),
                            at < 200 ? std::optional(at + 1) : std::nullopt, 500});
    }
    sections[0].inflow = {{0}, {uniform_flow}};
    return sections;
}

std::span<const Reading> last_row(const ChannelRun& run, std::size_t sections = 201) {
    REQUIRE(run.failure == "");
    return std::span(run.readings).last(sections);
}

} // namespace

TEST_CASE("uniform flow stays uniform, and backwater follows its equation") {
    Runtime runtime;
    CHECK(uniform_flow == doctest::Approx(282.960137).epsilon(2e-9));
    for (const bool linear : {false, true}) {
        const ChannelRun run = flow_down(runtime, straight(), {}, {{linear, 0.6, 300}, 50});
        CHECK(count_nodes(straight(), {}) == 201);
        for (const Reading& reading : last_row(run)) {
            CHECK(std::abs(reading.depth / 3 - 1) < 1e-12);
            CHECK(std::abs(reading.discharge / uniform_flow - 1) < 1e-12);
        }
        const ChannelRun held =
            flow_down(runtime, straight(), {.stage = {{0}, {5}}}, {{linear, 0.6, 600}, 500});
        for (const auto& [at, depth] :
             {std::pair{190, 4.245706}, {180, 3.657592}, {160, 3.107372}, {120, 3.001319}}) {
            CHECK(std::abs(last_row(held)[at].depth - depth) < 1e-4);
        }
    }
}

TEST_CASE("a small wave fades and lags as linear theory says") {
    Runtime runtime;
    std::vector<Section> sections = straight();
    constexpr double frequency = 2 * std::numbers::pi / 21600;
    sections[0].inflow = {};
    for (int step = 0; step <= 720; ++step) {
        sections[0].inflow.times.push_back(300 * step);
        sections[0].inflow.values.push_back(uniform_flow *
                                            (1 + 1e-3 * std::sin(frequency * 300 * step)));
    }
    for (const auto& [scheme, ratio] : {std::pair{Scheme{false, 0.5, 300}, 0.34033},
                                        {{false, 0.6, 300}, 0.33560},
                                        {{true, 1, 300}, 0.32290}}) {
        const ChannelRun run = flow_down(runtime, sections, {}, {scheme, 720});
        std::complex<double> wave;
        for (std::size_t step = 649; step <= 720; ++step) {
            wave +=
                (run.readings[201 * step + 40].discharge / uniform_flow - 1) / (36 * 1e-3) *
                std::polar(1.0, std::numbers::pi / 2 - frequency * 300 * static_cast<double>(step));
        }
        CHECK(std::abs(std::abs(wave) - ratio) < 2e-5);
        CHECK((scheme.theta > 0.5 || std::abs(-std::arg(wave) / frequency - 8572.6) < 10));
        CHECK(std::abs(run.balance.relative()) < 1e-12);
    }
}

TEST_CASE("two equal tributaries act as one river of twice their conveyance") {
    Runtime runtime;
    const Series flood{{0, 1e4, 3e4}, {20, 200, 20}};
    const auto river = [&](bool forked) {
        const std::vector<SurveyPoint> twins{
            {0, 12, 0.03}, {20, 2, 0.03}, {40, 12, 0.03, true}, {60, 2, 0.03}, {80, 12, 0.03}};
        const auto lowered = [&](double drop) {
            std::vector<SurveyPoint> points = twins;
            std::ranges::for_each(points, [&](SurveyPoint& point) { point.height -= drop; });
            return surveyed(points);
        };
        std::vector<Section> sections{{"mouth", lowered(4)},
                                      {"junction", lowered(2), 0, 8000, 1e5}};
        sections[0].inflow = {{0, 2e4}, {0, 15}};
        for (int arm = 0; arm < (forked ? 2 : 1); ++arm) {
            sections.push_back({"end", forked ? trapezoid(0, 0, 2, 0.03) : lowered(2), 1, 0});
            sections.push_back({"head", forked ? trapezoid(2, 0, 2, 0.03) : lowered(0),
                                sections.size() - 1, 8000, 0, flood});
            std::ranges::for_each(sections.back().inflow.values,
                                  [&](double& flow) { flow /= forked ? 2 : 1; });
        }
        const ChannelRun run =
            flow_down(runtime, sections, {.rating = {{-2, 0, 10}, {0, 10, 900}}}, {{}, 300, 400});
        CHECK(std::abs(run.balance.relative()) < 1e-12);
        CHECK(run.balance.stored > 0.1 * run.balance.inflow);
        return last_row(run, sections.size())[1];
    };
    const Reading one = river(false);
    const Reading two = river(true);
    CHECK(two.depth == doctest::Approx(one.depth).epsilon(1e-11));
    CHECK(two.discharge == doctest::Approx(one.discharge).epsilon(1e-11));
}

TEST_CASE("both schemes agree on a flood in a narrowing river") {
    Runtime runtime;
    const std::vector<Section> sections{
        {"head", trapezoid(3, 90, 1, 0.03), 1, 1e4, 0, {{0, 1e4}, {100, 400}}},
        {"mouth", trapezoid(0, 30, 3, 0.04)}};
    const ChannelRun box = flow_down(runtime, sections, {}, {{false, 0.5, 10}, 1000});
    const ChannelRun linear = flow_down(runtime, sections, {}, {{true, 1, 10}, 1000});
    CHECK(last_row(linear, 2)[0].depth == doctest::Approx(last_row(box, 2)[0].depth).epsilon(3e-4));
    CHECK(last_row(linear, 2)[1].discharge ==
          doctest::Approx(last_row(box, 2)[1].discharge).epsilon(1e-3));
}

TEST_CASE("a survey gives a trapezoid's numbers, and finds its banks") {
    const Shape simple = surveyed(
        std::vector<SurveyPoint>{{0, 9, 0.03}, {8, 5, 0.03}, {18, 5, 0.03}, {26, 9, 0.03}});
    const Wetted exact = wetted(trapezoid(5, 10, 2, 0.03).layers, 3);
    CHECK(exact.area == 48);
    CHECK(exact.conveyance ==
          doctest::Approx(48 * std::pow(48 / (10 + 6 * std::sqrt(5)), 2.0 / 3) / 0.03));
    CHECK(wetted(simple.layers, 3).conveyance == doctest::Approx(exact.conveyance).epsilon(1e-14));
    CHECK(wetted(simple.layers, 5).area == doctest::Approx(72 + 26).epsilon(1e-14));

    const Shape plain = surveyed(std::vector<SurveyPoint>{{0, 2, 0.03},
                                                          {100, 2, 0.03},
                                                          {100, 0, 0.03},
                                                          {110, 0, 0.03},
                                                          {110, 2, 0.03},
                                                          {210, 2, 0.03}});
    const Wetted flooded = wetted(plain.layers, 3);
    CHECK(flooded.conveyance * 0.03 == doctest::Approx(30 * std::pow(30.0 / 14, 2.0 / 3) +
                                                       200 * std::pow(100.0 / 101, 2.0 / 3)));
    CHECK(flooded.growth == doctest::Approx((wetted(plain.layers, 3.001).conveyance -
                                             wetted(plain.layers, 2.999).conveyance) /
                                            0.002));
}

TEST_CASE("a rough survey finds about the banks that a surveyor would mark") {
    std::vector<SurveyPoint> points;
    for (int at = -300; at <= 300; ++at) {
        points.push_back(
            {1.0 * at, std::min(3.0, 3.0 * at * at / 400) + 0.04 * std::sin(at * at), 0.04});
    }
    const Shape found = surveyed(points);
    points[280].bank = points[320].bank = true;
    const Shape marked = surveyed(points);
    CHECK(std::ranges::count(found.layers, 0, &Layer::above) <= 5);
    for (const double depth : {1.0, 3.1, 4.0}) {
        CHECK(wetted(found.layers, depth).conveyance / wetted(marked.layers, depth).conveyance ==
              doctest::Approx(1).epsilon(0.015));
    }
}

TEST_CASE("a flood rises onto a wide plain and returns, at its channel's Froude number") {
    Runtime runtime;
    const auto compound = [](double bed) {
        return surveyed(std::vector<SurveyPoint>{{0, bed + 2.5, 0.06},
                                                 {200, bed + 2.5, 0.035},
                                                 {200, bed, 0.035},
                                                 {230, bed, 0.035},
                                                 {230, bed + 2.5, 0.06},
                                                 {430, bed + 2.5, 0.06}});
    };
    const std::vector<Section> sections{
        {"head", compound(5), 1, 5000, 0, {{0, 2e4, 4e4, 6e4}, {20, 400, 400, 20}}},
        {"mouth", compound(0)}};
    const ChannelRun run = flow_down(runtime, sections, {}, {{}, 1500});
    CHECK(last_row(run, 2)[1].discharge == doctest::Approx(20).epsilon(1e-4));
    CHECK(std::abs(run.balance.relative()) < 1e-12);
    CHECK(std::ranges::max(run.readings, {}, &Reading::froude).froude < 0.6);
    const std::vector<Layer>& layers = sections[0].shape.layers;
    CHECK(wetted(layers, run.readings[1320].depth).conveyance * std::sqrt(1e-3) ==
          doctest::Approx(400).epsilon(1e-4));
    CHECK(wetted(layers, 3).beta_growth ==
          doctest::Approx((wetted(layers, 3.0001).beta - wetted(layers, 2.9999).beta) / 2e-4));
}

TEST_CASE("the slope at the mouth is the main river's, pools aside") {
    Runtime runtime;
    std::vector<Section> sections = straight();
    sections[199].shape.bed -= 0.3;
    sections.push_back({"end", trapezoid(0, 10, 0, 0.03), 200, 0});
    sections.push_back({"source", trapezoid(400, 10, 0, 0.03), 201, 2e5, 0, {{0}, {1}}});
    CHECK(flow_down(runtime, sections, {}, {}).mouth.slope / 2e-4 ==
          doctest::Approx(1).epsilon(0.005));
}

TEST_CASE("a run that fails says where and when, and keeps what it reached") {
    Runtime runtime;
    std::vector<Section> sections = straight();
    const ChannelRun drawn =
        flow_down(runtime, sections, {.stage = {{0, 6000}, {3, 0.1}}}, {{}, 100});
    CHECK_HAS(drawn.failure, "supercritical, which the scheme cannot follow, at section 200, at ");
    CHECK(drawn.readings.size() > 201 * 20);
    CHECK(std::abs(drawn.balance.relative()) < 1e-12);
    sections[0].inflow = {{0, 600}, {uniform_flow, -100}};
    CHECK_HAS(flow_down(runtime, sections, {}, {{}, 500}).failure, "section 0, at ");
    sections[7].below = 3;
    CHECK_HAS(message_of([&] { flow_down(runtime, sections, {}, {}); }),
              "in a circle through section 3");
}

TEST_CASE("the scores of a series") {
    const std::vector<double> observed{1, 2, 3, 6};
    const Scores doubled = score(std::vector<double>{2, 4, 6, 12}, observed);
    CHECK(doubled.nse == doctest::Approx(1 - 50.0 / 14));
    CHECK(doubled.kge == doctest::Approx(1 - std::sqrt(2)));
    const Scores mean = score(std::vector<double>(4, 3), observed);
    CHECK(mean.nse == 0);
    CHECK(mean.kge == doctest::Approx(1 - std::sqrt(2)));
    CHECK(std::isnan(score(observed, std::vector<double>(4, 3)).nse));
}

} // namespace telar::test
