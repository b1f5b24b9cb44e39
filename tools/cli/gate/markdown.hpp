#pragma once

#include <string>

#include "gate/check.hpp"
#include "gate/diff.hpp"

// Summaries for a pull request, in GitHub's and GitLab's Markdown.
namespace hipgauge::cli {

std::string markdownOf(const CheckReport& report);

std::string markdownOf(const Diff& diff);

}  // namespace hipgauge::cli
