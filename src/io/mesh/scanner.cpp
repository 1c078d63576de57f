#include <telar/io/mesh/scanner.hpp>
#include <telar/io/text.hpp>

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace telar::io {
namespace {

constexpr bool ends_line(char letter) {
    return letter == '\n' || letter == '\r';
}

std::size_t span_of(std::string_view text, const auto& belongs) {
    return std::ranges::find_if_not(text, belongs) - text.begin();
}

} // namespace

Scanner::Scanner(std::filesystem::path path) : path_(std::move(path)) {
    std::ifstream file(path_, std::ios::binary);
    if (file && std::filesystem::is_regular_file(path_)) {
        content_.reserve(std::filesystem::file_size(path_));
    }
    std::array<char, 65536> block{};
    while (file) {
        file.read(block.data(), block.size());
        content_.append(block.data(), file.gcount());
    }
    if (!file.eof()) {
        fail_at(path_, 0, fmt::format("cannot read: {}", std::strerror(errno)));
    }
    if (content_.empty()) {
        fail_at(path_, 0, "the file is empty");
    }
    rest_ = content_;
    if (rest_.starts_with("\xEF\xBB\xBF")) {
        take(3);
    }
}

std::string_view Scanner::take(std::size_t count) {
    mark_ = content_.size() - rest_.size();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
}

std::string_view Scanner::word_on_line() {
    take(span_of(rest_, is_blank));
    while (comments_ && (rest_.starts_with("\\\n") || rest_.starts_with("\\\r"))) {
        line();
        take(span_of(rest_, is_blank));
    }
    return take(span_of(rest_, [this](char letter) {
        return !is_blank(letter) && !ends_line(letter) && (letter != '#' || !comments_);
    }));
}

std::string_view Scanner::word() {
    std::string_view found = word_on_line();
    while (found.empty() && !rest_.empty()) {
        line();
        found = word_on_line();
    }
    return found;
}

std::string_view Scanner::line() {
    const std::size_t length = span_of(rest_, [](char letter) { return !ends_line(letter); });
    const std::size_t ending = rest_.substr(length).starts_with("\r\n") ? 2 : 1;
    return trim(take(length + ending).substr(0, length));
}

void Scanner::expect(std::string_view what) {
    const std::string_view found = word();
    if (found != what && folded(found) != folded(what)) {
        unexpected(found, what);
    }
}

double Scanner::number(std::string_view word, std::string_view what) const {
    const std::optional<double> value = parse_number(word);
    if (!value) {
        unexpected(word, what);
    }
    return *value;
}

std::int64_t Scanner::integer(std::string_view word, std::string_view what) const {
    std::int64_t whole = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), whole);
    if (error == std::errc{} && end == word.end()) {
        return whole;
    }
    const std::optional<std::size_t> count = parse_count(word); // such as 3.0
    if (!count) {
        unexpected(word, what);
    }
    return static_cast<std::int64_t>(*count);
}

Point Scanner::point_on_line() {
    Point point{};
    for (double& coordinate : point) {
        coordinate = number(word_on_line(), "a coordinate");
    }
    return point;
}

void Scanner::begin_binary(bool big_endian) {
    binary_ = true;
    swapped_ = big_endian != (std::endian::native == std::endian::big);
}

std::size_t Scanner::count(std::int64_t claimed, std::string_view things) const {
    if (claimed < 0 || static_cast<std::size_t>(claimed) > rest_.size()) {
        fail(fmt::format("the file claims {} {}, and has {} bytes left", claimed, things,
                         rest_.size()));
    }
    return claimed;
}

std::string_view Scanner::bytes(std::size_t count, std::string_view what) {
    const std::string_view taken = take(count);
    if (taken.size() < count) {
        unexpected({}, what);
    }
    return taken;
}

void Scanner::unexpected(std::string_view word, std::string_view what) const {
    const char* const nothing = rest_.empty() ? "the end of the file" : "the end of the line";
    fail(fmt::format("expected {}, and found {}", what, word.empty() ? nothing : excerpt(word)));
}

void Scanner::fail(std::size_t mark, std::string_view cause) const {
    if (binary_) {
        fail_at(path_, 0, fmt::format("at byte {}: {}", mark, cause));
    }
    std::size_t line = 1;
    for (std::size_t at = 0; at < std::min(mark, content_.size() - 1); ++at) {
        line += content_[at] == '\n' || (content_[at] == '\r' && content_[at + 1] != '\n') ? 1 : 0;
    }
    fail_at(path_, line, cause);
}

} // namespace telar::io
