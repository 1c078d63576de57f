#include <telar/codelets/blocks/dense/factors.hpp>
#include <telar/runtime/reduce.hpp>
#include <telar/tasks/blocks/dense/factors.hpp>

#include <numeric>

namespace telar::dense {
namespace {

double dot(const double* a, const double* b, std::size_t count) {
    double sum = 0;
    Team().sum(count, sum, [&](std::size_t at) { return a[at] * b[at]; });
    return sum;
}

/// How much a symmetric operator stretches the vector that a few of its powers pick out.
double largest_stretch(std::size_t size, const std::function<void(std::span<double>)>& apply) {
    std::vector<double> x(size);
    std::ranges::generate(x, [at = 0.0]() mutable {
        ++at;
        return std::sin(at * at) + 0.1;
    });
    double stretch = std::sqrt(dot(x.data(), x.data(), size));
    for (int power = 0; power < 3; ++power) {
        std::ranges::for_each(x, [&](double& each) { each /= stretch; });
        apply(x);
        stretch = std::sqrt(dot(x.data(), x.data(), size));
    }
    return stretch;
}

} // namespace

Layout layout_to_factor(const Grain& grain, std::size_t size) {
    // The first steps leave few tasks side by side, unless the tiles are small.
    const std::size_t count = 2 + grain.cpus * grain.ranks / 2;
    const std::size_t side =
        grain.gpus > 0 ? 4096 : std::clamp<std::size_t>(16 * divide_up(size, 16 * count), 128, 512);
    return choose_layout(
        grain, {size, Symmetry::symmetric},
        {{"layout", "tiles"},
         {"tile", std::to_string(std::max(side, divide_up(size, most_tiles_across)))}});
}

void cholesky(Runtime& runtime, const Matrix<double>& matrix) {
    const Layout& layout = matrix.layout();
    if (layout.symmetry == Symmetry::none || layout.depth != 1) {
        throw InputError("Cholesky's factorisation takes a symmetric matrix");
    }
    const std::size_t count = layout.down();
    for (std::size_t k = 0; k < count; ++k) {
        runtime.submit<FactorTile>(matrix.hints(3), matrix.tile(k, k));
        for (std::size_t i = k + 1; i < count; ++i) {
            runtime.submit<SolveTile>(matrix.hints(2), matrix.tile(i, k), matrix.tile(k, k));
        }
        for (std::size_t j = k + 1; j < count; ++j) {
            for (std::size_t i = j; i < count; ++i) {
                runtime.submit<Looped<MultiplyTiles<double, InOut<double>>>>(
                    matrix.hints(j == k + 1 ? 1 : 0), matrix.tile(i, j), matrix.tile(i, k),
                    matrix.tile(j, k),
                    Term<double>{.b_form = Form::transposed,
                                 .inner = layout.tile_rows,
                                 .scale = -1,
                                 .lower = i == j});
            }
        }
        for (std::size_t i = k; i < count; ++i) {
            matrix.tile(i, k).flush();
        }
    }
}

Triangle::Triangle(Runtime& runtime, const Matrix<double>& matrix)
    : entries_(matrix.layout().rows * matrix.layout().rows), size_(matrix.layout().rows) {
    matrix.store(runtime, entries_);
}

void Triangle::solve(std::span<double> x) const {
    for (std::size_t row = 0; row < x.size(); ++row) {
        x[row] = (x[row] - dot(&entries_[row * size_], x.data(), row)) / (*this)(row, row);
    }
}

void Triangle::solve_transposed(std::span<double> x) const {
    for (std::size_t row = x.size(); row-- > 0;) {
        const double found = x[row] /= (*this)(row, row);
        for (std::size_t column = 0; column < row; ++column) {
            x[column] -= found * (*this)(row, column);
        }
    }
}

double Triangle::condition(std::size_t leading) const {
    const double largest = largest_stretch(leading, [&](std::span<double> x) {
        for (std::size_t row = 0; row < leading; ++row) {
            const double own = std::exchange(x[row], 0);
            for (std::size_t column = 0; column <= row; ++column) {
                x[column] += own * (*this)(row, column);
            }
        }
        for (std::size_t row = leading; row-- > 0;) {
            x[row] = dot(&entries_[row * size_], x.data(), row + 1);
        }
    });
    const double inverse = largest_stretch(leading, [&](std::span<double> x) {
        solve(x);
        solve_transposed(x);
    });
    return largest * inverse > 0 ? std::max(1.0, largest * inverse) : INFINITY;
}

TallQr::TallQr(Runtime& runtime, const Grain& grain, std::size_t columns)
    : runtime_(runtime), grain_(grain), columns_(columns), streams_(runtime.ranks()),
      added_(runtime.ranks()) {}

std::size_t TallQr::block_rows() const {
    // A core's panel stays in its cache. A card factors the triangle again with each block.
    return grain_.gpus > 0
               ? std::max(columns_,
                          std::min<std::size_t>(1 << 18, grain_.card_bytes / 512 / columns_))
               : 1024;
}

void TallQr::add(std::size_t rows, int rank, const std::function<void(const Tile<double>&)>& fill) {
    std::vector<Stream>& streams = streams_[rank];
    const std::size_t index = added_[rank]++ % (grain_.gpus > 0 ? grain_.gpus : grain_.cpus);
    if (index == streams.size()) {
        streams.push_back({Tile<double>(runtime_, columns_, columns_, rank)});
        runtime_.submit<Zero>(grain_.hints(), streams.back().triangle);
    }
    auto& [triangle, block] = streams[index];
    if (!block || block->columns() != rows) {
        block.emplace(runtime_, columns_, rows, rank);
    }
    fill(*block);
    runtime_.submit<Absorb>(grain_.hints(), triangle, *block);
}

Triangle TallQr::finish() {
    std::vector<Tile<double>> parts;
    for (std::vector<Stream>& streams : streams_) {
        for (const Stream& stream : std::exchange(streams, {})) {
            parts.push_back(stream.triangle);
        }
    }
    std::ranges::fill(added_, 0);
    for (std::size_t step = 1; step < parts.size(); step *= 2) {
        for (std::size_t at = 0; at + step < parts.size(); at += 2 * step) {
            Tile<double> other = parts[at + step];
            if (other.owner() != parts[at].owner()) { // A task spoils only its own rank's tiles.
                other = Tile<double>(runtime_, columns_, columns_, parts[at].owner());
                runtime_.submit<Zero>(grain_.hints(), other);
                runtime_.submit<AddRows>(grain_.hints(), other, parts[at + step], std::size_t{0});
            }
            runtime_.submit<Absorb>(grain_.hints(), parts[at], other);
        }
    }
    Buffer<double> entries(columns_ * columns_, 0.0);
    if (!parts.empty()) {
        std::ranges::copy(parts[0].read(), entries.begin());
    }
    return {std::move(entries), columns_};
}

} // namespace telar::dense
