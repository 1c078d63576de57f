#include <telar/tasks/terrain/axis.hpp>
#include <telar/tasks/terrain/solvers.hpp>
#include <telar/tasks/terrain/strips.hpp>

#include <fmt/core.h>

namespace telar::terrain {
namespace {

/// A model's polynomials on a window of a grid, and the tasks that use them.
class Window {
public:
    Window(Runtime& runtime, Strips& strips, const Frame& frame, bool wide, const Model& model,
           std::array<Range, 2> cells, bool moments = false,
           Derivative derivative = Derivative::none)
        : columns(cells[0]), rows(cells[1]), runtime_(runtime), strips_(strips),
          shape_{frame.x.cells, wide},
          x_(runtime,
             tabulate(Crew(runtime), model.x, (moments ? 2 : 1) * model.terms.x_degree + 1, frame.x,
                      columns, derivative == Derivative::x),
             columns, block_length(columns, model.terms.x_degree), columns.begin),
          y_(runtime,
             tabulate(Crew(runtime), model.y, (moments ? 2 : 1) * model.terms.y_degree + 1, frame.y,
                      rows, derivative == Derivative::y),
             rows, strips.height, 0) {}

    template <class Kernel, class... First>
    void submit(const Strip& strip, const Pass& pass, const Replicated<double>& coefficients,
                const First&... first) const {
        runtime_.submit<Looped<Kernel>>(
            strips_.grain.hints(), first..., blocks_of(x_, y_, block_of(strip), strip.rows.begin),
            pass, shape_, strip.cells, strip.weights, x_.tables.beside(strip.cells),
            y_.tables.beside(strip.cells), coefficients.beside(strip.cells));
    }

    Tile<double> emitted(const Strip& strip, Quantity quantity, const Pass& pass,
                         const Replicated<double>& coefficients) const {
        Tile<double> values(runtime_, block_of(strip).size, columns.size(), strip.cells.owner());
        submit<EmitStrip>(strip, pass, coefficients, values, quantity);
        return values;
    }

    /// The sink gets the window's part of each strip.
    void emit(Quantity quantity, const Pass& pass, Surfaces surfaces, const GridSink& sink,
              int reader) const {
        const Replicated<double> coefficients = surfaces.in_tiles(runtime_, pass);
        strips_.each(rows, [&](const Strip& strip) {
            return [&, values = emitted(strip, quantity, pass, coefficients),
                    top = block_of(strip).first] {
                if (const auto host = values.read(reader); host.data) {
                    sink(0, {top, top + host.rows}, {host.data, true});
                }
            };
        });
    }

    const Block& block_of(const Strip& strip) const {
        return y_.blocks[strip.rows.begin / strips_.height - rows.begin / strips_.height];
    }

    const Range columns, rows;

private:
    Runtime& runtime_;
    Strips& strips_;
    Shape shape_;
    Axis x_, y_;
};

void check_cells(const Frame& frame) {
    if (frame.cells() == 0 || !std::isnormal(frame.x.step * frame.y.step) ||
        !std::isfinite(frame.x.edge + frame.y.edge)) {
        throw InputError("a grid needs cells, with a size and a place");
    }
}

std::array<Range, 2> whole(const Frame& frame) {
    return {Range{0, frame.x.cells}, Range{0, frame.y.cells}};
}

} // namespace

class GridData::Cells final : public Samples {
public:
    Cells(Runtime& runtime, const GridSource& values, const GridSource* weights, std::size_t memory)
        : Samples(runtime, weights != nullptr), values(values),
          strips(runtime, values.frame, &values, weights, memory), weights_(weights) {}

    std::optional<Extent> presumed_extent() override {
        box_ = whole(values.frame);
        return extent_of(box_, values.frame.cells());
    }

    Extent extent() override {
        const std::size_t columns = values.frame.x.cells;
        std::size_t count = 0;
        box_ = {Range{columns, 0}, Range{values.frame.y.cells, 0}};
        const auto take = [&](const RowExtent& found, std::size_t row) {
            if (const std::size_t bad = std::min(found.bad_value, found.bad_weight);
                bad < columns) {
                throw InputError(fmt::format("row {}, column {} (counted from 0): {}", row, bad,
                                             bad == found.bad_weight
                                                 ? "the weight is negative or above 1e30"
                                                 : "the value's size is above 1e30; if it marks no "
                                                   "data, as -3.4e38 does, declare it"));
            }
            if (found.count > 0) {
                count += found.count;
                box_ = {
                    Range{std::min(box_[0].begin, found.begin), std::max(box_[0].end, found.end)},
                    Range{std::min(box_[1].begin, row), row + 1}};
            }
        };
        strips.each({0, values.frame.y.cells}, [&](const Strip& strip) {
            const Tile<RowExtent> rows(runtime, strip.rows.size(), 1, strip.cells.owner());
            runtime.submit<FindExtents>(strips.grain.hints(), rows,
                                        Shape{columns, values.whole.wide}, strip.cells,
                                        strip.weights, weighted);
            return [&, rows, top = strip.rows.begin] {
                for (std::size_t row = top; const RowExtent& found : rows.read()) {
                    take(found, row++);
                }
            };
        });
        return count == 0 ? Extent{} : extent_of(box_, count);
    }

    double level() override {
        const std::size_t rows = values.frame.y.cells;
        std::vector<double> line(values.frame.x.cells);
        for (std::size_t step = 0; step < rows; ++step) {
            const std::size_t row = (rows / 2 + step) % rows;
            values.read({row, row + 1}, line.data(), true);
            if (weights_) {
                std::vector<double> trust(line.size());
                weights_->read({row, row + 1}, trust.data(), true);
                std::ranges::transform(line, trust, line.begin(), [](double z, double weight) {
                    return weight > 0 ? z : NAN;
                });
            }
            std::vector<double> present;
            std::ranges::copy_if(line, std::back_inserter(present),
                                 [](double z) { return std::abs(z) <= largest_value; });
            if (!present.empty()) {
                return median(std::move(present));
            }
        }
        return 0;
    }

    void prepare(const Model& model, bool moments) override {
        const auto key =
            std::tuple(box_, model.x.nodes, model.terms.x_degree, model.terms.y_degree, moments);
        if (!window_ || key != key_) {
            window_ = std::make_unique<Window>(runtime, strips, values.frame, values.whole.wide,
                                               model, box_, moments);
        }
        key_ = key;
        model_ = model;
    }

    Sums sum(const Pass& pass, Surfaces surfaces) override {
        const Replicated<double> coefficients = surfaces.in_tiles(runtime, pass);
        Ledger ledger(runtime, strips.grain, pass);
        strips.each(box_[1], [&](const Strip& strip) {
            window_->submit<SumStrip>(strip, pass, coefficients, ledger.next(strip.cells.owner()));
            return nullptr;
        });
        return ledger.total();
    }

    std::vector<double> some_errors(const Pass& pass, Surfaces surfaces,
                                    std::size_t count) override {
        const std::size_t columns = box_[0].size();
        std::size_t stride = divide_up(columns * box_[1].size(), count);
        while (std::gcd(stride, columns) > 1) {
            ++stride;
        }
        std::vector<double> kept;
        window_->emit(
            Quantity::residual, pass, surfaces,
            [&](std::size_t, Range rows, telar::Cells cells) {
                thin_out({static_cast<const double*>(cells.data), rows.size() * columns},
                         rows.begin * columns, stride, kept);
            },
            detail::every_rank);
        return kept;
    }

    void add_rows(dense::TallQr& qr, const Pass& pass, Surfaces surfaces,
                  const Replicated<Term>& terms, Hints hints) override {
        const Crew crew(runtime);
        const Replicated<double> coefficients = surfaces.in_tiles(runtime, pass);
        const Replicated<double> across(
            runtime, tabulate(crew, model_.x, pass.x_terms, values.frame.x, box_[0]), pass.x_terms);
        const Replicated<double> up(
            runtime, tabulate(crew, model_.y, pass.y_terms, values.frame.y, box_[1]), pass.y_terms);
        const std::size_t size = pass.x_terms + 1;
        strips.each(box_[1], [&](const Strip& strip) {
            const Block& rows = window_->block_of(strip);
            const Tile<double> triangles(runtime, rows.size, size * size, strip.cells.owner());
            runtime.submit<Looped<ReduceRows>>(
                strips.grain.hints(1), triangles,
                window_->emitted(strip, Quantity::residual, pass, coefficients),
                window_->emitted(strip, Quantity::weight, pass, coefficients),
                across.beside(triangles));
            for (std::size_t first = 0; first < rows.size * size; first += qr.block_rows()) {
                qr.add(std::min(qr.block_rows(), rows.size * size - first), triangles.owner(),
                       [&](const Tile<double>& block) {
                           runtime.submit<DesignRows>(hints, block, first, triangles, size,
                                                      up.beside(block), rows.first - box_[1].begin,
                                                      terms.beside(block));
                       });
            }
            return nullptr;
        });
    }

    const GridSource& values;
    Strips strips;

private:
    Extent extent_of(std::array<Range, 2> box, std::size_t count) const {
        const auto basis = [](const Ruler& ruler, Range cells) {
            return Basis{ruler[cells.begin], ruler[cells.end - 1], cells.size()};
        };
        return {count, basis(values.frame.x, box[0]), basis(values.frame.y, box[1])};
    }

    const GridSource* weights_;
    std::array<Range, 2> box_; ///< The columns and the rows that hold all data.
    std::unique_ptr<Window> window_;
    std::tuple<std::array<Range, 2>, std::size_t, std::size_t, std::size_t, bool> key_;
    Model model_;
};

GridData::GridData(Runtime& runtime, const GridSource& values, const GridSource* weights,
                   std::size_t memory) {
    if (weights && (weights->frame.x.cells != values.frame.x.cells ||
                    weights->frame.y.cells != values.frame.y.cells)) {
        throw InputError("the weights and the values have different numbers of rows or columns");
    }
    check_cells(values.frame);
    cells_ = std::make_unique<Cells>(runtime, values, weights, memory);
}

GridData::~GridData() = default;

Fit GridData::fit(const FitOptions& options) {
    return terrain::fit(*cells_, options);
}

void GridData::emit(const Fit& fit, Quantity quantity, const GridSink& sink, int reader) {
    check(fit.model);
    const GridSource& values = cells_->values;
    Pass pass = pass_of(fit, cells_->weighted);
    pass.loss = quantity == Quantity::weight ? pass.loss : Loss::squares;
    Window(cells_->runtime, cells_->strips, values.frame, values.whole.wide, fit.model,
           whole(values.frame))
        .emit(quantity, pass, {fit.model.coefficients, fit.model.coefficients}, sink, reader);
}

bool GridData::streams() const {
    return cells_->strips.streams;
}

Doubts evaluate(Runtime& runtime, const Model& model, const Frame& frame, const GridSink& sink,
                Derivative derivative, int reader) {
    check(model);
    check_cells(frame);
    Strips strips(runtime, frame, nullptr, nullptr, 0);
    const Pass pass{.x_terms = model.terms.x_degree + 1,
                    .y_terms = model.terms.y_degree + 1,
                    .level = derivative == Derivative::none ? model.level : 0,
                    .trend = true};
    Window(runtime, strips, frame, true, model, whole(frame), false, derivative)
        .emit(Quantity::surface, pass, {model.coefficients}, sink, reader);
    // The cells of an axis that it covers, and those of them at which it is calm.
    const auto sound = [](const Basis& basis, std::size_t terms, const Ruler& ruler) {
        const Polynomials polynomials(basis, terms);
        std::vector<double> values(terms);
        std::array<std::size_t, 2> counts{};
        for (std::size_t cell = 0; cell < ruler.cells; ++cell) {
            polynomials.at(ruler[cell], values.data());
            counts[0] += basis.covers(ruler[cell]) ? 1 : 0;
            counts[1] += basis.covers(ruler[cell]) && !polynomials.oscillate(values.data()) ? 1 : 0;
        }
        return counts;
    };
    const auto x = sound(model.x, pass.x_terms, frame.x);
    const auto y = sound(model.y, pass.y_terms, frame.y);
    return {frame.cells() - x[0] * y[0], x[0] * y[0] - x[1] * y[1]};
}

} // namespace telar::terrain
