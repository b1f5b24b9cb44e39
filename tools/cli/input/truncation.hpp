#pragma once

namespace hipgauge::cli {

/// Binaries are mapped, so one that is cut short while it is read raises SIGBUS. From this call on,
/// that ends the command with an error that names the file.
void reportTruncatedInputs();

}  // namespace hipgauge::cli
