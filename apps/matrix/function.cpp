#include "../commands.hpp"
#include "../common/job.hpp"
#include "../common/words.hpp"

#include <telar/io/array.hpp>
#include <telar/io/text.hpp>
#include <telar/tasks/matrix/arrays.hpp>

#include <fmt/format.h>

namespace telar::app {
namespace {

using matrix::Function;

std::optional<double> parse_fraction(std::string_view text) {
    const std::size_t slash = text.find('/');
    const auto top = io::parse_number(text.substr(0, slash));
    const auto bottom =
        slash == std::string_view::npos ? 1 : io::parse_number(text.substr(slash + 1));
    return top && bottom ? std::optional(*top / *bottom) : std::nullopt;
}

/// 1.5, 1/6, -2j or 1+2i.
matrix::Scalar scalar_of(const Words& words, std::size_t at) {
    const std::string text = io::folded(words[at], " ()");
    std::optional<double> re = parse_fraction(text);
    std::optional<double> im = 0;
    for (std::size_t sign = text.size();
         !(re && im) && (text.ends_with('j') || text.ends_with('i')) && sign-- > 0;) {
        if (sign == 0 || text[sign] == '+' || text[sign] == '-') {
            const std::string part = text.substr(sign, text.size() - 1 - sign);
            re = sign == 0 ? 0 : parse_fraction(text.substr(0, sign));
            im = parse_fraction(part.find_first_not_of("+-") == std::string::npos ? part + "1"
                                                                                  : part);
        }
    }
    const matrix::Scalar value(re.value_or(NAN), im.value_or(NAN));
    words.require(std::isfinite(std::abs(value)),
                  io::excerpt(words[at]) + " is not a finite number, such as 1.5, 1/6 or 1+2j");
    return value;
}

bool is_text(const Path& path) {
    return io::folded(path.extension().string()) != ".npy";
}

class MatrixFunction final : public Command {
public:
    explicit MatrixFunction(const std::string& name)
        : name_(name),
          function_(std::array{Function::polynomials, Function::exp, Function::cos,
                               Function::sin}[pick("", name, {"poly", "exp", "cos", "sin"})]) {}

private:
    std::vector<Option> options() override {
        std::vector<Option> all{
            {"--matrix,file", &input_, "FILE",
             "A square matrix or a stack of them in .npy, or one in Matrix Market form"},
            {"--times", &times_, "T",
             "Multiply the matrix by this first; it may be complex, as -2j"},
            {"-o,--output", &output_, "FILE",
             ".npy or .mtx (default: Matrix Market on standard output)"}};
        if (function_ == Function::cos) {
            all.push_back({"--sin", &sine_, "FILE", "Write the sine too, from the same powers"});
        }
        if (function_ == Function::polynomials) {
            all.insert(all.end(), {{"--coefficients", &coefficients_, "A0,A1,...",
                                    "A0 multiplies the identity. Repeat it for several "
                                    "polynomials, which share powers"},
                                   {"--chebyshev", &interval_, "LOW,HIGH",
                                    "They multiply Chebyshev's polynomials on this interval"},
                                   {"--method", &knobs_["method"], "NAME",
                                    "paterson-stockmeyer, few-products, running or even-odd "
                                    "(default: the fewest products)"},
                                   {"--powers", &knobs_["powers"], "S",
                                    "The powers that are kept, up to 24"}});
        }
        all.insert(all.end(),
                   {{"--layout", &knobs_["layout"], "NAME", "tiles or panels"},
                    {"--tile", &knobs_["tile"], "N", "Their side or width"},
                    {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    matrix::Request request() const {
        matrix::Request request{
            sine_.empty() ? function_ : Function::cos_and_sin, {}, given_knobs(knobs_)};
        refuse_if(function_ == Function::polynomials && coefficients_.empty(),
                  "give the polynomial with --coefficients A0,A1,...");
        for (const std::string& list : coefficients_) {
            const Words words("--coefficients", list, "");
            matrix::Coefficients& own = request.polynomials.coefficients.emplace_back(words.size());
            std::ranges::generate(
                own, [&, at = std::size_t{0}]() mutable { return scalar_of(words, at++); });
        }
        if (!interval_.empty()) {
            const Words words("--chebyshev", interval_, "LOW,HIGH");
            words.expect(2, 2);
            request.polynomials.chebyshev = {words.number(0), words.number(1)};
        }
        return request;
    }

    void write(io::ArrayShape shape, const matrix::Values& values) const {
        shape.complex = values.complex;
        for (std::span<const double> rest = values.numbers; const Path* path : {&output_, &sine_}) {
            if (path == &output_ || !path->empty()) {
                write_or_print(*path, [&](std::ostream& stream) {
                    (is_text(*path) ? io::write_matrix_market
                                    : io::write_npy)(stream, shape, rest.first(shape.numbers()));
                });
                rest = rest.subspan(shape.numbers());
            }
        }
    }

    void run(const Common& common) override {
        refuse_if(input_.empty(), "name a file that holds the matrix");
        const matrix::Request asked = request();
        const matrix::Needs needs = matrix::needs_of(asked);
        const Words factor("--times", times_, "one number");
        factor.expect(1, 1);
        const matrix::Scalar times = scalar_of(factor, 0);
        Job job(common, {output_, sine_}, {input_});
        const auto file = io::ArrayFile::open(input_);
        io::ArrayShape shape = file->shape;
        const std::size_t axes = shape.sides.size();
        refuse_if(
            axes < 2 || shape.sides[axes - 1] != shape.sides[axes - 2],
            fmt::format("{}: the shape ({}) is not that of a square matrix, or of a stack of them",
                        input_.string(), fmt::join(shape.sides, ", ")));
        const std::size_t size = shape.sides.back();
        const std::size_t count =
            io::ArrayShape{{shape.sides.begin(), shape.sides.end() - 2}}.numbers();
        if (coefficients_.size() > 1) {
            shape.sides.insert(shape.sides.begin(), coefficients_.size());
        }
        for (const Path* path : {&output_, &sine_}) {
            if (is_text(*path) && (path == &output_ || !path->empty())) {
                require_extension(*path, ".mtx", "unless it is .npy, an output");
                refuse_if(shape.sides.size() > 2,
                          "several matrices need an output that ends in .npy");
            }
        }
        job.lap("read");

        const dense::Workload work{
            size, {}, shape.complex || times.imag() != 0 || !asked.has_real_coefficients()};
        const auto matrices = static_cast<double>(count);
        // Beside the tiles, each rank holds the input, and one the results.
        const double held =
            work.matrix_bytes() * matrices * static_cast<double>(1 + asked.results());
        const double flops = work.product_flops() * matrices * static_cast<double>(needs.products);
        Runtime& runtime =
            job.start(flops, static_cast<std::size_t>(
                                 held + work.matrix_bytes() * static_cast<double>(needs.matrices)));
        const Grain grain(runtime);
        const double each =
            dense::product_seconds(grain, work, matrix::layout_for(grain, work, asked));
        const bool batches = count > 1 && size <= matrix::largest_in_batch;
        job.report["forecast"]["seconds"] =
            held / 4e9 + (batches ? grain.on_cores().seconds(flops + 20 * held)
                                  : matrices * static_cast<double>(needs.products) * each);
        refuse_if(held > static_cast<double>(grain.host_bytes),
                  fmt::format("the input and the results need {:.0f} bytes, and a rank has {}",
                              held, grain.host_bytes));
        job.report["result"] = {{"size", size}, {"matrices", count}};
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        const Buffer<double> numbers = file->read();
        job.lap("read");
        const matrix::Values values =
            matrix::apply(runtime, {numbers, size, count, file->shape.complex}, asked, times, 0);
        job.computed();
        if (job.leads()) {
            write(shape, values);
        }
        tell(job, values, size, count);
        job.finish();
        if (job.from_leader(values.sensitivity > 0.1 ? "lost" : "") == "lost") {
            throw NumericalError("the result is written, but no digit of it is certain: the matrix "
                                 "is too ill conditioned for double precision");
        }
    }

    void tell(Job& job, const matrix::Values& values, std::size_t size, std::size_t count) const {
        matrix::Summary summary = values.summary;
        job.report["choices"].update(Json(summary.choices));
        job.report["result"]["products"] = summary.products;
        if (function_ != Function::polynomials) {
            job.report["result"].update(
                {{"order", summary.order}, {"doublings", summary.doublings}});
        }
        job.report["error_estimate"] =
            values.sensitivity ? Json(std::min(*values.sensitivity, 1e300)) : Json();
        if (values.sensitivity > 1e-9) {
            job.say(fmt::format("warning: a change in the last digit of the entries moves the "
                                "result by {:.0e} of its largest",
                                values.sensitivity.value_or(0)));
        }
        if (count == 0) {
            return;
        }
        const std::string& symmetry = summary.choices["symmetry"];
        job.say(fmt::format("{} of {}{} × {}{}: {} by {}, {} on {}, {:.3g} s", name_,
                            count == 1 ? "" : fmt::format("{} matrices of ", count), size, size,
                            symmetry.size() > 4 ? ", " + symmetry : "",
                            counted(summary.products, "product"), summary.choices["method"],
                            summary.choices["layout"], job.workers(),
                            job.report["seconds"]["compute"].get<double>()));
    }

    std::string name_;
    Function function_;
    Path input_, output_, sine_;
    std::string times_ = "1", interval_;
    Repeated coefficients_;
    tuning::Settings knobs_;
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> matrix_function(const std::string& name) {
    return std::make_unique<MatrixFunction>(name);
}

} // namespace telar::app
