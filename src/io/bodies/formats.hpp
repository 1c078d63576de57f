#pragma once

#include <telar/io/bodies/binary_file.hpp>
#include <telar/io/bodies/gadget.hpp>
#include <telar/io/text.hpp>

namespace telar::io {

/// Takes the text, to free it before the bodies are built.
BodyFile read_body_table(Text text);
void write_body_table(std::ostream& stream, const Bodies& bodies, const Forces& forces);

bool is_point_table(const Text& text);
std::vector<Point> read_point_table(const Text& text);

/// Whether the text is rows of numbers, without a header that names positions.
bool is_nbabel(const Text& text);
BodyFile read_nbabel(const Text& text);
void write_nbabel(std::ostream& stream, const Bodies& bodies);

bool is_gadget_binary(const BinaryFile& file);
void inspect_gadget_binary(const std::filesystem::path& path, GadgetHeader& header);
void read_gadget_binary(const std::filesystem::path& path, const GadgetHeader& header,
                        Bodies& bodies, std::size_t first);

bool is_tipsy(const BinaryFile& file);
BodyFile read_tipsy(const std::filesystem::path& path);

} // namespace telar::io
