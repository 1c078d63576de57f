#pragma once

#include <string_view>
#include <vector>

namespace telar::io {

using Fields = std::vector<std::string_view>;

enum class Split { done, open_quote, text_after_quote };

/// Cuts a record into fields, without their quotes and outer blanks. The separator ' ' stands for
/// any run of blanks.
Split split_fields(std::string_view record, char separator, Fields& fields);

/// The number of fields, not counting empty ones at the end.
std::size_t filled_width(const Fields& fields);

/// Whether a line begins with #, %, ! or //. A spreadsheet's error, such as #N/A, is no comment.
bool is_comment(std::string_view line);

/// Whether a line holds only separators, or is a rule of dashes.
bool is_filler(std::string_view line);

} // namespace telar::io
