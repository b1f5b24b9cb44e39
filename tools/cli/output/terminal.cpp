#include "output/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <hipgauge/detail/printable.hpp>

namespace hipgauge::cli {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool startsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }

/// The byte at which character `index` starts.
std::size_t offsetOf(std::string_view text, std::size_t index) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (startsCharacter(text[at]) && index-- == 0) return at;
  }
  return text.size();
}

const char* escapeCode(Style style) {
  switch (style) {
    case Style::plain: return "0";
    case Style::bold: return "1";
    case Style::dim: return "2";
    case Style::red: return "31";
    case Style::yellow: return "33";
    case Style::green: return "32";
  }
  return "0";
}

void printMessage(std::string_view label, Style style, std::string_view message) {
  printAside(
      fmt::format("hipgauge: {} {}", styled(label, style, stderr), detail::printable(message)));
}

}  // namespace

bool isDecorated(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

std::string styled(std::string_view text, Style style, std::FILE* stream) {
  if (style == Style::plain || !isDecorated(stream)) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", escapeCode(style), text);
}

std::optional<std::size_t> terminalWidth(std::FILE* stream) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::size_t displayWidth(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), startsCharacter));
}

std::string elided(std::string_view text, std::size_t width) {
  constexpr std::string_view gap = "...";
  const std::size_t length = displayWidth(text);
  if (length <= width || width <= gap.size()) return std::string(text);
  const std::size_t tail = (width - gap.size()) / 3;
  const std::size_t head = width - gap.size() - tail;
  return fmt::format("{}{}{}", text.substr(0, offsetOf(text, head)), gap,
                     text.substr(offsetOf(text, length - tail)));
}

void printAside(std::string_view line) {
  static_cast<void>(std::fflush(stdout));  // Keeps the two streams in order in one log.
  const std::string text = std::string(line) + '\n';
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void printError(std::string_view message) { printMessage("error:", Style::red, message); }

void printWarning(std::string_view message) { printMessage("warning:", Style::yellow, message); }

}  // namespace hipgauge::cli
