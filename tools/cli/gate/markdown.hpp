#pragma once

#include <array>
#include <string>

#include "gate/check.hpp"
#include "gate/diff.hpp"

// Summaries for a pull request, in GitHub's and GitLab's Markdown.
namespace hipgauge::cli {

std::string markdownOf(const CheckReport& report);

/// `files` are those of the old side and the new.
std::string markdownOf(const Diff& diff, const std::array<Coverage, 2>& files);

}  // namespace hipgauge::cli
