#include <telar/geometry/angles.hpp>
#include <telar/io/grasp.hpp>
#include <telar/io/output.hpp>
#include <telar/io/text.hpp>

#include <fmt/ostream.h>

namespace telar::io {
namespace {

using Number = std::complex<double>;

/// The numbers of a line, if it has nothing else. Fortran leaves the E out of an exponent of three
/// digits.
std::optional<std::vector<double>> numbers_of(std::string_view line) {
    std::vector<double> numbers;
    constexpr std::string_view gaps = " \t,";
    for (std::size_t at = line.find_first_not_of(gaps); at != std::string_view::npos;
         at = line.find_first_not_of(gaps, at)) {
        std::string word(line.substr(at, line.find_first_of(gaps, at) - at));
        at += word.size();
        if (const std::size_t sign = word.size() - 4;
            word.size() > 5 && (word[sign] == '-' || word[sign] == '+') &&
            std::isdigit(static_cast<unsigned char>(word[sign - 1])) != 0) {
            word.insert(sign, 1, 'E');
        }
        const auto number = parse_number(word);
        if (!number || !std::isfinite(*number)) {
            return std::nullopt;
        }
        numbers.push_back(*number);
    }
    return numbers;
}

struct Heading {
    double first, step, count, fixed, basis, kind, parts;

    bool operator==(const Heading&) const = default;
};

/// The next cut's heading, after its line of text, which may be empty.
std::optional<Heading> read_heading(Lines& lines) {
    std::size_t texts = 0;
    while (const auto line = lines.next()) {
        const auto numbers = numbers_of(*line);
        if (numbers && numbers->size() == 7) {
            const std::vector<double>& n = *numbers;
            return Heading{n[0], n[1], n[2], n[3], n[4], n[5], n[6]};
        }
        if (!trim(*line).empty() && ++texts > 1) {
            lines.fail("expected the seven numbers V_INI V_INC V_NUM C ICOMP ICUT NCOMP, not " +
                       excerpt(trim(*line)));
        }
    }
    if (texts > 0) {
        lines.fail("the file ends before the heading of a cut");
    }
    return std::nullopt;
}

void check(const Heading& heading, const Lines& lines) {
    if (heading.basis != 1 && heading.basis != 2 && heading.basis != 3) {
        lines.fail(fmt::format("ICOMP is {:g}; only 1, 2 and 3 keep the phase of both parts",
                               heading.basis));
    }
    if ((heading.kind != 1 && heading.kind != 2) || (heading.parts != 2 && heading.parts != 3) ||
        heading.count < 1 || heading.count != std::floor(heading.count)) {
        lines.fail("ICUT must be 1 or 2, NCOMP 2 or 3, and V_NUM a whole number from 1");
    }
}

CutPoint read_point(Lines& lines, const Heading& heading, double index) {
    const auto line = lines.next();
    if (!line) {
        lines.fail(
            fmt::format("the file ends after {:g} of a cut's {:g} points", index, heading.count));
    }
    const auto numbers = numbers_of(*line);
    if (!numbers || static_cast<double>(numbers->size()) != 2 * heading.parts) {
        lines.fail(fmt::format("expected {:g} finite numbers, not {}", 2 * heading.parts,
                               excerpt(trim(*line))));
    }
    const double varying = heading.first + index * heading.step;
    CutPoint point{heading.kind == 1 ? varying : heading.fixed,
                   heading.kind == 1 ? heading.fixed : varying,
                   {},
                   lines.number()};
    for (std::size_t at = 0; at < numbers->size(); at += 2) {
        point.field[at / 2] = {(*numbers)[at], (*numbers)[at + 1]};
    }
    auto& [a, b, radial] = point.field;
    if (heading.basis == 2) {
        std::tie(a, b) =
            std::pair((a + b) / std::numbers::sqrt2, Number(0, -1) * (a - b) / std::numbers::sqrt2);
    }
    if (heading.basis != 1) {
        const Point turn = direction(90, point.phi);
        std::tie(a, b) = std::pair(a * turn[0] + b * turn[1], b * turn[0] - a * turn[1]);
    }
    return point;
}

/// The points at the front that make one cut.
std::size_t cut_length(std::span<const CutPoint> points, double CutPoint::* fixed,
                       double CutPoint::* varying) {
    std::size_t count = 1;
    while (count < points.size() && points[count].*fixed == points[0].*fixed &&
           std::abs(points[count].*varying -
                    std::lerp(points[0].*varying, points[1].*varying, count)) < 1e-7) {
        ++count;
    }
    return count;
}

} // namespace

std::vector<CutSet> read_cuts(const std::filesystem::path& path) {
    const Text text(path);
    Lines lines(text);
    std::vector<CutSet> sets;
    std::optional<Heading> first;
    while (const auto heading = read_heading(lines)) {
        check(*heading, lines);
        first = first.value_or(*heading);
        if (heading == first) {
            sets.push_back({{}, true});
        }
        sets.back().radial &= heading->parts == 3;
        for (int index = 0; index < heading->count; ++index) {
            sets.back().points.push_back(read_point(lines, *heading, index));
        }
    }
    if (sets.empty()) {
        fail_at(path, 0, "the file holds no cut");
    }
    return sets;
}

void write_cuts(const std::filesystem::path& path, const std::vector<CutSet>& sets) {
    write_file(path, [&](std::ostream& stream) {
        for (const CutSet& set : sets) {
            for (std::span<const CutPoint> rest = set.points; !rest.empty();) {
                const std::size_t along_theta = cut_length(rest, &CutPoint::phi, &CutPoint::theta);
                const std::size_t count =
                    std::max(along_theta, cut_length(rest, &CutPoint::theta, &CutPoint::phi));
                const bool polar = count == along_theta;
                const auto varying = polar ? &CutPoint::theta : &CutPoint::phi;
                fmt::print(stream, "{}\n{: .10E} {: .10E} {:5} {: .10E} 1 {} 2\n", set.text,
                           rest[0].*varying,
                           (rest[count - 1].*varying - rest[0].*varying) /
                               std::max(1.0, static_cast<double>(count) - 1),
                           count, polar ? rest[0].phi : rest[0].theta, polar ? 1 : 2);
                for (const CutPoint& point : rest.first(count)) {
                    fmt::print(stream, "{: .10E} {: .10E} {: .10E} {: .10E}\n",
                               point.field[0].real(), point.field[0].imag(), point.field[1].real(),
                               point.field[1].imag());
                }
                rest = rest.subspan(count);
            }
        }
    });
}

} // namespace telar::io
