#pragma once

#include "../common/command.hpp"

#include <telar/io/raster.hpp>

namespace telar::app {

/// A raster from the north-west, whatever the order in its file, with its values times a scale.
class Upright final : public GridSource {
public:
    /// `marks` are more values that stand for no data.
    Upright(const Path& path, const std::vector<std::string>& marks, std::size_t band = 1);

    void read(Range rows, void* cells, bool wide) const override;
    void scale(double factor);
    /// After reading. Throws InputError if a value seems to mark a gap, and was not declared.
    void require_declared_gaps() const;

    Path path;
    std::unique_ptr<io::RasterFile> file;

private:
    double factor_ = 1;
    bool declared_;
};

} // namespace telar::app
