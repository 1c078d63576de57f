#include "sheet.hpp"

#include "../common/job.hpp"

#include <telar/io/table.hpp>

#include <fmt/core.h>

namespace telar::app {

std::filesystem::path Varied::name(const std::filesystem::path& path, const Case& which) const {
    std::string name = path.stem();
    if (frequency) {
        name += fmt::format("_{:.10g}Hz", which.frequency);
    }
    if (configuration) {
        name += fmt::format("_{}", which.configuration);
    }
    return path.parent_path() / (name + path.extension().string());
}

void Sheet::write(const std::filesystem::path& path, Varied varied,
                  const std::vector<std::string>& columns, std::size_t rows) const {
    std::vector<std::string> names;
    if (varied.frequency) {
        names.emplace_back("frequency");
    }
    if (varied.configuration) {
        names.emplace_back("configuration");
    }
    const std::size_t leading = names.size();
    names.insert(names.end(), columns.begin(), columns.end());
    if (std::ranges::any_of(blocks_, [](const auto& block) { return !block.first.converged; })) {
        names.emplace_back("converged");
    }
    const auto cell = [&](std::size_t row, std::size_t column) {
        const auto& [which, value] = blocks_[row / rows];
        if (column < leading) {
            return column == 0 && varied.frequency ? which.frequency
                                                   : static_cast<double>(which.configuration);
        }
        return column - leading < columns.size() ? value(row % rows, column - leading)
                                                 : static_cast<double>(which.converged);
    };
    write_or_print(path, [&](std::ostream& stream) {
        io::write_table(stream, names, rows * blocks_.size(), cell);
    });
}

} // namespace telar::app
