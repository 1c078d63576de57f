#include <telar/codelets/blocks/waves/convolve.hpp>
#include <telar/tasks/blocks/waves/translation.hpp>

#include <unordered_map>

namespace telar::waves {
namespace {

constexpr int priority = 1; // the far field is a chain, and the near field fills its gaps

/// Gives each offset that is asked for a row of T. Mirror images share one.
class Offsets {
public:
    explicit Offsets(double side) : side_(side) { short_.fill(no_translator); }

    Mirrored operator[](const Offset& offset) {
        Mirrored& known = slot(offset);
        if (known.bits == no_translator.bits) {
            const auto [x, y, z] = offset;
            const unsigned image = (std::pair(x, y) < std::pair(0, 0) ? 1 : 0) | (z < 0 ? 2 : 0);
            const int sign = (image & 1) != 0 ? -1 : 1;
            Mirrored& original = slot({sign * x, sign * y, std::abs(z)});
            if (original.bits == no_translator.bits) {
                original = Mirrored::of(vectors.size(), 0);
                vectors.push_back(side_ *
                                  Vector3{1.0 * sign * x, 1.0 * sign * y, 1.0 * std::abs(z)});
            }
            known = Mirrored::of(original.index(), image);
        }
        return known;
    }

    std::vector<Vector3> vectors;

private:
    /// For an offset that is known, this changes nothing.
    Mirrored& slot(const Offset& offset) {
        const auto [x, y, z] = offset;
        if (std::max({std::abs(x), std::abs(y), std::abs(z)}) <= 3) {
            return short_[(x + 3) * 49 + (y + 3) * 7 + z + 3];
        }
        const auto found = long_.find(offset);
        return (found != long_.end() ? found : long_.emplace(offset, no_translator).first)->second;
    }

    struct Hash {
        std::size_t operator()(const Offset& at) const {
            return (std::size_t{1000003} * at[0] + at[1]) * 999983 + at[2];
        }
    };

    double side_;
    std::array<Mirrored, 343> short_;
    std::unordered_map<Offset, Mirrored, Hash> long_;
};

template <class T>
Replicated<T> make_translators(Runtime& runtime, const Grain& grain, const Basis& basis,
                               const std::vector<Vector3>& offsets) {
    const Spectrum spectrum = basis.spectrum();
    if (!basis.on_sphere()) {
        return {runtime, lattice_translators(Crew(runtime), basis, offsets), spectrum.numbers()};
    }
    const Replicated<T> translators(runtime, offsets.size(), spectrum.numbers());
    const Replicated<Vector3> vectors(runtime, offsets);
    const Replicated<double> waves(runtime, wave_table(basis), spectrum.plane());
    for (const Tile<T>& tile : translators) {
        runtime.submit<Looped<BuildTranslators<T>>>(grain.hints(priority), tile,
                                                    vectors.beside(tile), waves.beside(tile),
                                                    spectrum, basis.wavenumber, basis.order);
    }
    return translators;
}

template <class T>
class Direct final : public Translation<T> {
public:
    Direct(Runtime& runtime, const Grain& grain, const Octree& tree, const Scheme& scheme,
           std::size_t level, std::size_t tile_rows)
        : runtime_(runtime), hints_(grain.hints(priority)),
          spectrum_(scheme.bases[level - scheme.top].spectrum()) {
        const Buffer<Cell>& cells = tree.levels[level].cells;
        Offsets offsets(tree.levels[level].lattice.side);
        // Rows are given out here, in order, so that the lists below only look them up.
        for (int index = 0; index < 7 * 7 * 7 && level > scheme.top; ++index) {
            if (const Offset at{index / 49 - 3, index / 7 % 7 - 3, index % 7 - 3}; !touching(at)) {
                offsets[at];
            }
        }
        for (const Cell& cell : std::span(cells).first(level == scheme.top ? cells.size() : 0)) {
            for_each_far(tree, level, level, cell,
                         [&](std::uint32_t source) { offsets[offset(cell, cells[source])]; });
        }
        const Crew crew(runtime);
        const auto lists =
            Lists<Pair>::make(crew, cells.size(), [&](std::size_t index, auto& list) {
                for_each_far(tree, scheme.top, level, cells[index], [&](std::uint32_t source) {
                    list.push_back({source, offsets[offset(cells[index], cells[source])]});
                });
            });
        needed_.assign(divide_up(cells.size(), tile_rows),
                       TileSet().set(0, cells.size() <= tile_rows));
        crew.share(needed_.size() > 1 ? cells.size() : 0, tile_rows, [&](Range range) {
            TileSet needed;
            for (std::size_t index = lists.starts[range.begin]; index < lists.starts[range.end];
                 ++index) {
                needed.set(lists.items[index].source / static_cast<std::uint32_t>(tile_rows));
            }
            needed_[range.begin / tile_rows] = needed;
        });
        translators_ =
            make_translators<T>(runtime, grain, scheme.bases[level - scheme.top], offsets.vectors);
        starts_ = {runtime, lists.starts};
        pairs_ = {runtime, lists.items};
    }

    void apply(const Tiled<T>& outgoing, const Tiled<T>& incoming) override {
        for (std::size_t index = 0; const Tile<T>& tile : incoming) {
            runtime_.submit<Looped<Translate<T>>>(
                hints_, tile, outgoing.only(needed_[index]), translators_.beside(tile),
                starts_.beside(tile), pairs_.beside(tile), chunk_of(incoming, index, spectrum_));
            ++index;
        }
    }

private:
    Runtime& runtime_;
    Hints hints_;
    Spectrum spectrum_;
    Replicated<T> translators_;
    Replicated<std::uint32_t> starts_;
    Replicated<Pair> pairs_;
    std::vector<TileSet> needed_;
};

template <class T>
class ByFft final : public Translation<T> {
public:
    ByFft(Runtime& runtime, const Grain& grain, const Octree::Level& level, const Scheme& scheme)
        : runtime_(runtime), hints_(grain.hints(priority)), block_{scheme.bases[0].spectrum()} {
        const Offset size = extent(level.cells);
        std::ranges::transform(size, block_.shape.begin(),
                               [](int cells) { return smooth_length(2 * cells - 1); });
        const auto point = [shape = block_.shape](const Offset& at) {
            std::size_t index = 0;
            for (int axis = 0; axis < 3; ++axis) {
                index = index * shape[axis] + (at[axis] + shape[axis]) % shape[axis];
            }
            return static_cast<std::uint32_t>(index);
        };
        Offsets offsets(level.lattice.side);
        std::vector<Mirrored> layout(point({-1, -1, -1}) + 1, no_translator);
        for (Offset at{1 - size[0]}; at[0] < size[0]; ++at[0]) {
            for (at[1] = 1 - size[1]; at[1] < size[1]; ++at[1]) {
                for (at[2] = 1 - size[2]; at[2] < size[2]; ++at[2]) {
                    layout[point(at)] = touching(at) ? no_translator : offsets[at];
                }
            }
        }
        translators_ = make_translators<T>(runtime, grain, scheme.bases[0], offsets.vectors);
        layout_ = {runtime, layout};
        points_ = {runtime, level.cells.size(), 1};
        points_.generate([&](std::size_t cell) { return point(level.cells[cell].at); });

        const std::size_t waves = block_.spectrum.waves();
        const double bytes = 2.0 * sizeof(T) * waves * static_cast<double>(layout.size());
        tile_waves_ = 16 * divide_up(grain.tile_rows(waves, block_.flops(waves), bytes), 16);
        for (WaveBlock block = block_;
             const auto& tile : Tiled<Complex<T>>(runtime, waves, tile_waves_, layout.size())) {
            if (scheme.translation == Scheme::Top::lean_fft) {
                kept_.emplace_back(runtime, 0, 1, tile.owner()).write();
                continue;
            }
            runtime.submit<Looped<TransformTranslators<T>>>(hints_, tile, translators_.beside(tile),
                                                            layout_.beside(tile), block);
            kept_.push_back(tile);
            block.first += tile_waves_;
        }
        if (scheme.translation == Scheme::Top::fft) {
            translators_ = {runtime, std::vector<T>{}};
        }
    }

    void apply(const Tiled<T>& outgoing, const Tiled<T>& incoming) override {
        WaveBlock block = block_;
        block.sides = chunk_of(incoming, 0, block.spectrum).sides;
        const Tiled<Complex<T>> results(runtime_, block.spectrum.waves(), tile_waves_,
                                        incoming.rows() * block.sides);
        for (std::size_t index = 0; const auto& tile : results) {
            runtime_.submit<Looped<Convolve<T>>>(hints_, tile, block, kept_[index++], outgoing,
                                                 translators_.beside(tile), layout_.beside(tile),
                                                 points_.beside(tile));
            block.first += tile_waves_;
        }
        for (std::size_t index = 0; const Tile<T>& tile : incoming) {
            runtime_.submit<Looped<CollectWaves<T>>>(hints_, tile, results,
                                                     chunk_of(incoming, index++, block.spectrum));
        }
    }

private:
    Runtime& runtime_;
    Hints hints_;
    WaveBlock block_;
    std::size_t tile_waves_ = 0;
    Replicated<T> translators_;
    Replicated<Mirrored> layout_;
    Replicated<std::uint32_t> points_;
    std::vector<Tile<Complex<T>>> kept_;
};

} // namespace

std::vector<double> wave_table(const Basis& basis) {
    const std::vector<Basis::Wave> waves = basis.waves();
    std::vector<double> table(4 * waves.size());
    for (std::size_t index = 0; const auto& [vector, weight] : waves) {
        const Vector3 turns = 0.5 / std::numbers::pi * vector;
        for (std::size_t row = 0; const double value : {turns.x, turns.y, turns.z, weight}) {
            table[row++ * waves.size() + index] = value;
        }
        ++index;
    }
    return table;
}

template <class T>
std::unique_ptr<Translation<T>> make_translation(Runtime& runtime, const Grain& grain,
                                                 const Octree& tree, const Scheme& scheme,
                                                 std::size_t level, std::size_t tile_rows) {
    if (level == scheme.top && scheme.translation != Scheme::Top::direct) {
        return std::make_unique<ByFft<T>>(runtime, grain, tree.levels[level], scheme);
    }
    return std::make_unique<Direct<T>>(runtime, grain, tree, scheme, level, tile_rows);
}

template std::unique_ptr<Translation<float>>
make_translation(Runtime&, const Grain&, const Octree&, const Scheme&, std::size_t, std::size_t);
template std::unique_ptr<Translation<double>>
make_translation(Runtime&, const Grain&, const Octree&, const Scheme&, std::size_t, std::size_t);

} // namespace telar::waves
