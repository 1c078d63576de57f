#pragma once

#include <telar/geometry/box.hpp>

#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace telar::io {

/// A position in a file that may mix text with binary numbers. Lines end in LF, CRLF or CR.
/// Each `what` names the thing expected, for the message if it is not there.
class Scanner {
public:
    explicit Scanner(std::filesystem::path path);
    Scanner(const Scanner&) = delete;
    Scanner& operator=(const Scanner&) = delete;

    /// From here on `#` starts a comment, and `\` at the end of a line continues it.
    void allow_comments() { comments_ = true; }

    /// The next word on any line; empty at the end of the file.
    std::string_view word();
    /// The next word on this line; empty at its end.
    std::string_view word_on_line();
    /// The rest of this line, trimmed. Moves to the start of the next.
    std::string_view line();
    /// The next word must be this one, in any letter case.
    void expect(std::string_view what);

    double number(std::string_view word, std::string_view what) const;
    std::int64_t integer(std::string_view word, std::string_view what) const;
    Point point_on_line();

    /// From here on `value` reads bytes, and messages give an offset instead of a line.
    void begin_binary(bool big_endian);

    /// The next number: a word, or the bytes of a T.
    template <class T>
    auto value(std::string_view what) {
        if constexpr (std::is_floating_point_v<T>) {
            return binary_ ? static_cast<double>(decode<T>(what)) : number(word(), what);
        } else {
            return binary_ ? static_cast<std::int64_t>(decode<T>(what)) : integer(word(), what);
        }
    }

    /// A count that the file states, if the rest is long enough to hold so many things.
    std::size_t count(std::int64_t claimed, std::string_view things) const;

    std::string_view rest() const { return rest_; }
    std::string_view bytes(std::size_t count, std::string_view what);

    /// Throws InputError "FILE:LINE: cause", for the word last read or for an earlier `mark()`.
    [[noreturn]] void fail(std::string_view cause) const { fail(mark_, cause); }
    [[noreturn]] void fail(std::size_t mark, std::string_view cause) const;
    [[noreturn]] void unexpected(std::string_view word, std::string_view what) const;
    std::size_t mark() const { return mark_; }
    const std::filesystem::path& path() const { return path_; }

private:
    template <class T>
    T decode(std::string_view what) {
        std::array<char, sizeof(T)> raw{};
        bytes(sizeof(T), what).copy(raw.data(), sizeof(T));
        if (swapped_) {
            std::ranges::reverse(raw);
        }
        return std::bit_cast<T>(raw);
    }

    std::string_view take(std::size_t count);

    std::filesystem::path path_;
    std::string content_;
    std::string_view rest_;
    std::size_t mark_ = 0;
    bool comments_ = false;
    bool binary_ = false;
    bool swapped_ = false;
};

} // namespace telar::io
