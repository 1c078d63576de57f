#pragma once

// Passes over a strip of a grid's rows. Within a block of an axis, all its polynomials are
// combinations of a few local ones: P = Q·S. So the cells meet only the Qs, whose rank is far
// below a high degree.

#include <telar/codelets/terrain/weigh.hpp>

namespace telar::terrain {

struct Block {
    std::size_t first = 0, size = 0; ///< Its cells.
    std::size_t rank = 0;
    std::size_t before = 0; ///< The ranks of the earlier blocks together.
    /// Where Q and Qᵀ lie in the axis's tile, and their strides.
    std::size_t q = 0, q_stride = 0, turned = 0, turned_stride = 0;
};

/// The blocks of a strip. The tile of each axis begins with its Ss, one below the other.
struct Blocks {
    static constexpr std::size_t most = 64;

    std::array<Block, most> x{};
    std::size_t count = 0;
    Block y;                                ///< Its cells are counted from the strip's first row.
    std::size_t x_stride = 1, y_stride = 1; ///< Of the Ss.

    std::size_t rank() const { return x[count - 1].before + x[count - 1].rank; }
    double flops(const Pass& pass) const {
        const std::size_t products = std::ranges::count(
            std::array{pass.trend, pass.loss != Loss::squares, pass.project, pass.moments}, true);
        const std::size_t each = y.size * rank() * (x[0].size + y.rank) +
                                 y.rank * (rank() + pass.y_terms) * pass.x_terms;
        return static_cast<double>(10 * y.size * count * x[0].size + 2 * products * each);
    }
};

/// The tiles that both kernels read.
struct StripTiles {
    In<std::byte> cells;
    In<double> weights, x_tables, y_tables, coefficients;
};

/// Walks over a strip in batches that stay in the first cache, with their trends made.
template <class Loops>
class Walk {
public:
    Walk(Loops& loops, const StripTiles& tiles, const Blocks& blocks, const Pass& pass)
        : loops_(loops), tiles_(tiles), blocks_(blocks), pass_(pass), y_(blocks.y),
          rows_(Loops::threads == 1 ? 12 : y_.size), room_(simd::padded(blocks.x[0].size) + 8),
          wide_(simd::padded(blocks.rank()) + 8), tally_room(Tally<Loops>::room(rows_, room_)) {
        const std::size_t terms = y_.rank * pass.x_moments();
        Arena arena{loops.template workspace<double>(
            4 * ((y_.size + y_.rank) * wide_ + rows_ * room_) + terms + tally_room + 256)};
        for (Stage* stage : {&trend_, &anchor_, &product_, &weight_}) {
            *stage = {arena.take(rows_ * room_), arena.take(y_.size * wide_),
                      arena.take(y_.rank * wide_)};
        }
        terms_ = arena.take(terms);
        tally = arena.take(tally_room);
    }

    /// Calls `step(batch, row, column)`, which sets the batch's arrays that the pass projects.
    template <class Step>
    void run(std::size_t columns, bool wide, Step step) {
        const bool anchored = pass_.loss != Loss::squares;
        for (const auto& [stage, needed] :
             {std::pair(&trend_, pass_.trend), {&anchor_, anchored}}) {
            if (needed) {
                expand(*stage, tiles_.coefficients.data + (stage == &anchor_ ? pass_.terms() : 0));
            }
        }
        for (std::size_t row = 0; row < y_.size; row += rows_) {
            for (const Block& x : std::span(blocks_.x).first(blocks_.count)) {
                const std::size_t rows = std::min(rows_, y_.size - row);
                const std::size_t at = (y_.first + row) * columns + x.first;
                const auto spread = [&](const Stage& stage, bool needed) {
                    multiply(loops_, Product<double>{{stage.rows + row * wide_ + x.before, wide_},
                                                     {&tiles_.x_tables[x.turned], x.turned_stride},
                                                     {stage.cells, room_},
                                                     needed ? rows : 0,
                                                     x.size,
                                                     x.rank});
                };
                // The next rows arrive, a share with each block, while this one is multiplied.
                const std::size_t bytes = Cells{nullptr, wide}.cell_bytes();
                const std::span<const std::byte> all(tiles_.cells.data, tiles_.cells.size());
                const std::size_t next = std::min(
                    all.size(), ((y_.first + row + rows) * columns + rows * x.first) * bytes);
                const auto gather = [&](const Stage& stage, bool needed) {
                    // The columns beyond the rank spare the product a ragged end. The next block's
                    // replace them.
                    multiply(loops_, Product<double>{
                                         {stage.cells, room_},
                                         {&tiles_.x_tables[x.q], x.q_stride},
                                         {stage.rows + row * wide_ + x.before, wide_},
                                         needed ? rows : 0,
                                         simd::width<Lanes> * divide_up(x.rank, simd::width<Lanes>),
                                         x.size,
                                         false,
                                         1,
                                         1,
                                         all.subspan(next, std::min(all.size() - next,
                                                                    rows * x.size * bytes))});
                };
                spread(trend_, pass_.trend);
                spread(anchor_, anchored);
                step(Batch{Cells{tiles_.cells.data, wide}.from(at),
                           tiles_.weights.data + (pass_.weighted ? at : 0), columns, rows, x.size,
                           trend_.cells, anchor_.cells, weight_.cells, product_.cells, room_},
                     y_.first + row, x.first);
                gather(product_, pass_.project);
                gather(weight_, pass_.moments);
            }
        }
    }

    void add_projections(double* sums) {
        if (pass_.project) {
            contract(product_, sums, pass_.y_terms, pass_.x_terms);
        }
        if (pass_.moments) {
            contract(weight_, sums + pass_.terms(), pass_.y_moments(), pass_.x_moments());
        }
    }

private:
    /// A batch's cells; the strip with x in the local polynomials; and with both axes in them.
    struct Stage {
        double *cells, *rows, *local;
    };

    Factor<double> y_mix(Form form) const {
        return {&tiles_.y_tables[y_.before * blocks_.y_stride], blocks_.y_stride, form};
    }
    Factor<double> x_mix(Form form) const { return {tiles_.x_tables.data, blocks_.x_stride, form}; }

    void expand(const Stage& stage, const double* coefficients) {
        const std::size_t terms = pass_.x_terms;
        multiply(loops_, Product<double>{y_mix(Form::plain),
                                         {coefficients, terms},
                                         {terms_, terms},
                                         y_.rank,
                                         terms,
                                         pass_.y_terms});
        multiply(loops_, Product<double>{{terms_, terms},
                                         x_mix(Form::transposed),
                                         {stage.local, wide_},
                                         y_.rank,
                                         blocks_.rank(),
                                         terms});
        multiply(loops_, Product<double>{{&tiles_.y_tables[y_.q], y_.q_stride},
                                         {stage.local, wide_},
                                         {stage.rows, wide_},
                                         y_.size,
                                         blocks_.rank(),
                                         y_.rank});
    }

    // NOLINTNEXTLINE(readability-non-const-parameter): the product writes it
    void contract(const Stage& stage, double* sums, std::size_t rows, std::size_t columns) {
        multiply(loops_, Product<double>{{&tiles_.y_tables[y_.turned], y_.turned_stride},
                                         {stage.rows, wide_},
                                         {stage.local, wide_},
                                         y_.rank,
                                         blocks_.rank(),
                                         y_.size});
        multiply(loops_, Product<double>{{stage.local, wide_},
                                         x_mix(Form::plain),
                                         {terms_, columns},
                                         y_.rank,
                                         columns,
                                         blocks_.rank()});
        multiply(loops_, Product<double>{y_mix(Form::transposed),
                                         {terms_, columns},
                                         {sums, columns},
                                         rows,
                                         columns,
                                         y_.rank,
                                         true});
    }

    Loops& loops_;
    StripTiles tiles_;
    const Blocks& blocks_;
    const Pass& pass_;
    Block y_;
    std::size_t rows_, room_, wide_;
    Stage trend_{}, anchor_{}, product_{}, weight_{};
    double* terms_ = nullptr;

public:
    std::size_t tally_room;
    double* tally = nullptr;
};

/// The columns of a strip's cells, and their type.
struct Shape {
    std::size_t columns = 0;
    bool wide = true;
};

struct SumStrip {
    static constexpr auto name = "project_strip";
    static double cost(InOut<double>, const Blocks& blocks, const Pass& pass, auto...) {
        return blocks.flops(pass);
    }

    template <class Loops>
    static void run(Loops& loops, InOut<double> sums, Blocks blocks, Pass pass, Shape shape,
                    In<std::byte> cells, In<double> weights, In<double> x_tables,
                    In<double> y_tables, In<double> coefficients) {
        Walk walk(loops, {cells, weights, x_tables, y_tables, coefficients}, blocks, pass);
        const Tally tally(loops, walk.tally, walk.tally_room);
        walk.run(shape.columns, shape.wide,
                 [&](const Batch& batch, std::size_t, std::size_t) { tally.add(pass, batch); });
        tally.add_to(sums.data);
        walk.add_projections(sums.data + Pass::scalars);
    }
};

/// Writes a quantity for the cells that the blocks cover, which are all of `values`.
struct EmitStrip {
    static constexpr auto name = "evaluate_strip";
    static double cost(Out<double>, Quantity, const Blocks& blocks, const Pass& pass, auto...) {
        return blocks.flops(pass);
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> values, Quantity quantity, Blocks blocks, Pass pass,
                    Shape shape, In<std::byte> cells, In<double> weights, In<double> x_tables,
                    In<double> y_tables, In<double> coefficients) {
        Walk walk(loops, {cells, weights, x_tables, y_tables, coefficients}, blocks, pass);
        walk.run(shape.columns, shape.wide,
                 [&](const Batch& batch, std::size_t row, std::size_t column) {
                     emit(loops, pass, batch, quantity,
                          &values(row - blocks.y.first, column - blocks.x[0].first),
                          values.columns);
                 });
    }
};

/// Of one row: its columns from the first to the last with data, their count, and the first fault.
struct RowExtent {
    std::size_t begin, end, count;
    std::size_t bad_value, bad_weight; ///< The number of columns, if there is none.
};

struct FindExtents {
    static constexpr auto name = "find_extents";
    static double cost(Out<RowExtent> rows, Shape shape, auto...) {
        return static_cast<double>(20 * rows.rows * shape.columns);
    }
    TELAR_PORTABLE static void run(Team team, Out<RowExtent> rows, Shape shape, In<std::byte> cells,
                                   In<double> weights, bool weighted) {
        team.for_each(rows.rows, [&](std::size_t row) {
            RowExtent found{0, 0, 0, shape.columns, shape.columns};
            for (std::size_t column = shape.columns; column-- > 0;) {
                const double z = Cells{cells.data, shape.wide}[row * shape.columns + column];
                const double weight = weighted ? weights[row * shape.columns + column] : 1;
                found.bad_value =
                    std::abs(z) > largest_value && weight > 0 ? column : found.bad_value;
                found.bad_weight = weight < 0 || weight > largest_value ? column : found.bad_weight;
                if (!std::isnan(z) && weight > 0) {
                    found.end = found.count++ == 0 ? column + 1 : found.end;
                    found.begin = column;
                }
            }
            rows[row] = found;
        });
    }
};

} // namespace telar::terrain
