#pragma once

#include <telar/tasks/acoustics/direct.hpp>
#include <telar/tasks/acoustics/field.hpp>

namespace telar::acoustics {

/// The checked options, and the method for them.
struct FieldRequest {
    Demand demand;
    Buffer<Point> targets; ///< In the layout's frame.
    bool gradient;
    std::size_t memory_bytes;
    std::string method;
    Cost cost;

    FieldRequest(const Layout& layout, double wavenumber, std::size_t configurations,
                 std::span<const Point> receivers, const FieldOptions& options, const Grain& grain,
                 const Crew& crew = {});

    static Direct direct(const std::string& name);
};

} // namespace telar::acoustics
