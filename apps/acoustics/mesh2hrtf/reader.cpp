#include "reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace telar::app::mesh2hrtf {

bool Reader::advance() {
    while (const auto line = lines_.next()) {
        line_ = io::trim(*line);
        if (line_.empty() || line_.front() == '#') {
            continue;
        }
        words_.clear();
        for (auto rest = line_; !rest.empty(); rest = io::trim(rest.substr(words_.back().size()))) {
            words_.emplace_back(rest.begin(), std::ranges::find_if(rest, io::is_blank));
        }
        return true;
    }
    return false;
}

void Reader::next(std::string_view what, std::size_t words) {
    if (!advance()) {
        lines_.fail(fmt::format("the file ends before {}", what));
    }
    if (size() < words) {
        lines_.fail(fmt::format("expected {}, in {} values, but found {}", what, words,
                                io::excerpt(line_)));
    }
}

void Reader::expect(std::string_view keyword) const {
    if (words_.front() != keyword) {
        lines_.fail(fmt::format("expected {}, but found {}", keyword, io::excerpt(line_)));
    }
}

double Reader::number(std::size_t at) const {
    const double value = io::parse_number(words_[at]).value_or(NAN);
    if (!std::isfinite(value)) {
        lines_.fail(io::excerpt(words_[at]) + " is not a finite number");
    }
    return value;
}

std::int32_t Reader::integer(std::size_t at) const {
    const double value = number(at);
    if (value != std::floor(value) || std::abs(value) > INT32_MAX) {
        lines_.fail(io::excerpt(words_[at]) + " is not a whole number below 2³¹");
    }
    return static_cast<std::int32_t>(value);
}

std::uint32_t Reader::count(std::size_t at) const {
    const std::int32_t value = integer(at);
    if (value < 0) {
        lines_.fail(io::excerpt(words_[at]) + " must not be negative");
    }
    return value;
}

void Reader::require(bool condition, std::string_view cause) const {
    if (!condition) {
        lines_.fail(cause);
    }
}

} // namespace telar::app::mesh2hrtf
