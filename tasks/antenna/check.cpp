#include <telar/tasks/antenna/check.hpp>

namespace telar::antenna {
namespace {

std::vector<std::uint32_t> choose_receivers(const Ports& ports) {
    const std::size_t count = ports.poses.size();
    const Buffer<std::uint32_t> spread = sample_of(count, 28);
    std::vector<std::uint32_t> chosen(spread.begin(), spread.end());
    for (std::size_t part = 0; part < 4 && count > spread.size(); ++part) {
        const auto sites =
            std::span(ports.sites).subspan(part * ports.sites.size() / 4, ports.sites.size() / 4);
        const auto nearest = std::ranges::min_element(
            sites, {}, [](const Point& at) { return dot(vector(at), vector(at)); });
        chosen.push_back((&*nearest - ports.sites.data()) / ports.offsets.size());
    }
    return chosen;
}

template <class T>
Vectors<T> product(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan,
                   std::span<const Phasor> x, double scale) {
    const auto matrix = make_operator<T>(runtime, grain, link, plan);
    Vectors<T> y = matrix->readings();
    matrix->forward(filled(matrix->unknowns(), x, scale), y);
    return y;
}

Plan exact_plan(const Link& link) {
    return {.cost = {200.0 * static_cast<double>(link.facets.sites.size() *
                                                 link.receivers.sites.size() * link.sides)}};
}

/// Few receivers make few tiles, which would leave a core's lanes empty.
Grain coarse(Grain grain) {
    grain.cpus = std::min<std::size_t>(grain.cpus, 2);
    return grain;
}

} // namespace

double normaliser(std::span<const Phasor> values) {
    double largest = 0;
    for (const Phasor value : values) {
        largest = std::max({largest, std::abs(value.real()), std::abs(value.imag())});
    }
    return largest > 1e-300 ? 1 / largest : 1;
}

Check::Check(Runtime& runtime, const Grain& grain, const Link& link)
    : receivers_(choose_receivers(link.receivers)), link_(link, receivers_, poses_),
      matrix_(make_operator<double>(runtime, coarse(grain), link_, exact_plan(link_))),
      exact_(matrix_->readings()) {}

void Check::submit(std::span<const Phasor> x) const {
    matrix_->forward(filled(matrix_->unknowns(), x), exact_);
}

double Check::error(std::span<const Phasor> y) const {
    const std::vector<Phasor> exact = gathered(exact_);
    const std::size_t sides = link_.sides;
    const std::size_t width = sides * link_.receivers.channels;
    double worst = 0;
    for (std::size_t side = 0; side < sides; ++side) {
        double gap = 0;
        double all = 0;
        double some = 0;
        for (std::size_t at = side; at < exact.size(); at += sides) {
            gap += std::norm(y[receivers_[at / width] * width + at % width] - exact[at]);
            some += std::norm(exact[at]);
        }
        for (std::size_t at = side; at < y.size(); at += sides) {
            all += std::norm(y[at]);
        }
        const double size =
            std::max(some, all * static_cast<double>(exact.size()) / static_cast<double>(y.size()));
        worst = std::isfinite(gap + all) ? std::max(worst, gap == 0 ? 0 : std::sqrt(gap / size))
                                         : Box::far;
    }
    return worst;
}

std::vector<Phasor> radiate(Runtime& runtime, const Link& link, Demand demand,
                            std::span<const Phasor> x) {
    const Grain grain(runtime);
    const double scale = normaliser(x);
    const Check check(runtime, grain, link);
    check.submit(x);
    for (;;) {
        const Plan plan = make_plan(Crew(runtime), grain, link, demand);
        std::vector<Phasor> y =
            plan.single ? gathered(product<float>(runtime, grain, link, plan, x, scale))
                        : gathered(product<double>(runtime, grain, link, plan, x, scale));
        std::ranges::transform(y, y.begin(), [&](Phasor value) { return value / scale; });
        const double error = check.error(y);
        if (error <= demand.tolerance) {
            std::ranges::transform(y, y.begin(), [&](Phasor value) { return link.gain * value; });
            return y;
        }
        tighten(demand, plan, error);
    }
}

} // namespace telar::antenna
