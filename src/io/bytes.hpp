#pragma once

#include <telar/runtime/error.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace telar::io {

static_assert(std::endian::native == std::endian::little, "binary files are little-endian");

/// CRC-64/XZ.
std::uint64_t checksum(std::string_view bytes);

/// Lays values end to end. A list or a string is a 64-bit count and then its items.
/// Give it numbers and arrays of numbers only: a struct's layout is no file format.
struct Packer {
    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

    std::string bytes;

private:
    template <class T>
    void put(const T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    template <class T>
    void put(const std::vector<T>& list) {
        put<std::uint64_t>(list.size());
        for (const T& item : list) {
            put(item);
        }
    }
    void put(const std::string& text) {
        put<std::uint64_t>(text.size());
        bytes += text;
    }
};

/// Reads what a Packer wrote. Throws InputError with `complaint` if the bytes run out.
class Unpacker {
public:
    Unpacker(std::string_view bytes, std::string complaint)
        : rest_(bytes), complaint_(std::move(complaint)) {}

    template <class... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    /// The count of a list whose items take at least so many bytes each.
    std::size_t count(std::size_t item_bytes) {
        std::uint64_t items = 0;
        get(items);
        require(items <= rest_.size() / item_bytes);
        return items;
    }

    void require(bool condition) const {
        if (!condition) {
            throw InputError(complaint_);
        }
    }

private:
    template <class T>
    void get(T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        require(rest_.size() >= sizeof value);
        std::memcpy(static_cast<void*>(&value), rest_.data(), sizeof value);
        rest_.remove_prefix(sizeof value);
    }
    template <class T>
    void get(std::vector<T>& list) {
        list.resize(count(std::is_trivially_copyable_v<T> ? sizeof(T) : sizeof(std::uint64_t)));
        for (T& item : list) {
            get(item);
        }
    }
    void get(std::string& text) {
        const std::size_t size = count(1);
        text = rest_.substr(0, size);
        rest_.remove_prefix(size);
    }

    std::string_view rest_;
    std::string complaint_;
};

} // namespace telar::io
