#pragma once

#include "../support/support.hpp"

#include <telar/io/bodies.hpp>

namespace telar::test {

inline std::string refusal(const std::filesystem::path& path) {
    return message_of([&] { io::read_bodies(path); });
}

inline void check_same_state(const Bodies& read, const Bodies& expected) {
    CHECK(read.masses == expected.masses);
    CHECK(read.positions == expected.positions);
    CHECK(read.velocities == expected.velocities);
}

} // namespace telar::test
