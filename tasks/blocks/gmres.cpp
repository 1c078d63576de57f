#include <telar/tasks/blocks/algebra.hpp>
#include <telar/tasks/blocks/gmres.hpp>

#include <complex>

namespace telar::krylov {
namespace {

using Number = std::complex<double>;

/// The Krylov vectors: the first ones in memory, and the rest in the spill.
template <class T>
class Basis {
public:
    Basis(const Algebra<T>& algebra, const GmresOptions& options)
        : algebra_(algebra), spill_(options.spill) {
        const std::size_t most =
            options.most_vectors == 0 ? SIZE_MAX : std::max(2, options.most_vectors);
        staged_ = spill_ ? std::min<std::size_t>(8, most / 2) : 0;
        resident_ = most - staged_;
    }

    bool full() const { return spill_ == nullptr && size_ == resident_; }
    void clear() { size_ = 0; }

    /// Adds w over its norm, and returns that vector, which is valid until the next call.
    const Vectors<T>& append(const Vectors<T>& w, const Tile<Scalar>& squares) {
        const Vectors<T>& unit = slot(std::min(size_, resident_), w);
        algebra_.normalise(unit, w, squares);
        if (size_ >= resident_) {
            transfer(size_, unit, [&](const auto& tile, std::size_t offset) {
                const auto host = tile.read(tile.owner());
                if (host.size() > 0) {
                    spill_->write(offset, std::as_bytes(std::span(host.data, host.size())));
                }
            });
        }
        ++size_;
        return unit;
    }

    /// Calls `visit(first, slab)` for runs of vectors that together are the whole basis.
    template <class Visit>
    void for_each_slab(Visit visit) {
        for (std::size_t first = 0; first < size_;) {
            const std::size_t count =
                first < resident_ ? std::min({most_tiles_across, size_ - first, resident_ - first})
                                  : std::min(staged_, size_ - first);
            for (std::size_t index = 0; index < count && first >= resident_; ++index) {
                transfer(first + index, slot(resident_ + index, vectors_[0]),
                         [&](const auto& tile, std::size_t offset) {
                             const auto host = tile.write();
                             if (host.size() > 0) {
                                 spill_->read(offset, std::as_writable_bytes(
                                                          std::span(host.data, host.size())));
                             }
                         });
            }
            visit(first, std::span(vectors_).subspan(std::min(first, resident_), count));
            first += count;
        }
    }

private:
    const Vectors<T>& slot(std::size_t index, const Vectors<T>& shape) {
        if (index == vectors_.size()) {
            vectors_.push_back(shape.like(algebra_.runtime));
        }
        return vectors_[index];
    }

    /// Calls `move(tile, offset)` with each tile's place in its owner's spill.
    template <class Move>
    void transfer(std::size_t index, const Vectors<T>& vector, Move move) const {
        const auto own_bytes = [&](const auto& tile) {
            return tile.owner() == algebra_.runtime.rank() ? tile.size() * sizeof(Complex<T>) : 0;
        };
        std::size_t offset = 0;
        for (const auto& tile : vector) {
            offset += (index - resident_) * own_bytes(tile);
        }
        for (const auto& tile : vector) {
            move(tile, offset);
            offset += own_bytes(tile);
        }
    }

    const Algebra<T>& algebra_;
    Spill* spill_;
    std::size_t resident_ = 0;
    std::size_t staged_ = 0;
    std::size_t size_ = 0;
    std::vector<Vectors<T>> vectors_;
};

/// One column's least-squares problem, kept triangular by Givens rotations.
class Hessenberg {
public:
    explicit Hessenberg(double norm) : right_{norm} {}

    double residual() const { return std::abs(right_.back()); }

    void append(std::vector<Number> column, double below) {
        for (std::size_t i = 0; const auto& [cosine, sine] : rotations_) {
            const Number upper = std::conj(cosine) * column[i] + sine * column[i + 1];
            column[i + 1] = cosine * column[i + 1] - sine * column[i];
            column[i++] = upper;
        }
        const double norm = std::hypot(std::abs(column.back()), below);
        const auto [cosine, sine] = rotations_.emplace_back(column.back() / norm, below / norm);
        column.back() = norm;
        right_.push_back(-sine * right_.back());
        right_[right_.size() - 2] *= std::conj(cosine);
        columns_.push_back(std::move(column));
    }

    std::vector<Number> solve() const {
        std::vector<Number> y(right_.begin(), right_.end() - 1);
        for (std::size_t j = y.size(); j-- > 0;) {
            y[j] /= columns_[j][j];
            for (std::size_t i = 0; i < j; ++i) {
                y[i] -= columns_[j][i] * y[j];
            }
        }
        return y;
    }

private:
    std::vector<std::vector<Number>> columns_;
    std::vector<std::pair<Number, double>> rotations_;
    std::vector<Number> right_;
};

template <class T>
struct Solver {
    const Algebra<T> algebra;
    const Operator<T>& matrix;
    const Operator<T>& preconditioner;
    const Vectors<T>& b;
    const GmresOptions& options;
    Basis<T> basis{algebra, options};
    const Vectors<T> z = b.like(algebra.runtime);
    GmresResult<T> result{b.like(algebra.runtime), b.like(algebra.runtime)};
    const Vectors<T>& w = result.product;
    int iterations = 0;

    bool open(std::size_t side) const { return result.residuals[side].back() > options.residual; }
    double largest() const {
        double value = 0;
        for (const auto& history : result.residuals) {
            value = std::isnan(history.back()) ? history.back() : std::max(value, history.back());
        }
        return value;
    }

    const Vectors<T>& preconditioned(const Vectors<T>* vector) const {
        if (preconditioner) {
            preconditioner(*vector, z);
            vector = &z;
        }
        return *vector;
    }

    /// Gram-Schmidt twice. Returns w's parts along the basis, for each column.
    std::vector<std::vector<Number>> orthogonalise(std::size_t size, Tile<Scalar>& squares) {
        std::vector<std::pair<std::size_t, Tile<Scalar>>> parts;
        for (int pass = 0; pass < 2; ++pass) {
            basis.for_each_slab([&](std::size_t first, auto slab) {
                parts.emplace_back(first, algebra.dots(slab, w));
                algebra.combine(w, slab, parts.back().second, -1);
            });
        }
        squares = algebra.squares(w);
        std::vector columns(b.columns(), std::vector<Number>(size));
        for (const auto& [first, tile] : parts) {
            for (std::size_t index = 0; const Scalar& dot : tile.read()) {
                columns[index % b.columns()][first + index / b.columns()] += Number(dot.re, dot.im);
                ++index;
            }
        }
        return columns;
    }

    /// Builds a basis from the residual in z, and adds the best correction in it to the solution.
    void cycle(const Tile<Scalar>& first_squares) {
        std::vector<Hessenberg> problems;
        for (const double norm : roots(first_squares)) {
            problems.emplace_back(norm);
        }
        basis.clear();
        const Vectors<T>* newest = &basis.append(z, first_squares);
        for (int size = 1;; ++size) {
            matrix(preconditioned(newest), w);
            Tile<Scalar> squares = first_squares;
            auto columns = orthogonalise(size, squares);
            const std::vector<double> norms = roots(squares);
            for (std::size_t side = 0; side < b.columns(); ++side) {
                if (open(side)) {
                    problems[side].append(std::move(columns[side]), norms[side]);
                    result.residuals[side].push_back(problems[side].residual() /
                                                     result.norms[side]);
                }
            }
            ++iterations;
            if (options.on_iteration) {
                options.on_iteration(iterations, largest());
            }
            if (!(largest() > options.residual) || iterations >= options.most_iterations ||
                size == options.restart || basis.full()) {
                break;
            }
            newest = &basis.append(w, squares);
        }
        correct(problems);
    }

    void correct(const std::vector<Hessenberg>& problems) {
        std::vector<std::vector<Number>> y(problems.size());
        std::ranges::transform(problems, y.begin(), &Hessenberg::solve);
        algebra.clear(w);
        basis.for_each_slab([&](std::size_t first, auto slab) {
            const Tile<Scalar> factors(algebra.runtime, slab.size(), b.columns());
            for (std::size_t index = 0; Scalar & factor : factors.write()) {
                const std::vector<Number>& own = y[index % b.columns()];
                const std::size_t j = first + index++ / b.columns();
                factor = j < own.size() ? Scalar{own[j].real(), own[j].imag()} : Scalar{0, 0};
            }
            algebra.combine(w, slab, factors, 1);
        });
        algebra.add(result.solution, 1, preconditioned(&w));
    }

    void solve() {
        for (const Vectors<T>* vector : {&std::as_const(result.solution), &w, &z}) {
            algebra.clear(*vector);
        }
        algebra.add(z, 1, b);
        Tile<Scalar> squares = algebra.squares(z);
        result.norms = roots(squares);
        for (const double norm : result.norms) {
            result.residuals.push_back({norm == 0 ? 0 : norm / norm});
        }
        double before = std::numeric_limits<double>::infinity();
        while (largest() > options.residual && largest() < 0.99 * before &&
               iterations < options.most_iterations) {
            before = largest();
            cycle(squares);
            matrix(result.solution, w);
            algebra.clear(z);
            algebra.add(z, 1, b);
            algebra.add(z, -1, w);
            squares = algebra.squares(z);
            for (std::size_t side = 0; const double norm : roots(squares)) {
                result.residuals[side].back() = norm == 0 ? 0 : norm / result.norms[side];
                ++side;
            }
        }
    }
};

} // namespace

template <class T>
GmresResult<T> gmres(Runtime& runtime, const Operator<T>& matrix, const Operator<T>& preconditioner,
                     const Vectors<T>& b, const GmresOptions& options) {
    Solver<T> solver{{runtime, options.hints}, matrix, preconditioner, b, options};
    solver.solve();
    return std::move(solver.result);
}

template GmresResult<float> gmres(Runtime&, const Operator<float>&, const Operator<float>&,
                                  const Vectors<float>&, const GmresOptions&);
template GmresResult<double> gmres(Runtime&, const Operator<double>&, const Operator<double>&,
                                   const Vectors<double>&, const GmresOptions&);

} // namespace telar::krylov
