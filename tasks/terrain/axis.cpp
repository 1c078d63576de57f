#include <telar/tasks/terrain/axis.hpp>

#include <map>
#include <mutex>

namespace telar::terrain {
namespace {

/// Q and Qᵀ for blocks of one size: orthonormal polynomials, or the identity.
struct Local {
    Local(std::size_t size, std::size_t most, bool identity)
        : size(size), most(most), turned(size * most, 0.0) {
        const Buffer<double> q = identity ? Buffer<double>() : node_table(size, most);
        for (std::size_t k = 0; k < most; ++k) {
            for (std::size_t cell = 0; cell < size; ++cell) {
                turned[k * size + cell] =
                    identity ? static_cast<double>(k == cell) : q[cell * most + k];
            }
        }
    }

    /// Into the axis's tile.
    void write(double* all) const {
        std::fill(all + place.q, all + place.turned + rank * place.turned_stride, 0);
        for (std::size_t k = 0; k < rank; ++k) {
            for (std::size_t cell = 0; cell < size; ++cell) {
                all[place.q + cell * place.q_stride + k] =
                    all[place.turned + k * place.turned_stride + cell] = turned[k * size + cell];
            }
        }
    }

    std::size_t size, most;
    Buffer<double> turned;
    std::size_t rank = 0; ///< The largest that a block needs.
    Block place{};
};

/// The largest norm of a row, and whether others are so much smaller that its rounding would show.
std::pair<double, bool> sizes_of(std::span<const double> rows, std::size_t terms) {
    double least = INFINITY;
    double most = 0;
    for (std::size_t at = 0; at < rows.size(); at += terms) {
        double squares = 0;
        Team().sum(terms, squares, [&](std::size_t k) { return rows[at + k] * rows[at + k]; });
        least = std::min(least, squares);
        most = std::max(most, squares);
    }
    const bool even = most <= 1e4 * least;
    return {std::sqrt(most), !even};
}

/// The rows of S = Qᵀ·P, until they are only rounding.
std::vector<double> mix_of(const Local& local, const double* rows, std::size_t terms, double norm) {
    constexpr std::size_t step = 12;
    const double noise =
        4e-15 * norm * std::sqrt(static_cast<double>(local.size) / static_cast<double>(terms));
    std::vector<double> mix;
    std::size_t rank = 1;
    CoreLoops loops;
    for (std::size_t done = 0; done < std::min(local.most, rank + 3); done += step) {
        const std::size_t more = std::min(step, local.most - done);
        mix.resize((done + more) * terms);
        multiply(loops, Product<double>{{&local.turned[done * local.size], local.size},
                                        {rows, terms},
                                        {&mix[done * terms], terms},
                                        more,
                                        terms,
                                        local.size});
        for (std::size_t row = done; row < done + more; ++row) {
            const auto matters = [&](double each) { return std::abs(each) > noise; };
            rank = std::ranges::any_of(std::span(mix).subspan(row * terms, terms), matters)
                       ? row + 1
                       : rank;
        }
    }
    mix.resize(rank * terms);
    return mix;
}

} // namespace

Buffer<double> tabulate(const Crew& crew, const Basis& basis, std::size_t terms, const Ruler& ruler,
                        Range window, bool derivative) {
    const bool own = ruler[window.begin] == basis.first && ruler[window.end - 1] == basis.last;
    if (own && basis.nodes == window.size() && !derivative) {
        return node_table(basis.nodes, terms, crew);
    }
    // On the data's own cells, indices stand for the coordinates, which are rounded.
    const bool indexed = own && !derivative;
    const Polynomials polynomials(
        indexed ? Basis{0, static_cast<double>(window.size() - 1), basis.nodes} : basis, terms);
    Buffer<double> table(window.size() * terms);
    crew.share(window.size(), divide_up(1 << 14, terms), [&](Range range) {
        for (std::size_t at = range.begin; at < range.end; ++at) {
            polynomials.at(indexed ? static_cast<double>(at) : ruler[window.begin + at],
                           &table[at * terms], derivative);
        }
        // Far outside the data they overflow, which would spread through a product to the other
        // cells.
        for (double& value : std::span(table).subspan(range.begin * terms, range.size() * terms)) {
            value = std::abs(value) < 1e100 ? value : 1e100;
        }
    });
    return table;
}

Axis::Axis(Runtime& runtime, std::span<const double> table, Range window, std::size_t length,
           std::size_t origin)
    : terms(table.size() / window.size()) {
    for (std::size_t first = window.begin; first < window.end; first += blocks.back().size) {
        blocks.push_back({first, std::min(length - (first - origin) % length, window.end - first)});
    }
    std::map<std::pair<std::size_t, bool>, Local> locals;
    std::mutex mutex;
    std::vector<std::vector<double>> mixes(blocks.size());
    std::vector<const Local*> chosen(blocks.size());
    Crew(runtime).share(blocks.size(), terms > 16 ? 1 : 64, [&](Range range) {
        for (std::size_t index = range.begin; index < range.end; ++index) {
            const std::size_t size = blocks[index].size;
            const auto rows =
                table.subspan((blocks[index].first - window.begin) * terms, size * terms);
            const auto [norm, uneven] = sizes_of(rows, terms);
            std::unique_lock lock(mutex);
            Local& local = locals
                               .try_emplace({size, uneven}, size,
                                            uneven ? size : std::min(size, terms), uneven)
                               .first->second;
            lock.unlock();
            mixes[index] = uneven ? std::vector(rows.begin(), rows.end())
                                  : mix_of(local, rows.data(), terms, norm);
            chosen[index] = &local;
            lock.lock();
            local.rank = std::max(local.rank, mixes[index].size() / terms);
        }
    });
    std::size_t end = 0;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        blocks[index].before = end / terms;
        end += mixes[index].size();
    }
    for (auto& [key, local] : locals) {
        // Rows that are an odd number of cache lines apart do not evict each other.
        const auto stride = [](std::size_t count) { return 8 * (divide_up(count, 8) | 1); };
        Block& place = local.place;
        place = {.q = simd::padded(end),
                 .q_stride = stride(local.rank),
                 .turned_stride = stride(local.size)};
        place.turned = place.q + local.size * place.q_stride;
        end = place.turned + local.rank * place.turned_stride;
    }
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        const Block& own = blocks[index];
        const Block& place = chosen[index]->place;
        blocks[index] = {
            own.first,      own.size,     mixes[index].size() / terms, own.before, place.q,
            place.q_stride, place.turned, place.turned_stride};
    }
    tables = {runtime, end, 1};
    for (const Tile<double>& tile : tables) {
        const auto host = tile.write();
        Crew(runtime).share(host.data ? blocks.size() : 0, terms > 64 ? 1 : 1024, [&](Range range) {
            for (std::size_t index = range.begin; index < range.end; ++index) {
                std::ranges::copy(mixes[index], &host[blocks[index].before * terms]);
            }
        });
        for (auto local = locals.begin(); host.data != nullptr && local != locals.end(); ++local) {
            local->second.write(host.data);
        }
    }
}

Blocks blocks_of(const Axis& x, const Axis& y, const Block& row_block, std::size_t top) {
    Blocks blocks{
        .count = x.blocks.size(), .y = row_block, .x_stride = x.terms, .y_stride = y.terms};
    std::ranges::copy(x.blocks, blocks.x.begin());
    blocks.y.first -= top;
    return blocks;
}

} // namespace telar::terrain
