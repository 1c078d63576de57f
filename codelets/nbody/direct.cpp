#include <telar/codelets/nbody/direct.hpp>

namespace telar::nbody {
namespace {

/// Bodies in lanes, with their sums. They stay in the first-level cache while others pass by.
template <class F>
class Block {
public:
    using T = typename F::T;
    using V = simd::Native<T>;
    using One = typename F::template Body<T>;
    using Lanes = typename F::template Body<V>;
    static constexpr std::size_t width = simd::width<V>;
    static constexpr std::size_t capacity = 2048 / sizeof(T);

    template <class Body>
    Block(std::size_t count, Body body, const Law& law)
        : law_(law), softening_(law), count_(count), vectors_(divide_up(count, width)) {
        constexpr int numbers = sizeof(One) / sizeof(T);
        for (std::size_t vector = 0; vector < vectors_; ++vector) {
            std::array<std::array<T, width>, numbers> lanes;
            for (std::size_t lane = 0, index = vector * width; lane < width; ++lane, ++index) {
                auto one = std::bit_cast<std::array<T, numbers>>(
                    index < count ? F::framed(law.framed(body(index))) : F::padding(-1));
                unroll<numbers>([&](int number) { lanes[number][lane] = one[number]; });
            }
            bodies_[vector] = std::bit_cast<Lanes>(lanes);
            sums_[vector] = Field<V>::zero();
        }
    }

    /// Pairs so many other bodies with these; or, if they are these, each with the rest.
    template <bool Same>
    [[gnu::flatten]] void pair(const Mass* others, Pull* pulls, std::size_t count) {
        Softening<T> softening = softening_;
        for (std::size_t first = 0; first < count; first += rows) {
            std::array<Lanes, rows> row = spread(others + first, count - first);
            std::array<Field<V>, rows> own;
            own.fill(Field<V>::zero());
            std::size_t vector = 0;
            if constexpr (Same) {
                vector = first / width;
                unroll<rows>([&](int r) {
                    const V lane(static_cast<T>(first % width + r));
                    F::one_way(row[r], bodies_[vector], own[r], lanes_ != lane, softening);
                });
                ++vector;
            }
            const std::size_t last = vectors_ - 1;
            std::array<typename F::template Link<V>, rows> links;
            unroll<rows>([&](int r) {
                links[r] = F::link(row[r], bodies_[std::min(vector, last)], softening);
            });
            for (; vector <= last; ++vector) {
                Field<V> sum = sums_[vector];
                unroll<rows>([&](int r) {
                    auto link = early ? links[r] : F::link(row[r], bodies_[vector], softening);
                    links[r] = F::link(row[r], bodies_[std::min(vector + 1, last)], softening);
                    F::mutual(link, row[r].mass, bodies_[vector].mass, own[r], sum, softening);
                });
                sums_[vector] = sum;
            }
            unroll<rows>([&](std::size_t r) {
                if (first + r < count) {
                    pulls[first + r] = pulls[first + r] + law_.unframed(own[r].total());
                }
            });
        }
    }

    /// Adds the pull of so many sources. `identity(i)` is body i's place among them, if it has one.
    template <class Source, class Identity>
    [[gnu::flatten]] void pulled_by(std::size_t count, Source source, Identity identity) {
        Softening<T> softening = softening_;
        std::array<One, capacity> sources;
        for (std::size_t index = 0; index < count; ++index) {
            sources[index] = F::framed(law_.framed(source(index)));
        }
        for (std::size_t vector = 0; vector < vectors_; ++vector) {
            const V self =
                simd::by_lane<V>([&](int lane) { return identity(vector * width + lane); });
            Lanes targets = bodies_[vector];
            Field<V> sum = Field<V>::zero();
            V place(0);
            for (std::size_t index = 0; index < count; ++index, place += V(1)) {
                F::one_way(targets, sources[index].template as<V>(), sum, self != place, softening);
            }
            sums_[vector] = sum;
        }
    }

    /// Adds the sums to the pulls, in double precision, and starts them anew.
    void flush(Pull* pulls) {
        for (std::size_t vector = 0; vector < vectors_; ++vector) {
            auto sums = sums_[vector].each([](V part) { return simd::spread(part); });
            for (std::size_t lane = 0; lane < std::min(width, count_ - vector * width); ++lane) {
                Pull& pull = pulls[vector * width + lane];
                pull =
                    pull + law_.unframed(sums.each([&](const auto& part) { return part[lane]; }));
            }
            sums_[vector] = Field<V>::zero();
        }
    }

private:
    /// The other bodies that share each load of these.
    static constexpr int rows = std::min<int>(4, width);
    /// A pair is one long chain of operations. Cores before AVX-512 overlap too few of those,
    /// unless each begins a turn early.
    static constexpr bool early = sizeof(V) < 64;

    std::array<Lanes, rows> spread(const Mass* others, std::size_t count) const {
        std::array<Lanes, rows> lanes;
        unroll<rows>([&](std::size_t r) {
            lanes[r] =
                (r < count ? F::framed(law_.framed(others[r])) : F::padding(1)).template as<V>();
        });
        return lanes;
    }

    std::array<Lanes, capacity / width> bodies_;
    std::array<Field<V>, capacity / width> sums_;
    V lanes_ = simd::by_lane<V>([](int lane) { return lane; });
    Law law_;
    Softening<T> softening_;
    std::size_t count_, vectors_;
};

/// Pairs the bodies `b` with the bodies `a`, which may be the same.
template <class F>
void pair_all(const Mass* a, Pull* on_a, std::size_t rows, const Mass* b, Pull* on_b,
              std::size_t columns, const Law& law) {
    constexpr std::size_t step = Block<F>::capacity;
    for (std::size_t column = 0; column < columns; column += step) {
        const std::size_t count = std::min(step, columns - column);
        Block<F> block(count, [&](std::size_t index) { return b[column + index]; }, law);
        for (std::size_t row = 0; row < (a == b ? column : rows); row += step) {
            block.template pair<false>(a + row, on_a + row, std::min(step, rows - row));
            block.flush(on_b + column);
        }
        if (a == b) {
            block.template pair<true>(b + column, on_b + column, count);
            block.flush(on_b + column);
        }
    }
}

template <class F>
void pull_targets(Pull* pulls, const Across<Mass>& bodies, const Targets& targets,
                  std::size_t sources, const Law& law) {
    constexpr std::size_t step = Block<F>::capacity;
    for (std::size_t row = targets.rows.begin; row < targets.rows.end; row += step) {
        const auto target = [&](std::size_t index) {
            return targets.first + (row + index) * targets.stride;
        };
        Block<F> block(
            std::min(step, targets.rows.end - row),
            [&](std::size_t index) { return *bodies.row(target(index)); }, law);
        for (std::size_t first = 0; first < sources; first += step) {
            block.pulled_by(
                std::min(step, sources - first),
                [&](std::size_t index) { return *bodies.row(first + index); },
                [&](std::size_t index) {
                    return static_cast<int>(std::min(target(index) - first, step));
                });
            block.flush(pulls + row);
        }
    }
}

} // namespace

void Within::cpu(Out<Pull> pulls, In<Mass> bodies, std::size_t count, Pairing pairing) {
    std::ranges::fill(pulls, Pull::zero());
    with_form<true>(pairing, [&]<class F>(F) {
        pair_all<F>(bodies.data, pulls.data, count, bodies.data, pulls.data, count, pairing.law);
    });
}

void Between::cpu(InOut<Pull> on_a, InOut<Pull> on_b, In<Mass> a, In<Mass> b, Range rows,
                  Range columns, Pairing pairing) {
    with_form<true>(pairing, [&]<class F>(F) {
        pair_all<F>(a.data + rows.begin, on_a.data + rows.begin, rows.size(),
                    b.data + columns.begin, on_b.data + columns.begin, columns.size(), pairing.law);
    });
}

void OneWay::cpu(InOut<Pull> pulls, Across<Mass> bodies, Targets targets, std::size_t sources,
                 Pairing pairing) {
    with_form<false>(pairing, [&]<class F>(F) {
        pull_targets<F>(pulls.data, bodies, targets, sources, pairing.law);
    });
}

void pull_all(Out<Pull> pulls, In<Mass> bodies, std::size_t sources, const Pairing& pairing) {
    Within::cpu(pulls, bodies, sources, pairing);
    if (sources < bodies.rows) {
        OneWay::cpu({pulls.data, pulls.rows},
                    {{bodies.data}, 1, bodies.rows, 1, static_cast<std::uint32_t>(bodies.rows)},
                    {.rows = {sources, bodies.rows}}, sources, pairing);
    }
}

} // namespace telar::nbody
