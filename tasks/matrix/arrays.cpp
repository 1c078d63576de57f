#include <telar/tasks/matrix/arrays.hpp>

#include <fmt/core.h>

#include <deque>

namespace telar::matrix {
namespace {

using dense::Complex;
using dense::Matrix;
using dense::Symmetry;

/// One call, in the type of its results.
template <class T>
class Job {
public:
    Job(Runtime& runtime, const Matrices& input, const Request& request, Scalar times, int reader,
        Values& values)
        : runtime_(runtime), grain_(runtime), input_(input), request_(request),
          times_(dense::number<T>(times.real(), times.imag())), reader_(reader), values_(values),
          size_(input.size), area_(size_ * size_) {}

    /// Whether some matrix may be ill conditioned.
    bool run() {
        const bool batch = input_.count > 1 && size_ > 0 && size_ <= largest_in_batch;
        // The layout refuses a job that is too large.
        layout_for(grain_, {size_, Symmetry::symmetric, dense::is_complex<T>}, request_);
        require_finite();
        if (reads()) {
            values_.numbers.resize(request_.results() * input_.count * area_ * sizeof(T) /
                                   sizeof(double));
        }
        if (batch) {
            in_batches();
        }
        for (std::size_t index = 0; index < input_.count && !batch; ++index) {
            alone(index);
        }
        return suspect_;
    }

private:
    bool reads() const { return reader_ == detail::every_rank || reader_ == runtime_.rank(); }

    T entry(std::size_t at) const {
        const std::span<const double> numbers = input_.numbers;
        return times_ * (input_.complex ? dense::number<T>(numbers[2 * at], numbers[2 * at + 1])
                                        : dense::number<T>(numbers[at]));
    }

    T* result(std::size_t which, std::size_t index) const {
        return reinterpret_cast<T*>(values_.numbers.data()) +
               (which * input_.count + index) * area_;
    }

    void require_finite() const {
        const auto bad = [&](std::size_t at) { return dense::squared(0.0 * entry(at)) != 0; };
        std::atomic<bool> found = false;
        Crew(runtime_).share(input_.count * area_, 1 << 16, [&](Range range) {
            int count = 0;
            for (std::size_t at = range.begin; at < range.end; ++at) {
                count += bad(at) ? 1 : 0;
            }
            if (count > 0) {
                found = true;
            }
        });
        for (std::size_t at = 0; found; ++at) {
            if (bad(at)) {
                throw InputError(
                    fmt::format("the entry in row {}, column {}{} is not finite (counted from 0)",
                                at % area_ / size_, at % size_,
                                input_.count > 1 ? fmt::format(" of matrix {}", at / area_) : ""));
            }
        }
    }

    bool has(Symmetry symmetry, std::size_t first) const {
        std::atomic<bool> holds = true;
        Crew(runtime_).share(size_, 16, [&](Range rows) {
            for (std::size_t column = 0; column < rows.end && holds; ++column) {
                for (std::size_t row = rows.begin; row < rows.end; ++row) {
                    const Complex gap = dense::widened(
                        entry(first + row * size_ + column) -
                        dense::mirrored(entry(first + column * size_ + row), symmetry));
                    if (gap.re != 0 || gap.im != 0) {
                        holds = false;
                    }
                }
            }
        });
        return holds;
    }

    /// The norm of a normal matrix is at most √size times the radius that set the doublings.
    void note(const Summary& summary) {
        suspect_ = suspect_ || summary.doublings > 16 ||
                   summary.norm > std::ldexp(30 * std::sqrt(size_), summary.doublings);
        if (summary.products >= values_.summary.products) {
            values_.summary = summary;
        }
    }

    void alone(std::size_t index) {
        const std::size_t first = index * area_;
        dense::Workload work{size_, Symmetry::none, dense::is_complex<T>};
        if (has(Symmetry::symmetric, first)) {
            work.symmetry = Symmetry::symmetric;
        } else if (work.complex && request_.has_real_coefficients() &&
                   has(Symmetry::hermitian, first)) {
            work.symmetry = Symmetry::hermitian;
        }
        const Matrix<T> matrix(runtime_, layout_for(grain_, work, request_));
        matrix.generate(runtime_, [&](std::size_t row, std::size_t column) {
            return entry(first + row * size_ + column);
        });
        const Outcome<T> outcome = evaluate(runtime_, matrix, request_);
        for (std::size_t which = 0; which < outcome.results.size(); ++which) {
            outcome.results[which].store(
                runtime_, {reads() ? result(which, index) : nullptr, reads() ? area_ : 0}, reader_);
        }
        note(outcome.summary);
    }

    /// Each matrix's own recipe, from the norms of A² and A⁴; and its norm.
    std::pair<std::vector<Recipe>, std::vector<double>> survey() const {
        const bool series = request_.function != Function::polynomials;
        std::vector<Recipe> recipes(input_.count);
        std::vector<double> norms(input_.count);
        Crew(runtime_).share(input_.count, divide_up(1 << 14, area_), [&](Range range) {
            std::array<std::vector<T>, 2> powers{std::vector<T>(area_), std::vector<T>(area_)};
            const auto norm = [&] {
                double sum = 0;
                Team().sum(area_, sum,
                           [&](std::size_t at) { return dense::squared(powers[0][at]); });
                return std::sqrt(sum);
            };
            const auto square = [&](double scale) {
                CoreLoops loops;
                const Factor<T> factor{powers[0].data(), size_};
                multiply(loops, Product<T>{factor,
                                           factor,
                                           {powers[1].data(), size_},
                                           size_,
                                           size_,
                                           size_,
                                           false,
                                           dense::number<T>(scale)});
                std::swap(powers[0], powers[1]);
                return norm();
            };
            for (std::size_t index = range.begin; index < range.end; ++index) {
                std::ranges::generate(powers[0],
                                      [&, at = index * area_]() mutable { return entry(at++); });
                norms[index] = norm();
                if (series && norms[index] <= norm_limit) {
                    Growth growth;
                    const double second = square(1);
                    growth.add(second);
                    recipes[index] = choose_recipe(request_.function, growth);
                    if (recipes[index].doublings > 0) {
                        growth.add(square(1 / second));
                        recipes[index] = choose_recipe(request_.function, growth);
                    }
                }
            }
        });
        const auto largest = std::ranges::max_element(norms);
        if (series && *largest > norm_limit) {
            throw InputError(fmt::format("the norm of matrix {} is above the limit of {:g}",
                                         largest - norms.begin(), norm_limit));
        }
        return {recipes, norms};
    }

    struct Batch {
        std::span<const std::size_t> members;
        std::vector<Matrix<T>> results;
    };

    void collect(const Batch& batch) const {
        for (std::size_t which = 0; which < batch.results.size(); ++which) {
            require_no_overflow(runtime_, batch.results[which]);
            const auto host = batch.results[which].tile(0, 0).read(reader_);
            for (std::size_t at = 0; at < batch.members.size() && reads(); ++at) {
                std::copy_n(&host[at * area_], area_, result(which, batch.members[at]));
            }
        }
    }

    /// Matrices with one recipe share a tile. The copies to a card would take longer than the
    /// cores need for all the work.
    void in_batches() {
        std::vector<Recipe> recipes;
        std::vector<double> norms;
        std::tie(recipes, norms) = survey();
        std::map<Recipe, std::vector<std::size_t>> groups;
        for (std::size_t index = 0; index < input_.count; ++index) {
            groups[recipes[index]].push_back(index);
        }
        const Grain grain = grain_.on_cores();
        const std::size_t depth = divide_up(grain.gpus > 0 ? 1 << 24 : 1 << 18, area_ * sizeof(T));
        std::deque<Batch> pending;
        std::size_t batches = 0;
        for (const auto& [recipe, members] : groups) {
            const double norm = norms[std::ranges::max(
                members, {}, [&](std::size_t index) { return norms[index]; })];
            Program program = request_.function == Function::polynomials
                                  ? Program(request_, norm, SIZE_MAX)
                                  : Program(request_.function, recipe);
            program.summary.norm = norm;
            note(program.summary);
            for (std::size_t first = 0; first < members.size(); first += depth) {
                const auto own =
                    std::span(members).subspan(first, std::min(depth, members.size() - first));
                const Matrix<T> stack(runtime_,
                                      {.rows = size_,
                                       .columns = size_,
                                       .tile_rows = size_,
                                       .tile_columns = size_,
                                       .depth = own.size(),
                                       .first_rank = static_cast<int>(batches++ % grain.ranks),
                                       .where = grain.hints().where});
                {
                    const auto host = stack.tile(0, 0).write();
                    for (std::size_t at = 0; at < host.size(); at += area_) {
                        std::generate_n(&host[at], area_,
                                        [&, from = own[at / area_] * area_]() mutable {
                                            return entry(from++);
                                        });
                    }
                }
                pending.push_back({own, program.submit<T>(runtime_, {stack})});
                if (pending.size() > 4 * grain.ranks * std::max(grain.cpus, grain.gpus)) {
                    collect(pending.front());
                    pending.pop_front();
                }
            }
        }
        std::ranges::for_each(pending, [&](const Batch& batch) { collect(batch); });
        values_.summary.choices["layout"] =
            fmt::format("{} batch{}", batches, batches == 1 ? "" : "es");
    }

    Runtime& runtime_;
    Grain grain_;
    const Matrices& input_;
    const Request& request_;
    T times_;
    int reader_;
    Values& values_;
    std::size_t size_, area_;
    bool suspect_ = false;
};

/// Each entry moves up or down by an ulp or two, and its image across the diagonal with it.
Buffer<double> shaken(const Matrices& matrices) {
    Buffer<double> numbers(matrices.numbers.size());
    const std::size_t parts = matrices.complex ? 2 : 1;
    for (std::size_t at = 0; at < numbers.size(); ++at) {
        const std::size_t row = at / parts / matrices.size % matrices.size + 1;
        const std::size_t column = at / parts % matrices.size + 1;
        const bool up =
            (row * column + row * row * row + column * column * column) * 0x9e3779b97f4a7c15 >>
                63 !=
            0;
        numbers[at] = matrices.numbers[at] * (up ? 1 + 0x1p-52 : 1 - 0x1p-52);
    }
    return numbers;
}

double largest_change(const Values& values, const Values& other, std::size_t size) {
    const std::size_t each = size * size * (values.complex ? 2 : 1);
    double largest = 0;
    for (std::size_t first = 0; first < values.numbers.size(); first += each) {
        double change = 0;
        double entry = 0;
        for (std::size_t at = first; at < first + each; ++at) {
            change = std::max(change, std::abs(values.numbers[at] - other.numbers[at]));
            entry = std::max(entry, std::abs(values.numbers[at]));
        }
        largest = std::max(largest, change / std::max(entry, 1e-300));
    }
    return largest;
}

} // namespace

Values apply(Runtime& runtime, const Matrices& matrices, const Request& request, Scalar times,
             int reader) {
    if (matrices.numbers.size() !=
        matrices.count * matrices.size * matrices.size * (matrices.complex ? 2 : 1)) {
        throw InputError(fmt::format("{} numbers are not {} matrices of size {}",
                                     matrices.numbers.size(), matrices.count, matrices.size));
    }
    if (!std::isfinite(std::abs(times))) {
        throw InputError("the factor of the matrix is not finite");
    }
    Values values{
        {}, matrices.complex || times.imag() != 0 || !request.has_real_coefficients(), {}};
    const auto run = [&](const Matrices& input, Values& output) {
        return output.complex ? Job<Complex>(runtime, input, request, times, reader, output).run()
                              : Job<double>(runtime, input, request, times, reader, output).run();
    };
    if (run(matrices, values) && request.function != Function::polynomials) {
        const Buffer<double> numbers = shaken(matrices);
        Values other{{}, values.complex, {}};
        try {
            run({numbers, matrices.size, matrices.count, matrices.complex}, other);
            values.sensitivity = largest_change(values, other, matrices.size);
        } catch (const NumericalError&) {
            values.sensitivity = INFINITY;
        }
    }
    return values;
}

} // namespace telar::matrix
