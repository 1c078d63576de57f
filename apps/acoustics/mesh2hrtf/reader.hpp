#pragma once

#include <telar/io/text.hpp>

#include <cstdint>

namespace telar::app::mesh2hrtf {

/// One of a project's text files, a line at a time. Errors name the file and the line.
class Reader {
public:
    explicit Reader(const std::filesystem::path& path) : text_(path), lines_(text_) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// Goes to the next line that is neither empty nor a comment; false at the end.
    bool advance();
    /// Likewise, but the line must be there and have so many words.
    void next(std::string_view what, std::size_t words = 1);
    /// Requires the current line to begin with this word.
    void expect(std::string_view keyword) const;

    std::string_view line() const { return line_; }
    std::size_t line_number() const { return lines_.number(); }
    std::size_t size() const { return words_.size(); }
    std::string_view operator[](std::size_t at) const { return words_[at]; }

    double number(std::size_t at) const;
    std::int32_t integer(std::size_t at) const;
    std::uint32_t count(std::size_t at) const;

    void require(bool condition, std::string_view cause) const;

private:
    io::Text text_;
    io::Lines lines_;
    std::string_view line_;
    std::vector<std::string_view> words_;
};

} // namespace telar::app::mesh2hrtf
