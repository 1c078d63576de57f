#pragma once

#include <fmt/format.h>

#include <bit>
#include <ostream>

namespace telar::io {

/// Text and binary numbers, gathered into blocks: a call on the stream for each is much slower.
class Printer {
public:
    static constexpr bool big_endian = std::endian::native == std::endian::big;

    explicit Printer(std::ostream& stream) : stream_(&stream) {}

    /// A double gets the shortest digits that read back to it.
    template <class... Arguments>
    void text(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(fmt::appender(buffer_), format, std::forward<Arguments>(arguments)...);
        flush_if_full();
    }

    /// The bytes of a value, in this machine's order.
    template <class T>
    void binary(const T& value) {
        const auto* const first = reinterpret_cast<const char*>(&value);
        buffer_.append(first, first + sizeof(T));
        flush_if_full();
    }

    /// Must be called last.
    void flush() {
        stream_->write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
        buffer_.clear();
    }

private:
    void flush_if_full() {
        if (buffer_.size() >= 1 << 18) {
            flush();
        }
    }

    std::ostream* stream_;
    fmt::memory_buffer buffer_;
};

} // namespace telar::io
