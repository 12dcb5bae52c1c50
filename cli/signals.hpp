#pragma once

namespace wavescan::cli {

/// Before any thread starts. SIGINT, SIGTERM and SIGHUP then remove all unfinished output before they end the program.
void clean_up_on_signals();

}  // namespace wavescan::cli
