#include <telar/codelets/nbody/radau.hpp>
#include <telar/runtime/crew.hpp>

#include <atomic>

namespace telar::nbody {
namespace {

using V = simd::Native<double>;
constexpr std::size_t width = simd::width<V>;
constexpr int order = 7;
using Matrix = std::array<std::array<double, order>, order>;

/// The points after 0.
constexpr std::array<long double, order> points{
    0.0562625605369221464656522L, 0.1802406917368923649875799L, 0.3526247171131696373739078L,
    0.5471536263305553830014486L, 0.7342101772154105315232106L, 0.8853209468390957680903598L,
    0.9775206135612875018911745L};

/// Newton's basis is s(s − points[0])…(s − points[n − 1]).
struct Tables {
    Matrix to_powers{};   ///< [n][k]: the share of s^(k+1) in basis function n.
    Matrix from_powers{}; ///< [k][n]: the reverse.
    Matrix over_gap{};    ///< [n][l]: 1/(points[n] − points[l]), and 1/points[n] for l = n.
    Matrix binomials{};   ///< [j][k]: C(j + 1, k + 1).

    constexpr Tables() {
        std::array<long double, order + 1> to{0, 1};
        std::array<long double, order + 1> from{0, 1};
        std::array<long double, order + 1> pascal{1, 1};
        for (int n = 0; n < order; ++n) {
            for (int k = order; k-- > 0;) {
                to_powers[n][k] = static_cast<double>(to[k + 1]);
                from_powers[n][k] = static_cast<double>(from[k + 1]);
                binomials[n][k] = static_cast<double>(pascal[k + 1]);
                over_gap[n][k] = static_cast<double>(1 / (points[n] - (k == n ? 0 : points[k])));
                to[k + 1] = to[k] - points[n] * to[k + 1];
                from[k + 1] = from[k] + points[k] * from[k + 1];
                pascal[k + 1] += pascal[k];
            }
        }
    }
};
constexpr Tables tables;

class System {
public:
    System(InOut<Orbit<double>> orbits, const Leg& leg)
        : orbits_(orbits), leg_(leg), softening_(leg.law), groups_(divide_up(orbits.rows, width)),
          now_(groups_.size()) {
        // Spare lanes repeat the last body, and have no mass.
        for (std::size_t index = 0; index < groups_.size() * width; ++index) {
            const std::size_t body = std::min(index, orbits.rows - 1);
            auto one = std::bit_cast<std::array<double, numbers>>(orbits[body]);
            for (std::size_t number = 0; number < numbers; ++number) {
                lane(groups_[index / width].orbit, number, index) = one[number];
            }
            lane(groups_[index / width].self, 0, index) = static_cast<double>(body);
        }
    }

    void store() {
        for (std::size_t index = 0; index < orbits_.rows; ++index) {
            std::array<double, numbers> one;
            for (std::size_t number = 0; number < numbers; ++number) {
                one[number] = lane(groups_[index / width].orbit, number, index);
            }
            orbits_[index] = std::bit_cast<Orbit<double>>(one);
        }
    }

    /// Evaluates the pulls at the start of a step. It returns the shortest pair time, and its body.
    std::pair<double, std::size_t> begin() {
        each([&](std::size_t index) { now_[index] = groups_[index].orbit.at; });
        each([&](std::size_t index) { groups_[index].pull = pull<true>(index); });
        std::pair<double, std::size_t> fastest{0, 0};
        for (std::size_t index = 0; index < orbits_.rows; ++index) {
            const double rate = lane(groups_[index / width].rate, 0, index);
            if (!(rate <= fastest.first)) {
                fastest = {std::isnan(rate) ? std::numeric_limits<double>::infinity() : rate,
                           index};
            }
        }
        return {1 / std::sqrt(std::sqrt(fastest.first)), fastest.second};
    }

    /// `ratio` is this step over the last.
    void step(double h, double ratio) {
        each([&](std::size_t index) { extrapolate(groups_[index], ratio); });
        // A sweep gains three digits or more.
        std::atomic<bool> changed = true;
        for (int sweep = 0; sweep < 8 && changed.load(std::memory_order_relaxed); ++sweep) {
            changed.store(false, std::memory_order_relaxed);
            unroll<order>([&](auto point) {
                each([&](std::size_t index) {
                    const Site<V>& at = groups_[index].orbit.at;
                    now_[index] = {at.high, at.low + travel(groups_[index], h, points[point])};
                });
                each([&](std::size_t index) {
                    if (correct(groups_[index], point, pull<false>(index))) {
                        changed.store(true, std::memory_order_relaxed);
                    }
                });
            });
        }
        each([&](std::size_t index) {
            auto& [at, velocity, terms, mass] = groups_[index].orbit;
            Vector<V> mean = Field<V>::zero().pull;
            for (int k = order; k-- > 0;) {
                mean = mean + V(1.0 / (k + 2)) * terms[k];
            }
            add_compensated(at.high, at.low, travel(groups_[index], h, 1));
            add_compensated(velocity.high, velocity.low, V(h) * (groups_[index].pull + mean));
        });
    }

private:
    static constexpr std::size_t numbers = sizeof(Orbit<double>) / sizeof(double);

    struct Group {
        Orbit<V> orbit;
        Vector<V> pull; ///< At the start of the step.
        std::array<Vector<V>, order> newton;
        V self, rate;
    };

    /// A body's lane of one of the vectors that make up a struct.
    template <class Vectors>
    static double& lane(Vectors& vectors, std::size_t number, std::size_t body) {
        return reinterpret_cast<double*>(&vectors)[number * width + body % width];
    }
    static Site<V> spread(Site<V>& sites, std::size_t body) {
        const auto part = [&](int number) { return V(lane(sites, number, body)); };
        return {{part(0), part(1), part(2)}, {part(3), part(4), part(5)}};
    }

    template <class Step>
    [[gnu::flatten]] void each(Step step) {
        const std::size_t grain = divide_up(1 << 14, leg_.sources + 8);
        const auto some = [&](Range range) {
            for (std::size_t index = range.begin; index < range.end; ++index) {
                step(index);
            }
        };
        groups_.size() <= grain ? some({0, groups_.size()})
                                : crew_.share(groups_.size(), grain, some);
    }

    template <bool Rate>
    [[gnu::flatten, gnu::noinline]] Vector<V> pull(std::size_t index) {
        Group& group = groups_[index];
        Field<V> field = Field<V>::zero();
        V rate(0);
        for (std::size_t source = 0; source < leg_.sources; ++source) {
            Vector<V> d = spread(now_[source / width], source) - now_[index];
            auto other = group.self != V(static_cast<double>(source));
            auto strength = leg_.law.support > 0
                                ? softening_.guarded<true>(softening_.squared(d), other)
                                : softening_.guarded<false>(softening_.squared(d), other);
            const V mass(orbits_[source].mass);
            laplace::add<3, false>(field, d, strength, mass);
            if constexpr (Rate) {
                Vector<V> u =
                    spread(groups_[source / width].orbit.velocity, source) - group.orbit.velocity;
                rate += pair_rate(u, mass + group.orbit.mass, strength);
            }
        }
        if constexpr (Rate) {
            group.rate = rate;
        }
        return field.pull;
    }

    /// From the start of the step to its share s.
    static Vector<V> travel(const Group& group, double h, long double share) {
        const auto s = static_cast<double>(share);
        Vector<V> sum = Field<V>::zero().pull;
        for (int k = order; k-- > 0;) {
            sum = V(s) * (sum + V(1.0 / ((k + 2) * (k + 3))) * group.orbit.terms[k]);
        }
        const V t(h * s);
        return t * (group.orbit.velocity.high +
                    (group.orbit.velocity.low + t * (V(0.5) * group.pull + sum)));
    }

    /// The last step's polynomial is the first guess for this one's.
    static void extrapolate(Group& group, double ratio) {
        auto& terms = group.orbit.terms;
        double power = 1;
        for (int k = 0; k < order; ++k) {
            for (int j = k + 1; j < order; ++j) {
                terms[k] = terms[k] + V(tables.binomials[j][k]) * terms[j];
            }
            terms[k] = V(power *= ratio) * terms[k];
        }
        for (int n = 0; n < order; ++n) {
            group.newton[n] = terms[n];
            for (int k = n + 1; k < order; ++k) {
                group.newton[n] = group.newton[n] + V(tables.from_powers[k][n]) * terms[k];
            }
        }
    }

    /// Makes the polynomial pass through this pull, and returns whether that changed it much.
    static bool correct(Group& group, int point, const Vector<V>& pull) {
        Vector<V> term = V(tables.over_gap[point][point]) * (pull - group.pull);
        double gain = tables.over_gap[point][point];
        for (int l = 0; l < point; ++l) {
            term = V(tables.over_gap[point][l]) * (term - group.newton[l]);
            gain *= tables.over_gap[point][l];
        }
        Vector<V> change = term - std::exchange(group.newton[point], term);
        for (int k = 0; k <= point; ++k) {
            group.orbit.terms[k] = group.orbit.terms[k] + V(tables.to_powers[point][k]) * change;
        }
        return simd::any(dot(change, change) > V(1e-26 * gain * gain) * dot(pull, pull));
    }

    InOut<Orbit<double>> orbits_;
    Leg leg_;
    Softening<double> softening_;
    Crew crew_ = Crew::of_this_task();
    std::vector<Group> groups_;
    std::vector<Site<V>> now_;
};

} // namespace

void Radau::cpu(InOut<Orbit<double>> orbits, InOut<Clock> clocks, Leg leg) {
    System system(orbits, leg);
    Clock& clock = clocks[0];
    const auto bodies = static_cast<double>(orbits.rows);
    for (double done = 0;;
         done += pair_flops * (bodies + 8) * static_cast<double>(leg.sources + 8)) {
        auto [pair_time, hurried] = system.begin();
        const double left = (leg.until - clock.whole) - clock.part;
        const double h = std::min(leg.eta * pair_time, leg.longest);
        const auto take = [&](double step) {
            system.step(step, clock.last > 0 ? step / clock.last : 0);
        };
        clock.shortest = h;
        clock.hurried = static_cast<double>(hurried);
        clock.failed = h > leg.least ? 0 : 1;
        clock.reached = h > left ? 1 : 0;
        if (clock.failed == 0 && clock.reached != 0 && leg.lands && left > 0) {
            take(left);
        }
        if (clock.failed + clock.reached != 0 || done >= leg.flops) {
            break;
        }
        take(h);
        add_compensated(clock.whole, clock.part, h);
        clock.last = h;
        clock.steps += bodies;
    }
    system.store();
}

} // namespace telar::nbody
