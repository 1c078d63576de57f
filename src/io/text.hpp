#pragma once

#include <charconv>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace telar::io {

/// Throws InputError "FILE:LINE: cause", or "FILE: cause" for line 0.
[[noreturn]] void fail_at(const std::filesystem::path& path, std::size_t line,
                          std::string_view cause);

/// A whole file or pipe, without its byte-order mark and with every line ended by '\n'.
struct Text {
    explicit Text(std::filesystem::path file);

    std::filesystem::path path;
    std::string content;
};

/// A position in a Text, which must outlive it. A copy looks ahead.
class Lines {
public:
    explicit Lines(const Text& text) : text_(&text), rest_(text.content) {}

    std::optional<std::string_view> next();

    /// The blank-separated words of the next line that has any before a `!` or `#`.
    bool next_words(std::vector<std::string_view>& words);

    /// The line last read, from 1.
    std::size_t number() const { return number_; }
    std::string_view rest() const { return rest_; }
    const std::filesystem::path& path() const { return text_->path; }
    [[noreturn]] void fail(std::string_view cause) const { fail_at(path(), number_, cause); }

private:
    const Text* text_;
    std::string_view rest_;
    std::size_t number_ = 0;
};

constexpr bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

constexpr std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// `text` in lower case, without the characters in `dropped`.
std::string folded(std::string_view text, std::string_view dropped = {});

/// `text` in quotes, short and on one line, for a message.
std::string excerpt(std::string_view text);

/// The correctly rounded value of all of `text`, which may be nan or inf. Inline, because it is
/// most of the time that a table takes.
inline std::optional<double> parse_plain(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end()) {
        return std::nullopt;
    }
    return value;
}

/// As parse_plain, but also takes a leading +, a Fortran D exponent and `decimal_mark`.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// A whole number from 0 to 2⁵³.
std::optional<std::size_t> parse_count(std::string_view text);

} // namespace telar::io
