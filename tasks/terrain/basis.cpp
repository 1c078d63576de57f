#include <telar/tasks/terrain/basis.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace telar::terrain {

bool Basis::covers(double x) const {
    const double margin = nodes > 1 ? 1 / static_cast<double>(nodes - 1) : 0;
    return std::abs((x - centre()) * factor()) <= 1 + margin + 1e-9;
}

// Near the ends a polynomial of high degree is tiny, and the recurrence in the degree loses it.
// Hahn's difference equation runs from an end to the middle, the way in which it grows:
// B(i)·(p(i+1) − p(i)) − B(i−1)·(p(i) − p(i−1)) = k(k+1)·p(i), with B(i) = (i+1)(i+1−n).
Buffer<double> node_table(std::size_t nodes, std::size_t terms, const Crew& crew) {
    const auto n = static_cast<double>(nodes);
    std::vector<double> ends(terms, 1 / std::sqrt(n));
    for (std::size_t at = 1; at < terms; ++at) {
        const auto k = static_cast<double>(at);
        ends[at] = -ends[at - 1] * std::sqrt((2 * k + 1) * (n - k) / ((2 * k - 1) * (n + k)));
    }
    Buffer<double> table(nodes * terms);
    // Each thread's degrees reach all pages, so the threads first touch pages of their own.
    crew.share(table.size(), 1 << 18, [&](Range range) {
        for (std::size_t at = range.begin; at < range.end; at += 512) {
            table[at] = 0;
        }
    });
    constexpr std::size_t together = 64;
    crew.share(terms, together, [&](Range degrees) {
        std::array<double, together> value{};
        std::array<double, together> flux{};
        std::array<double, together> eigenvalue{};
        std::array<double, together> parity{};
        for (std::size_t k = degrees.begin; k < degrees.end; ++k) {
            value[k % together] = ends[k];
            eigenvalue[k % together] = static_cast<double>(k * (k + 1));
            parity[k % together] = k % 2 == 0 ? 1 : -1;
        }
        for (std::size_t node = 0; 2 * node < nodes; ++node) {
            const auto next = static_cast<double>(node + 1);
            const double inverse = 1 / (next * (next - n));
            double* own = &table[node * terms + degrees.begin];
            for (std::size_t at = 0; at < degrees.size(); ++at) {
                // Products of tinier numbers would be subnormal, and slow.
                own[at] = std::abs(value[at]) < 1e-100 ? 0 : value[at];
                flux[at] += eigenvalue[at] * value[at];
                value[at] += flux[at] * inverse;
            }
            std::transform(own, own + degrees.size(), parity.begin(),
                           &table[(nodes - 1 - node) * terms + degrees.begin], std::multiplies());
        }
    });
    return table;
}

Polynomials::Polynomials(const Basis& basis, std::size_t terms)
    : basis_(basis), steps_(terms, {2, 1}) {
    steps_[0] = {1, 0};
    if (basis.nodes == 0) {
        return;
    }
    const auto n = static_cast<double>(basis.nodes);
    const auto beta = [&](double k) {
        return k == 0 ? 0 : k / 2 * std::sqrt((n - k) * (n + k) / (4 * k * k - 1));
    };
    for (std::size_t at = 0; at + 1 < terms; ++at) {
        const auto k = static_cast<double>(at);
        steps_[at] = {(n - 1) / 2 / beta(k + 1), beta(k) / beta(k + 1)};
    }
    start_ = 1 / std::sqrt(n);
    if (terms * terms > basis.nodes) {
        table_ = node_table(basis.nodes, terms);
    }
}

void Polynomials::at(double x, double* values, bool derivative) const {
    const double t = (x - basis_.centre()) * basis_.factor();
    const double last = static_cast<double>(basis_.nodes) - 1;
    const double node = std::round((t + 1) / 2 * last);
    if (!table_.empty() && !derivative && std::abs((t + 1) / 2 * last - node) < 1e-6 && node >= 0 &&
        node <= last) {
        std::copy_n(&table_[static_cast<std::size_t>(node) * terms()], terms(), values);
        return;
    }
    std::array<double, 2> value{0, start_};
    std::array<double, 2> slope{0, 0};
    for (const auto [rise, fall] : steps_) {
        *values++ = derivative ? slope[1] * basis_.factor() : value[1];
        slope = {slope[1], rise * (t * slope[1] + value[1]) - fall * slope[0]};
        value = {value[1], rise * t * value[1] - fall * value[0]};
    }
}

bool Polynomials::oscillate(const double* values) const {
    // On a node this sum is at most 1.
    return basis_.nodes > 0 && std::inner_product(values, values + terms(), values, 0.0) > 10;
}

std::vector<long double> Polynomials::monomials() const {
    const std::size_t size = terms();
    std::vector<long double> rows(size * size);
    rows[0] = start_;
    for (std::size_t k = 0; k + 1 < size; ++k) {
        for (std::size_t power = 0; power <= k + 1; ++power) {
            const long double raised = power > 0 ? rows[k * size + power - 1] : 0;
            rows[(k + 1) * size + power] =
                (raised - basis_.centre() * rows[k * size + power]) * steps_[k].rise *
                    basis_.factor() -
                (k > 0 ? steps_[k].fall * rows[(k - 1) * size + power] : 0);
        }
    }
    return rows;
}

} // namespace telar::terrain
