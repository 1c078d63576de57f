#include <telar/tasks/blocks/algebra.hpp>
#include <telar/tasks/blocks/least_squares.hpp>

namespace telar::krylov {
namespace {

using Times = Blending::Times;

Stop judge(const std::vector<double>& residuals, const LeastSquaresOptions& options) {
    const std::size_t last = residuals.size() - 1;
    const auto slow = [&](std::size_t at) { return residuals[at] > 0.99 * residuals[at - 1]; };
    if (residuals[last] <= 1.05 * options.noise && options.noise > 0) {
        return Stop::discrepancy;
    }
    if (residuals[last] <= options.residual) {
        return Stop::residual;
    }
    // Conjugate gradients pass over plateaus, which grow longer as they go.
    if (options.stagnation && last >= 3 && slow(last) && slow(last - 1) && slow(last - 2) &&
        residuals[last] > 0.97 * residuals[last - last / 4]) {
        return Stop::stagnation;
    }
    return std::cmp_less(last, options.most_iterations) ? Stop::running : Stop::iterations;
}

/// What both methods hold. `left` and `product` have the shape of b, and the other vectors that of
/// x.
template <class T>
struct Iteration : LeastSquares<T> {
    Iteration(const Algebra<T>& algebra, Operator<T> matrix, Operator<T> adjoint,
              const Vectors<T>& b, const Vectors<T>& x, const LeastSquaresOptions& options)
        : algebra(algebra), matrix(std::move(matrix)), adjoint(std::move(adjoint)),
          options(options), left(b), product(b.like(algebra.runtime)), x(x),
          direction(x.like(algebra.runtime)), gradient(x.like(algebra.runtime)),
          first_squares(algebra.squares(b)) {
        this->courses.resize(b.columns());
        algebra.clear(x);
    }

    bool running(std::size_t side) const { return this->courses[side].stop == Stop::running; }

    /// Notes the norms of the columns' residuals, and returns whether any column goes on.
    bool record(const std::vector<double>& residuals) {
        if (norms.empty()) {
            norms = roots(first_squares);
            for (std::size_t side = 0; Course & course : this->courses) {
                course = norms[side++] == 0 ? Course{{0}, Stop::residual} : Course{{1}};
            }
        }
        for (std::size_t side = 0; side < norms.size(); ++side) {
            if (Course& course = this->courses[side]; running(side)) {
                course.residuals.push_back(residuals[side] / norms[side]);
                if (!std::isfinite(course.residuals.back())) {
                    throw NumericalError("the residual is not a finite number");
                }
                course.stop = judge(course.residuals, options);
            }
        }
        return std::ranges::count(this->courses, Stop::running, &Course::stop) > 0;
    }

    /// This factor for the columns that go on, and zero for the rest.
    Blending for_running(double factor, Times times, bool scales_y = false) const {
        Blending blending{{}, times, scales_y};
        for (std::size_t side = 0; side < x.columns(); ++side) {
            blending.factors[side] = running(side) ? factor : 0;
        }
        return blending;
    }

    void blend(const Vectors<T>& y, const Vectors<T>& other, const Blending& blending,
               const Tile<Scalar>& top, const Tile<Scalar>& bottom) const {
        for (std::size_t tile = 0; tile < y.tiles(); ++tile) {
            algebra.runtime.template submit<Looped<Blend<T>>>(algebra.hints, y[tile], other[tile],
                                                              top, bottom, blending);
        }
    }

    Algebra<T> algebra;
    Operator<T> matrix, adjoint;
    LeastSquaresOptions options;
    Vectors<T> left, product, x, direction, gradient;
    Tile<Scalar> first_squares;
    std::vector<double> norms;
};

/// Conjugate gradients on the normal equations. `left` is the residual.
template <class T>
struct Cgnr final : Iteration<T> {
    using Base = Iteration<T>;
    using Base::algebra, Base::blend, Base::direction, Base::for_running, Base::left, Base::product;

    explicit Cgnr(const auto&... parts) : Base(parts...) {
        this->adjoint(left, direction);
        gamma = algebra.squares(direction);
        descend();
    }

    bool advance() override {
        // A GPU would run dry while the host reads. It gets the next product first, at last in
        // vain.
        const bool ahead = algebra.hints.where == Where::gpu;
        if (ahead) {
            this->adjoint(left, this->gradient);
        }
        if (!this->record(roots(squares))) {
            return false;
        }
        if (!ahead) {
            this->adjoint(left, this->gradient);
        }
        const Tile<Scalar> before = std::exchange(gamma, algebra.squares(this->gradient));
        blend(direction, this->gradient, for_running(1, Times::top_over_bottom, true), gamma,
              before);
        descend();
        return true;
    }

    void descend() {
        this->matrix(direction, product);
        const Tile<Scalar> curvature = algebra.squares(product);
        blend(left, product, for_running(-1, Times::top_over_bottom), gamma, curvature);
        squares = algebra.squares(left);
        blend(this->x, direction, for_running(1, Times::top_over_bottom), gamma, curvature);
    }

    Tile<Scalar> gamma = this->first_squares;
    Tile<Scalar> squares = this->first_squares;
};

/// Paige and Saunders's method. `left` and `right` are the newest vectors of the bidiagonalisation.
template <class T>
struct Lsqr final : Iteration<T> {
    using Base = Iteration<T>;
    using Base::algebra, Base::blend, Base::direction, Base::gradient, Base::left, Base::product;

    /// One column's triangular factor, as far as it is still needed.
    struct Rotations {
        double diagonal, remainder, damping;
        double damped = 0; ///< The squares that the damping has added to the residual.
    };

    explicit Lsqr(const auto&... parts) : Base(parts...) {
        algebra.clear(product);
        blend(product, left, this->for_running(1, Times::one), betas, alphas);
        turn(false);
        first_alphas = alphas;
        algebra.normalise(direction, gradient, alphas);
        step();
    }

    bool advance() override {
        if (columns.empty()) {
            const std::vector<double> norms = roots(this->first_squares);
            for (const double alpha : roots(first_alphas)) {
                columns.push_back({alpha, norms[columns.size()], this->options.damping * alpha});
            }
        }
        const std::vector<double> alpha = roots(alphas);
        std::vector<double> residuals = roots(betas);
        Blending forward;
        Blending next{.scales_y = true};
        for (std::size_t side = 0; side < columns.size(); ++side) {
            auto& [diagonal, remainder, damping, damped] = columns[side];
            const double beta = residuals[side];
            // Where the diagonal is zero, so is the gradient: nothing is left to gain.
            if (this->running(side) && diagonal != 0) {
                const double widened = std::hypot(diagonal, damping);
                const double pivot = std::hypot(widened, beta);
                damped += std::pow(remainder * damping / widened, 2);
                remainder *= diagonal / widened;
                forward.factors[side] = widened * remainder / (pivot * pivot);
                next.factors[side] = -beta * alpha[side] / (pivot * pivot);
                diagonal = -widened / pivot * alpha[side];
                remainder *= beta / pivot;
            }
            residuals[side] = std::sqrt(remainder * remainder + damped);
        }
        blend(this->x, direction, forward, betas, alphas);
        if (!this->record(residuals)) {
            return false;
        }
        blend(direction, right, next, betas, alphas);
        step();
        return true;
    }

    void step() {
        this->matrix(right, product);
        blend(product, left, this->for_running(-1, Times::root_of_top), alphas, betas);
        turn(true);
    }

    /// From the next left vector, in `product` and not yet of unit length, to the next right one.
    void turn(bool follows) {
        betas = algebra.squares(product);
        algebra.normalise(left, product, betas);
        this->adjoint(left, gradient);
        if (follows) {
            blend(gradient, right, this->for_running(-1, Times::root_of_top), betas, alphas);
        }
        alphas = algebra.squares(gradient);
        algebra.normalise(right, gradient, alphas);
    }

    Vectors<T> right = this->x.like(algebra.runtime);
    // Squared.
    Tile<Scalar> alphas = this->first_squares;
    Tile<Scalar> betas = this->first_squares;
    Tile<Scalar> first_alphas = this->first_squares;
    std::vector<Rotations> columns;
};

} // namespace

const char* name_of(Stop stop) {
    return std::array{"running", "residual", "discrepancy", "stagnation",
                      "iterations"}[static_cast<int>(stop)];
}

void check(const LeastSquaresOptions& options) {
    const auto require = [](bool condition, const char* message) {
        if (!condition) {
            throw InputError(message);
        }
    };
    require(options.residual >= 0 && options.residual < 1,
            "the residual must be from 0 to below 1");
    require(options.noise >= 0 && options.noise < 0.9,
            "the relative noise must be from 0 to below 0.9");
    require(options.most_iterations > 0, "the limit of iterations must be at least 1");
    require(options.damping >= 0 && options.damping <= 1e3, "the damping must be from 0 to 1000");
    require(options.damping == 0 || options.method == LeastSquaresOptions::Method::lsqr,
            "damping needs the solver lsqr");
}

template <class T>
std::unique_ptr<LeastSquares<T>>
LeastSquares<T>::start(Runtime& runtime, Hints hints, const Operator<T>& matrix,
                       const Operator<T>& adjoint, const Vectors<T>& b, const Vectors<T>& x,
                       const LeastSquaresOptions& options) {
    check(options);
    if (b.columns() > most_columns) {
        throw InputError("a least-squares solve takes at most 64 columns");
    }
    const Algebra<T> algebra{runtime, hints};
    if (options.method == LeastSquaresOptions::Method::lsqr) {
        return std::make_unique<Lsqr<T>>(algebra, matrix, adjoint, b, x, options);
    }
    return std::make_unique<Cgnr<T>>(algebra, matrix, adjoint, b, x, options);
}

template class LeastSquares<float>;
template class LeastSquares<double>;

} // namespace telar::krylov
