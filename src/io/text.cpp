#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

std::string read_bytes(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string bytes;
    std::array<char, 65536> block{};
    while (file) {
        file.read(block.data(), block.size());
        const std::string_view part(block.data(), file.gcount());
        if (part.find('\0') != std::string_view::npos) {
            fail_at(path, 0, "this is not plain text; save it as CSV or text in UTF-8");
        }
        if (bytes.empty() && file && fs::is_regular_file(path)) {
            bytes.reserve(fs::file_size(path) + 1);
        }
        bytes += part;
    }
    if (!file.eof()) {
        fail_at(path, 0, fmt::format("cannot read: {}", std::strerror(errno)));
    }
    return bytes;
}

} // namespace

void fail_at(const fs::path& path, std::size_t line, std::string_view cause) {
    throw InputError(line == 0 ? fmt::format("{}: {}", path.string(), cause)
                               : fmt::format("{}:{}: {}", path.string(), line, cause));
}

Text::Text(fs::path file) : path(std::move(file)), content(read_bytes(path)) {
    if (content.starts_with("\xEF\xBB\xBF")) {
        content.erase(0, 3);
    }
    // The CR of a CRLF becomes a trailing blank, so that nothing has to move.
    for (auto at = content.find('\r'); at != std::string::npos; at = content.find('\r', at)) {
        content[at] = content[at + 1] == '\n' ? ' ' : '\n';
    }
    if (!content.empty() && content.back() != '\n') {
        content += '\n';
    }
}

std::optional<std::string_view> Lines::next() {
    if (rest_.empty()) {
        return std::nullopt;
    }
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(line.size() + 1);
    ++number_;
    return line;
}

bool Lines::next_words(std::vector<std::string_view>& words) {
    const auto ends_word = [](char letter) { return is_blank(letter) || letter == '!'; };
    words.clear();
    while (const auto line = next()) {
        std::string_view rest = trim(*line);
        while (!rest.empty() && rest.front() != '!' && rest.front() != '#') {
            words.emplace_back(rest.begin(), std::ranges::find_if(rest, ends_word));
            rest = trim(rest.substr(words.back().size()));
        }
        if (!words.empty()) {
            return true;
        }
    }
    return false;
}

std::string folded(std::string_view text, std::string_view dropped) {
    std::string result;
    for (const char letter : text) {
        if (dropped.find(letter) == std::string_view::npos) {
            result += 'A' <= letter && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
        }
    }
    return result;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 60;
    return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
    if (const auto value = parse_plain(text)) {
        return value;
    }
    constexpr std::string_view minus_sign = "−";
    std::string plain(text);
    if (text.starts_with(minus_sign)) {
        plain.erase(0, minus_sign.size() - 1).front() = '-';
    } else if (text.starts_with('+') && !text.starts_with("+-")) {
        plain.erase(0, 1);
    }
    for (char& letter : plain) {
        if (letter == decimal_mark) {
            letter = '.';
        } else if (letter == 'D' || letter == 'd') {
            letter = 'e';
        }
    }
    return parse_plain(plain);
}

std::optional<std::size_t> parse_count(std::string_view text) {
    const double value = parse_number(text).value_or(-1);
    if (value >= 0 && value <= 0x1p53 && value == std::floor(value)) {
        return static_cast<std::size_t>(value);
    }
    return std::nullopt;
}

} // namespace telar::io
