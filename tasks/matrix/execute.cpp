#include <telar/codelets/matrix/squaring.hpp>
#include <telar/tasks/matrix/execute.hpp>

namespace telar::matrix {
namespace {

using dense::Matrix;

template <class T>
class Executor {
public:
    Executor(Runtime& runtime, const std::vector<Matrix<T>>& inputs)
        : runtime_(runtime), inputs_(inputs) {
        for (const Matrix<T>& input : inputs) {
            values_.emplace(next_++, input);
        }
    }

    void step(const Plan::Step& step) {
        // One pass makes the factors that are sums, and writes what is added into the result.
        const auto is_sum = [](const Blend& factor) { return factor.terms.size() > 1; };
        std::vector<const Blend*> sums;
        for (const Blend* blend : {&step.left, &step.right, &step.added}) {
            if (blend == &step.added ? !blend->terms.empty() : is_sum(*blend)) {
                sums.push_back(blend);
            }
        }
        std::vector<Matrix<T>> made = combine(sums);
        const bool add = !step.added.terms.empty();
        const Matrix<T> result = add ? made.back() : fresh();
        made.erase(made.end() - (add ? 1 : 0), made.end());
        if (!step.left.terms.empty()) {
            Scalar scale = 1;
            const auto factor = [&](const Blend& blend, bool left) -> const Matrix<T>& {
                if (is_sum(blend)) {
                    return left ? made.front() : made.back();
                }
                scale *= blend.terms.begin()->second;
                return values_.at(blend.terms.begin()->first);
            };
            const Matrix<T>& a = factor(step.left, true);
            const Matrix<T>& b = factor(step.right, false);
            dense::multiply(runtime_, result, a, b, narrow(scale), add);
        }
        spare_.insert(spare_.end(), made.begin(), made.end());
        values_.emplace(next_++, result);
    }

    /// A matrix that is used again spares a core its page faults.
    void retire(const std::function<bool(std::size_t)>& dead) {
        std::erase_if(values_, [&](const auto& value) {
            const bool ends = value.first > inputs_.size() && dead(value.first);
            if (ends) {
                spare_.push_back(value.second);
            }
            return ends;
        });
    }

    Matrix<T> result(const Blend& blend) {
        const bool ready = blend.terms.size() == 1 && blend.terms.begin()->second == 1.0 &&
                           blend.terms.begin()->first > inputs_.size();
        return ready ? values_.at(blend.terms.begin()->first) : combine({&blend})[0];
    }

private:
    static T narrow(Scalar value) { return dense::number<T>(value.real(), value.imag()); }

    Matrix<T> fresh() {
        if (spare_.empty()) {
            return {runtime_, inputs_[0].layout()};
        }
        Matrix<T> matrix = std::move(spare_.back());
        spare_.pop_back();
        return matrix;
    }

    std::vector<Matrix<T>> combine(const std::vector<const Blend*>& blends) {
        std::vector<std::size_t> used;
        std::vector<Matrix<T>> inputs;
        std::vector<Matrix<T>> outputs;
        std::vector<dense::Weights<T>> weights;
        for (const Blend* blend : blends) {
            outputs.push_back(fresh());
            dense::Weights<T>& own = weights.emplace_back();
            for (const auto& [value, weight] : blend->terms) {
                const std::size_t place = std::ranges::find(used, value) - used.begin();
                if (value > 0 && place == used.size()) {
                    used.push_back(value);
                    inputs.push_back(values_.at(value));
                }
                (value == 0 ? own.identity : own.inputs.at(place)) = narrow(weight);
            }
        }
        if (!blends.empty()) {
            dense::combine<T>(runtime_, outputs, inputs.empty() ? inputs_ : inputs, weights);
        }
        return outputs;
    }

    Runtime& runtime_;
    const std::vector<Matrix<T>>& inputs_;
    std::map<std::size_t, Matrix<T>> values_;
    std::vector<Matrix<T>> spare_;
    std::size_t next_ = 1;
};

} // namespace

template <class T>
std::vector<Matrix<T>> execute(Runtime& runtime, const Plan& plan,
                               const std::vector<Matrix<T>>& inputs) {
    Executor<T> executor(runtime, inputs);
    const std::vector<std::size_t> last = plan.last_uses();
    for (std::size_t step = 0; step < plan.steps().size(); ++step) {
        executor.step(plan.steps()[step]);
        executor.retire([&](std::size_t value) { return last[value] <= step; });
    }
    std::vector<Matrix<T>> results;
    results.reserve(plan.results.size());
    for (const Blend& result : plan.results) {
        results.push_back(executor.result(result));
    }
    return results;
}

template <class T>
Matrix<T> square_carefully(Runtime& runtime, Matrix<T> e, int count) {
    const dense::Layout layout = e.layout();
    const auto diagonal = [&](std::size_t j) { return layout.down() > 1 ? j : 0; };
    std::vector<Tile<double>> ones;
    for (std::size_t j = 0; j < layout.across(); ++j) {
        ones.emplace_back(runtime, layout.depth * layout.column_range(j).size(), 1,
                          layout.owner(diagonal(j), j));
        std::ranges::fill(ones.back().write(), 1);
    }
    for (Matrix<T> next(runtime, layout);; std::swap(e, next), --count) {
        for (std::size_t j = 0; j < layout.across(); ++j) {
            runtime.submit<ReleaseOnes<T>>(e.hints(), e.tile(diagonal(j), j), ones[j],
                                           e.place(diagonal(j), j), count == 0);
        }
        if (count == 0) {
            return e;
        }
        layout.each([&](std::size_t i, std::size_t j) {
            runtime.submit<CrossTerms<T>>(e.hints(), next.tile(i, j), e.tile(i, j), ones,
                                          e.place(i, j));
        });
        dense::multiply(runtime, next, e, e, dense::number<T>(1), true);
    }
}

using dense::Complex;
template std::vector<Matrix<double>> execute(Runtime&, const Plan&,
                                             const std::vector<Matrix<double>>&);
template std::vector<Matrix<Complex>> execute(Runtime&, const Plan&,
                                              const std::vector<Matrix<Complex>>&);
template Matrix<double> square_carefully(Runtime&, Matrix<double>, int);
template Matrix<Complex> square_carefully(Runtime&, Matrix<Complex>, int);

} // namespace telar::matrix
