#include <telar/io/gdal/text_grid.hpp>
#include <telar/io/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace telar::io {

void check_text_grid(const std::filesystem::path& path, std::string_view driver,
                     std::size_t cells) {
    const bool surfer = driver == "GSAG";
    if (!surfer && driver != "AAIGrid") {
        return;
    }
    const auto is_number = [&](std::string_view word) {
        // GDAL knows neither Fortran's exponents nor the typographic minus.
        const auto foreign = [](unsigned char each) { return (each | 0x20) == 'd' || each > 127; };
        return parse_number(word, surfer ? '.' : ',') && std::ranges::none_of(word, foreign);
    };
    const Text text(path);
    Lines lines(text);
    std::vector<std::string_view> words;
    std::size_t count = 0;
    while (lines.next_words(words)) {
        const bool keyword = count == 0 && words.size() <= 2 && !parse_number(words.front(), ',');
        if (keyword || words.front() == "\x1A") { // Surfer once ended its files with Ctrl-Z.
            continue;
        }
        if (const auto bad = std::ranges::find_if_not(words, is_number); bad != words.end()) {
            lines.fail(fmt::format("{} is not a plain number", excerpt(*bad)));
        }
        count += words.size();
    }
    // Surfer's header is two counts and three ranges.
    count -= std::min<std::size_t>(count, surfer ? 8 : 0);
    if (count != cells) {
        lines.fail(fmt::format("{} values, but the header gives {} cells", count, cells));
    }
}

} // namespace telar::io
