#pragma once

#include <telar/runtime/runtime.hpp>

#include <span>

namespace telar {

/// A hash of an array's bytes, which must hold no padding.
template <class T>
std::size_t fingerprint(std::span<const T> array) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(array.data()), array.size_bytes()});
}

/// Throws InputError on every rank unless all have the same summary of their input.
inline void require_agreement(Runtime& runtime, const std::string& summary,
                              const std::string& what) {
    if (std::ranges::count(runtime.gather(summary), summary) != runtime.ranks()) {
        throw InputError("the ranks were given different " + what);
    }
}

} // namespace telar
