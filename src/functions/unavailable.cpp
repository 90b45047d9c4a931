#include "functions/unavailable.h"

#include "common/error.h"
#include "common/strings.h"

namespace skep::functions {
namespace {

struct Unavailable {
  std::string_view names;  // With spaces between. A name that ends with '_' is a prefix.
  std::string_view reason;
};

constexpr Unavailable kUnavailable[] = {
    {"st_", "there are no geospatial functions"},
    {"ds_", "there are no DataSketches functions"},
    {"iceberg_", "there are no Iceberg tables"},
    {"surrogate_key validate_acid_sort_order",
     "it exposes Hive's tasks and write ids; use uuid() or row_number() for a key"},
    {"get_splits get_llap_splits get_sql_schema", "it serves LLAP's external clients"},
    {"current_authorizer restrict_information_schema", "there is no authorizer"},
    {"bloom_filter in_bloom_filter bucket_number cardinality_violation compute_bit_vector_ "
     "ndv_compute_bit_vector assert_true_oom exception_in_vertex_",
     "it is internal to Hive's engine"},
};

}  // namespace

void refuse_if_unavailable(std::string_view name) {
  for (const auto& [names, reason] : kUnavailable) {
    for (const std::string_view known : split(names, ' ')) {
      if (known.ends_with('_') ? name.starts_with(known) : name == known) {
        unsupported("The function {} is not supported: {}", name, reason);
      }
    }
  }
}

}  // namespace skep::functions
