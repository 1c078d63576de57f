#include <telar/io/fields.hpp>
#include <telar/io/text.hpp>

#include <algorithm>
#include <array>

namespace telar::io {
namespace {

constexpr auto none = std::string_view::npos;

/// Where the quote that opens `text` is closed. A doubled quote stands for itself.
std::size_t closing_quote(std::string_view text) {
    auto at = text.find('"', 1);
    while (at != none && text.substr(at + 1).starts_with('"')) {
        at = text.find('"', at + 2);
    }
    return at;
}

std::size_t field_end(std::string_view text, char separator) {
    if (separator == ' ') {
        return std::ranges::find_if(text, is_blank) - text.begin();
    }
    return std::min(text.find(separator), text.size());
}

} // namespace

Split split_fields(std::string_view record, char separator, Fields& fields) {
    fields.clear();
    std::string_view rest = separator == ' ' ? trim(record) : record;
    while (true) {
        while (rest.starts_with(' ') || (separator != '\t' && rest.starts_with('\t'))) {
            rest.remove_prefix(1);
        }
        const bool quoted = rest.starts_with('"');
        if (quoted) {
            const auto close = closing_quote(rest);
            if (close == none) {
                return Split::open_quote;
            }
            fields.push_back(trim(rest.substr(1, close - 1)));
            rest.remove_prefix(close + 1);
        }
        const auto end = field_end(rest, separator);
        const auto bare = trim(rest.substr(0, end));
        if (!quoted) {
            fields.emplace_back(bare.data(), bare.size());
        } else if (!bare.empty()) {
            return Split::text_after_quote;
        }
        if (end == rest.size()) {
            return Split::done;
        }
        rest.remove_prefix(end + 1);
    }
}

std::size_t filled_width(const Fields& fields) {
    std::size_t width = fields.size();
    while (width > 0 && fields[width - 1].empty()) {
        --width;
    }
    return width;
}

bool is_comment(std::string_view line) {
    constexpr std::array errors{"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
    line = trim(line);
    if (line.starts_with('#')) {
        return std::ranges::none_of(errors,
                                    [&](const char* each) { return line.starts_with(each); });
    }
    return line.starts_with('%') || line.starts_with('!') || line.starts_with("//");
}

bool is_filler(std::string_view line) {
    if (line.find_first_not_of(" \t,;\"-=") != none) {
        return false;
    }
    return line.find_first_of("-=") == none || line.find("---") != none || line.find("===") != none;
}

} // namespace telar::io
