#include <telar/codelets/climate/neighbours.hpp>
#include <telar/geometry/box_tree.hpp>

namespace telar::climate {
namespace {

using V = simd::Native<double>;
constexpr std::size_t width = simd::width<V>;

/// The stations that count at a target, by distance, and how many of them each column takes.
struct Choice {
    Point target{};
    std::vector<std::uint32_t> stations;
    std::vector<double> squares;
    std::vector<double> taken; ///< 0 where too few have a value.
};

/// Keeps the stations nearest to an anchor, which serve all targets close to it.
class Chooser {
public:
    Chooser(const Panel<double>& panel, const Neighbourhood& near, bool leave_out)
        : panel_(panel), near_(near), leave_out_(leave_out),
          tree_(Crew(), panel.stations.rows,
                [&](std::size_t at) { return Box{point(at), point(at)}; }) {}

    void choose(const Point& target, Choice& choice) {
        choice.target = target;
        for (Candidate& each : candidates_) {
            each.square = square(point(each.station), target);
        }
        // From one cell to the next, the order hardly changes.
        for (auto at = candidates_.begin(); at != candidates_.end(); ++at) {
            for (auto back = at; back != candidates_.begin() && *back < back[-1]; --back) {
                std::iter_swap(back, back - 1);
            }
        }
        for (std::size_t count = 2 * used_ + 4; !take(choice); count *= 2) {
            gather(target, count);
        }
    }

private:
    struct Candidate {
        double square, number;
        std::uint32_t station;

        bool operator<(const Candidate& other) const {
            return square < other.square || (square == other.square && number < other.number);
        }
    };

    Point point(std::size_t station) const {
        return {panel_.stations[station][0], panel_.stations[station][1],
                panel_.stations[station][2]};
    }
    static double square(const Point& a, const Point& b) { return squared_gap({a, a}, {b, b}); }

    void gather(const Point& target, std::size_t count) {
        anchor_ = target;
        candidates_.clear();
        double reach = 1.5 * near_.square;
        const auto prune = [&] {
            if (candidates_.size() > count) {
                std::ranges::nth_element(candidates_,
                                         candidates_.begin() + static_cast<std::ptrdiff_t>(count),
                                         std::less());
                reach = candidates_[count].square;
                candidates_.resize(count);
            }
        };
        tree_.search({target, target}, reach, [&](Range run, double) {
            for (std::size_t at = run.begin; at < run.end; ++at) {
                if (const double own = square(point(at), target); own <= reach) {
                    candidates_.push_back(
                        {own, panel_.stations[at][3], static_cast<std::uint32_t>(at)});
                }
            }
            if (candidates_.size() >= 2 * count) {
                prune();
            }
            return reach;
        });
        prune();
        std::ranges::sort(candidates_, std::less());
        reach_ = std::sqrt(reach);
    }

    /// False if a station that is no candidate might count.
    bool take(Choice& choice) {
        const double known = (reach_ - std::sqrt(square(anchor_, choice.target))) * (1 - 1e-12);
        const double bound = known > 0 ? known * known : -1;
        const bool whole = bound > near_.square || std::isinf(bound);
        const auto before = [&](auto test) {
            return std::ranges::partition_point(candidates_, test, &Candidate::square);
        };
        const std::span<const Candidate> usable(
            before([&](double own) { return leave_out_ && own == 0 && bound > 0; }),
            before([&](double own) { return own < bound && own <= near_.square; }));
        const std::size_t columns = panel_.columns.rows;
        choice.taken.resize(simd::padded(columns));
        std::size_t most = 0;
        for (std::size_t column = 0; column < columns; column += width) {
            // Lanes beyond the columns are full from the start.
            V found = simd::by_lane<V>(
                [&](std::size_t lane) { return column + lane < columns ? 0 : near_.most; });
            V taken(0);
            std::size_t at = 0;
            for (; at < usable.size() && simd::some(found < V(near_.most)); ++at) {
                taken += simd::select(found < V(near_.most), V(1), V(0));
                found += simd::load_some<V>(&panel_.table(usable[at].station, columns + column),
                                            columns - column, 0);
            }
            if (!whole && simd::some(found < V(near_.most))) {
                return false;
            }
            simd::store<V>(&choice.taken[column],
                           simd::select(found >= V(near_.least), taken, V(0)));
            most = std::max(most, at);
        }
        used_ = most;
        choice.stations.resize(most);
        choice.squares.assign(Several<double>::lanes * divide_up(most, Several<double>::lanes), 1);
        std::ranges::transform(usable.first(most), choice.stations.begin(), &Candidate::station);
        std::ranges::transform(usable.first(most), choice.squares.begin(), &Candidate::square);
        return true;
    }

    const Panel<double>& panel_;
    Neighbourhood near_;
    bool leave_out_;
    BoxTree tree_;
    std::vector<Candidate> candidates_;
    Point anchor_{};
    double reach_ = 0; ///< All stations nearer than this to the anchor are candidates.
    std::size_t used_ = 4;
};

/// Writes the estimate of each column, `stride` apart.
template <class Weigh>
void estimate(const Panel<double>& panel, const Choice& choice, const Rule& rule,
              const Weigh& weigh, std::vector<double>& weights, double* estimates,
              std::size_t stride) {
    weights.resize(choice.squares.size());
    for (std::size_t at = 0; at < weights.size(); at += Several<double>::lanes) {
        const double added = rule.curvature > 0 ? 0 : rule.smoothing;
        Chunk<double>::store(&weights[at], weigh.of_square(Several<double>::of([&](int k) {
            return simd::load<V>(&choice.squares[at + k * width]) + added;
        })));
    }
    const std::size_t columns = panel.columns.rows;
    for (std::size_t column = 0; column < columns; column += width) {
        const V taken = simd::load<V>(&choice.taken[column]);
        const std::size_t left = columns - column;
        V sums(0);
        V all(0);
        V place(0);
        for (std::size_t at = 0; simd::some(place < taken) && at < choice.stations.size();
             ++at, place += 1) {
            const double* row = &panel.table(choice.stations[at], column);
            const V weight = simd::select(place < taken, V(weights[at]), V(0));
            sums += weight * simd::load_some<V>(row, left, 0);
            all += weight * simd::load_some<V>(row + columns, left, 1);
        }
        const auto none = taken == V(0);
        const V found = quotients(sums, simd::select(none, V(1), all), [&](std::size_t lane) {
            return lane < left ? by_definition(
                                     rule, choice.target,
                                     static_cast<std::size_t>(choice.taken[column + lane]),
                                     [&](std::size_t at) {
                                         return panel.reading(choice.stations[at], column + lane);
                                     })
                               : 0;
        });
        const auto lanes = simd::spread(simd::select(none, V(NAN), found));
        for (std::size_t lane = 0; lane < std::min(left, width); ++lane) {
            estimates[(column + lane) * stride] = lanes[lane];
        }
    }
}

} // namespace

void MapByNeighbours::cpu(Out<double> values, Neighbourhood near, Strip strip, Rule rule,
                          In<Point> column_points, In<Row> row_points, In<double> heights,
                          In<Station> stations, In<double> table, In<Column> columns,
                          In<Layer> layers) {
    const Sheet<double> sheet{values,
                              strip,
                              rule,
                              column_points,
                              row_points,
                              heights,
                              {stations, table, columns, layers, strip.summed}};
    CoreLoops loops;
    Chooser chooser(sheet.panel, near, false);
    Choice choice;
    std::vector<double> weights;
    std::vector<double> sums(columns.rows * (target_grain + 8));
    const Chunk<double> chunk{{}, target_grain, nullptr,         0, 0, nullptr, 0,
                              0,  sums.data(),  target_grain + 8};
    with_weigher<double>(rule, [&](const auto& weigh) {
        for (std::size_t first = 0; first < sheet.patches() * sheet.patch_cells();
             first += chunk.count) {
            for (std::size_t at = 0; at < chunk.count; ++at) {
                // Every other row runs backwards, so that no step is long.
                const bool back = sheet.place(first + at)[0] % 2 == 1;
                const std::size_t own =
                    back ? at / strip.patch * strip.patch + strip.patch - 1 - at % strip.patch : at;
                const auto [row, column] = sheet.place(first + own);
                if (row < strip.rows.size() && column < strip.columns.size()) {
                    chooser.choose(sheet.at(row, column), choice);
                    estimate(sheet.panel, choice, rule, weigh, weights, &sums[own], chunk.room);
                }
            }
            finish_chunk(loops, sheet, chunk, first, true);
        }
    });
}

void SearchByNeighbours::cpu(InOut<double> result, Neighbourhood near, Trial trial, Rule rule,
                             In<Station> stations, In<double> table, In<Column> columns,
                             In<Layer> layers) {
    constexpr std::size_t most = 16;
    const Panel<double> panel{stations, table, columns, layers, trial.summed};
    CoreLoops loops;
    Chooser chooser(panel, near, true);
    std::array<Choice, most> choices;
    std::vector<double> weights;
    std::vector<double> memory(left_out_size(panel, most));
    LeftOut out = left_out_in(memory.data(), panel, most);
    for (std::size_t first = trial.stations.begin; first < trial.stations.end; first += most) {
        out.stations = {first, std::min(trial.stations.end, first + most)};
        take_stations(loops, out);
        for (std::size_t at = 0; at < out.stations.size(); ++at) {
            chooser.choose(out.at(at), choices[at]);
        }
        for (std::size_t index = 0; index < trial.exponents; ++index) {
            rule.exponent = trial.first + static_cast<double>(index) * trial.step;
            with_weigher<double>(rule, [&](const auto& weigh) {
                for (std::size_t at = 0; at < out.stations.size(); ++at) {
                    estimate(panel, choices[at], rule, weigh, weights, out.chunk.sums + at,
                             out.chunk.room);
                }
            });
            add_errors(loops, out, rule,
                       &result(index * layers.rows * error_sums,
                               result.columns > 1 ? first - trial.stations.begin : 0),
                       result.columns, true);
        }
    }
}

} // namespace telar::climate
