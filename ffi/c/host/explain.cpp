#include "ffi/c/host/cells.hpp"
#include "ffi/c/host/folder.hpp"
#include "host/analysis/explanation_table.hpp"
#include "host/analysis/folder_study.hpp"
#include "host/analysis/table_json.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

wavescan_status wavescan_folder_explain(wavescan_folder* folder, const wavescan_choice* choice, uint64_t limit,
                                        wavescan_records_callback on_records, void* context, bool* complete,
                                        wavescan_error* error) {
  return answer(folder, on_records, context, complete, error, [&](auto& opened, auto& receiver, auto& found) {
    const host::FolderStudy study(opened, selector_of(choice), found);
    const host::Table<host::Explanation> table = host::explanation_table(limit);
    host::JsonWriter writer;
    for (const host::Explanation& kernel : study.explanations) {
      host::write_object(writer, table, kernel);
      const std::string json = writer.take();
      const Cells cells(table, kernel);
      receiver.send(WAVESCAN_FOLDER_EXPLANATIONS,
                    wavescan_folder_explanation{cells.text("kernel"), json.c_str(), cells.data(), cells.size()});
    }
  });
}
