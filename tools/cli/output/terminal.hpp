#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace hipgauge::cli {

enum class Style { plain, bold, dim, red, yellow, green };

/// Whether `stream` is a terminal that may show colour and progress bars. Respects NO_COLOR.
bool isDecorated(std::FILE* stream);

/// `text` in `style` if `stream` is decorated, and otherwise as it is.
std::string styled(std::string_view text, Style style, std::FILE* stream = stdout);

/// The columns that output should fit, or none when it goes to a pipe or a file.
std::optional<std::size_t> terminalWidth(std::FILE* stream = stdout);

/// Characters in UTF-8 text.
std::size_t displayWidth(std::string_view text);

/// `text` cut to `width` characters, with "..." for its middle.
std::string elided(std::string_view text, std::size_t width);

/// A line of our own on standard error. If that cannot be written, the line is lost and the command
/// goes on.
void printAside(std::string_view line);

/// A line on standard error. The message may hold untrusted text.
void printError(std::string_view message);
void printWarning(std::string_view message);

}  // namespace hipgauge::cli
