// The lattice is twice as fine as a face's size asks. The interpolation is Kaiser and Bessel's:
// with b = 3π/2 and a reach m, e^{jux} ≈ Σ e^{jpx} sinh(b√(m² − (u − p)²))/π√(m² − (u − p)²) over
// I₀(m√(b² − x²)), for whole p and |x| ≤ π/2.

#include <telar/geometry/lists.hpp>
#include <telar/tasks/antenna/faces.hpp>
#include <telar/tasks/antenna/radiator.hpp>

#include <numeric>

namespace telar::antenna {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double shape = 1.5 * pi;

/// The lattice's points in a unit of direction cosine.
double density(const Link& link, int axis) {
    return std::max(2 * link.size[axis], 0.5);
}

/// Cosine and sine for each point of the lattice, at each cell of an axis.
template <class T>
Tile<T> axis_table(Runtime& runtime, int owner, const Link& link, const FacePair& pair, int index,
                   int reach, bool transposed) {
    const int axis = (pair.normal + 1 + index) % 3;
    const std::size_t cells = pair.cells[index];
    const std::size_t waves = std::size_t{2} * pair.lattice[index];
    const Tile<T> tile(runtime, transposed ? waves : cells,
                       faces::block * divide_up(transposed ? cells : waves, faces::block), owner);
    const auto table = tile.write();
    std::ranges::fill(table, 0);
    for (std::size_t cell = 0; cell < cells && table.size() > 0; ++cell) {
        const double place = link.size[axis] *
                             ((static_cast<double>(cell) + 0.5) / static_cast<double>(cells) - 0.5);
        const double x = 2 * pi * place / density(link, axis);
        const Phasor step = std::polar(1.0, x);
        Phasor value =
            std::polar(std::exp(reach * shape) /
                           std::cyl_bessel_i(0, reach * std::sqrt(shape * shape - x * x)),
                       (1 - reach) * x);
        for (std::size_t wave = 0; wave < waves; wave += 2, value *= step) {
            (transposed ? table(wave, cell) : table(cell, wave)) = static_cast<T>(value.real());
            (transposed ? table(wave + 1, cell) : table(cell, wave + 1)) =
                static_cast<T>(value.imag());
        }
    }
    return tile;
}

/// For each direction, the lattice's points round it.
template <class T>
Lists<Tap<T>> taps_of(const Crew& crew, const Link& link, const FacePair& pair,
                      const std::vector<Point>& directions, int reach) {
    return Lists<Tap<T>>::make(crew, directions.size(), [&](std::size_t direction, auto& list) {
        std::array<std::uint32_t, 2> first{};
        std::array<std::array<double, 16>, 2> weights{};
        for (int index = 0; index < 2; ++index) {
            const int axis = (pair.normal + 1 + index) % 3;
            const double u =
                std::clamp(directions[direction][axis], 0.0, 1.0) * density(link, axis);
            first[index] = static_cast<std::uint32_t>(u);
            for (int tap = 0; tap < 2 * reach; ++tap) {
                const double gap = u - first[index] + (reach - 1 - tap);
                const double root = std::sqrt(std::max(reach * reach - gap * gap, 1e-12));
                const double rising = std::exp(shape * (root - reach));
                weights[index][tap] =
                    (rising - std::exp(-2 * shape * reach) / rising) / (2 * pi * root);
            }
        }
        for (int a = 0; a < 2 * reach; ++a) {
            for (int b = 0; b < 2 * reach; ++b) {
                list.push_back({(first[0] + a) * pair.lattice[1] + first[1] + b,
                                static_cast<T>(weights[0][a] * weights[1][b])});
            }
        }
    });
}

template <class T>
Lists<Tap<T>> transposed(const Lists<Tap<T>>& taps, std::size_t rows) {
    Lists<Tap<T>> back{Buffer<std::uint32_t>(rows + 2, 0), Buffer<Tap<T>>(taps.items.size())};
    std::ranges::for_each(taps.items, [&](const Tap<T>& tap) { ++back.starts[tap.index + 2]; });
    std::partial_sum(back.starts.begin(), back.starts.end(), back.starts.begin());
    for (std::uint32_t row = 0; row + 1 < taps.starts.size(); ++row) {
        for (const Tap<T>& tap : taps[row]) {
            back.items[back.starts[tap.index + 1]++] = {row, tap.weight};
        }
    }
    back.starts.pop_back();
    return back;
}

/// `Surface::box` has the low face first, with its axes exchanged.
Buffer<std::uint32_t> order_of(const std::vector<FacePair>& pairs) {
    Buffer<std::uint32_t> order;
    order.reserve(pairs.back().end());
    for (const auto& [first, faces, normal, cells, lattice] : pairs) {
        for (std::uint32_t a = 0; a < cells[0]; ++a) {
            for (std::uint32_t b = 0; b < cells[1]; ++b) {
                if (faces == 2) {
                    order.push_back(first + b * cells[0] + a);
                }
                order.push_back(first + (faces - 1) * cells[0] * cells[1] + a * cells[1] + b);
            }
        }
    }
    return order;
}

template <class T>
class ByFaces final : public Radiator<T> {
    using Radiator<T>::facets, Radiator<T>::grid_, Radiator<T>::nodes_;

public:
    ByFaces(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan,
            const std::vector<FacePair>& pairs)
        : Radiator<T>(runtime, grain, link, plan, order_of(pairs), {}), link_(link),
          reach_(reach_for(plan.scheme.accuracy)),
          work_{{}, static_cast<std::uint32_t>(pairs.size()), plan.scheme.bases[0].spectrum()} {
        std::ranges::copy(pairs, work_.pairs.begin());
        std::vector<Point> directions;
        for (std::size_t wave = 0; wave < work_.spectrum.plane(); ++wave) {
            if (wave % work_.spectrum.columns < work_.octant_columns()) {
                directions.push_back(point(0.5 / pi * this->quadrant_[wave].vector));
            }
        }
        octants_ = {runtime, directions.size(), 1};
        octants_.generate([&](std::size_t index) {
            Octant<T> octant;
            for (int axis = 0; axis < 3; ++axis) {
                octant.high[axis] =
                    std::bit_cast<Complex<double>>(
                        std::polar(1.0, pi * directions[index][axis] * link.size[axis]))
                        .as<T>();
            }
            return octant;
        });
        for (const FacePair& pair : pairs) {
            const int owner = grain.first_rank + static_cast<int>(taps_.size() % grain.ranks);
            taps_.push_back(taps_of<T>(Crew(runtime), link, pair, directions, reach_));
            parities_.emplace_back(runtime, directions.size(), link.sides * FacePair::numbers * 4,
                                   owner);
            ways_[0].push_back(way(taps_.size() - 1, false));
        }
    }

private:
    /// One pair's tables, forth or back.
    struct Way {
        Replicated<Tap<T>> taps;
        Replicated<std::uint32_t> starts;
        Tile<T> first, second;
    };

    Way way(std::size_t at, bool back) const {
        const FacePair& pair = work_.pairs[at];
        const auto table = [&](int index) {
            return axis_table<T>(facets.runtime, parities_[at].owner(), link_, pair, index, reach_,
                                 back);
        };
        const auto of = [&](const Lists<Tap<T>>& taps) {
            return Way{
                {facets.runtime, taps.items}, {facets.runtime, taps.starts}, table(0), table(1)};
        };
        return back ? of(transposed(taps_[at], std::size_t{pair.lattice[0]} * pair.lattice[1]))
                    : of(taps_[at]);
    }

    void gather() override {
        const Hints hints = facets.grain.hints(1);
        for (std::size_t at = 0; const auto& [taps, starts, first, second] : ways_[0]) {
            const Tile<T>& tile = parities_[at];
            facets.runtime.template submit<Looped<SendFaces<T>>>(
                hints, tile, work_.pairs[at++], facets.sites, taps.beside(tile),
                starts.beside(tile), first, second);
        }
        FaceWork work = work_;
        for (const auto& tile : grid_.values) {
            facets.runtime.template submit<Looped<UnfoldFaces<T>>>(
                hints, tile, work, parities_, nodes_.beside(tile), octants_.beside(tile));
            work.first += tile.rows();
        }
    }

    void scatter() override {
        const Hints hints = facets.grain.hints(1);
        for (std::size_t at = cells_.size(); at < work_.count; ++at) {
            const auto [first, second] = work_.pairs[at].cells;
            ways_[1].push_back(way(at, true));
            cells_.emplace_back(facets.runtime, std::size_t{first} * second,
                                FacePair::numbers * link_.sides, parities_[at].owner());
        }
        for (std::size_t at = 0; const auto& [taps, starts, first, second] : ways_[1]) {
            const Tile<T>& tile = cells_[at];
            facets.runtime.template submit<Looped<ReceiveFaces<T>>>(
                hints, tile, FaceWork{{work_.pairs[at++]}, 1, work_.spectrum}, grid_.values,
                taps.beside(tile), starts.beside(tile), first, second, nodes_.beside(tile),
                octants_.beside(tile));
        }
        FaceWork work = work_;
        for (const auto& tile : facets.sites) {
            facets.runtime.template submit<Looped<CollectFaces<T>>>(
                hints, tile, work, cells_[0], cells_[1 % cells_.size()], cells_.back());
            work.first += tile.rows();
        }
    }

    const Link& link_;
    int reach_;
    FaceWork work_;
    Replicated<Octant<T>> octants_;
    std::vector<Lists<Tap<T>>> taps_;
    std::vector<Tile<T>> parities_, cells_;
    std::array<std::vector<Way>, 2> ways_;
};

} // namespace

int reach_for(double accuracy) {
    return std::clamp(static_cast<int>(std::ceil(0.5 - std::log10(accuracy) / 1.9)), 2, 8);
}

std::vector<FacePair> face_pairs(const Link& link, int reach) {
    const bool flat = std::ranges::count(link.cells, 0) > 0;
    std::vector<FacePair> pairs;
    for (int normal = 0; normal < 3; ++normal) {
        FacePair pair{pairs.empty() ? 0 : pairs.back().end(), flat ? 1U : 2U, normal};
        for (int index = 0; index < 2; ++index) {
            const int axis = (normal + 1 + index) % 3;
            pair.cells[index] = link.cells[axis];
            pair.lattice[index] = static_cast<std::uint32_t>(density(link, axis)) + 2 * reach;
        }
        if (pair.end() > pair.first) {
            pairs.push_back(pair);
        }
    }
    return pairs;
}

template <class T>
std::unique_ptr<Radiator<T>> radiator_by_faces(Runtime& runtime, const Grain& grain,
                                               const Link& link, const Plan& plan) {
    return std::make_unique<ByFaces<T>>(runtime, grain, link, plan,
                                        face_pairs(link, reach_for(plan.scheme.accuracy)));
}

template std::unique_ptr<Radiator<float>> radiator_by_faces(Runtime&, const Grain&, const Link&,
                                                            const Plan&);
template std::unique_ptr<Radiator<double>> radiator_by_faces(Runtime&, const Grain&, const Link&,
                                                             const Plan&);

} // namespace telar::antenna
