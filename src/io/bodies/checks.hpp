#pragma once

#include <telar/io/bodies.hpp>

#include <string_view>

namespace telar::io {

/// Why a value cannot stand in this column, or nothing.
std::optional<std::string> fault(std::string_view column, double value, bool may_be_negative);

/// Throws InputError if the count is beyond `body_limit`.
void check_count(const std::filesystem::path& path, std::uint64_t count);

/// Checks the masses, positions and velocities of the `count` bodies that one binary file gave.
void check_values(const std::filesystem::path& path, const Bodies& bodies, std::size_t first,
                  std::size_t count);

/// Throws InputError unless there is a mass and a position for each body, and the other lists are
/// empty or as long.
void check_shape(const Bodies& bodies, const Forces& forces);

} // namespace telar::io
