#include "words.hpp"

#include <telar/io/text.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {

Words::Words(std::string_view option, std::string_view text, std::string form, char separator,
             std::size_t prefix)
    : name_(fmt::format("{} {}", option, io::excerpt(text))), form_(std::move(form)) {
    for (std::size_t begin = prefix; begin <= text.size();) {
        const std::size_t end = std::min(text.find(separator, begin), text.size());
        words_.emplace_back(io::trim(text.substr(begin, end - begin)));
        begin = end + 1;
    }
}

void Words::expect(std::size_t some, std::size_t other) const {
    require(size() == some || size() == other, "expected " + form_);
}

void Words::require(bool condition, std::string_view cause) const {
    if (!condition) {
        io::fail_at(name_, 0, cause);
    }
}

double Words::number(std::size_t at) const {
    const double value = io::parse_number(words_[at]).value_or(NAN);
    require(std::isfinite(value), io::excerpt(words_[at]) + " is not a finite number");
    return value;
}

std::size_t Words::count(std::size_t at) const {
    const std::size_t value = io::parse_count(words_[at]).value_or(0);
    require(value > 0, io::excerpt(words_[at]) + " is not a whole number from 1");
    return value;
}

Point Words::point(std::size_t at) const {
    return {number(at), number(at + 1), number(at + 2)};
}

} // namespace telar::app
