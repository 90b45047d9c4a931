#include "engine/split_reader.h"

#include "catalog/catalog.h"
#include "common/error.h"

namespace skep::engine {

using Kind = plan::ScanColumn::Kind;

namespace {

/// Rows of insert-only tables have no ids, but on request Hive tells which write added them.
Value insert_only_id(const plan::Scan& scan, const TableFile& file) {
  if (!catalog::is_true(scan.table->parameters, "insertonly.fetch.bucketid")) return {};
  const catalog::PartitionPtr& partition = scan.partitions[file.partition].partition;
  const formats::acid::RowId id = formats::acid::series_of(
      file.info, (partition ? partition->storage : scan.table->storage).location);
  return Value::of_items(
      {Value::of_integer(id.write), Value::of_integer(id.bucket), Value::of_integer(id.row)});
}

}  // namespace

SplitReader::SplitReader(const Request& request, const Split& split, size_t position,
                         const RunContext& context, UnparsedFields& unparsed)
    : scan_(request.scan), types_(request.types), columns_(request.types.size()) {
  const TableFile& file = *split.file;
  const std::vector<Field>& declared = *file.schema->columns;
  const auto is_stored = [&](size_t column) {
    const plan::ScanColumn& source = scan_.columns[column];
    return source.kind == Kind::Data && source.index < declared.size();
  };

  formats::ReadRequest read{.begin = split.begin, .end = split.end};
  for (const size_t column : request.columns) {
    if (is_stored(column)) read.columns.push_back(scan_.columns[column].index);
  }
  std::ranges::sort(read.columns);
  const auto reads = [&](Kind kind) {
    return std::ranges::any_of(request.columns,
                               [&](size_t at) { return scan_.columns[at].kind == kind; });
  };
  const bool tracks = file.directory && (file.directory->has_deletions() || reads(Kind::RowId));
  const bool needs_positions = tracks || reads(Kind::BlockOffset);
  if (needs_positions) read.file = open_file(file, context);
  if (tracks) tracker_.emplace(*file.directory, file.info, read);
  for (const formats::ColumnFilter& filter : request.filters) {
    const size_t index = scan_.columns[filter.column].index;
    if (is_stored(filter.column) && declared[index].type == types_[filter.column]) {
      read.filters.emplace_back(filter).column = index;
    }
  }
  read.on_unparsed = [&unparsed, &file, position](size_t column, std::string_view text) {
    unparsed.add(column, position, file.info.path, text);
  };
  reader_ = needs_positions ? file.schema->format->open(std::move(read))
                            : request.cache.open(file, std::move(read));

  for (const size_t column : request.columns) {
    const auto [kind, index] = scan_.columns[column];
    const Type& type = types_[column];
    const auto set_constant = [&](const Value& value) {
      columns_[column].constant.emplace(to_duck(value, type));
    };
    if (is_stored(column)) {
      Type stored = reader_->stored_type(index).value_or(declared[index].type);
      if (stored == type) continue;
      auto cast =
          functions::bind_cast(stored, type, context.functions, functions::CastMode::Stored);
      columns_[column].conversion.emplace(std::move(stored), cast.make_kernel());
    } else if (kind == Kind::Partition) {
      set_constant(scan_.partitions[file.partition].values[index]);
    } else if (kind == Kind::FileName) {
      set_constant(Value::of_bytes(file.info.path));
    } else if (kind == Kind::RowId && !tracker_) {
      set_constant(index == 0 ? insert_only_id(scan_, file) : Value::of_bool(false));
    } else if (kind == Kind::Data) {
      set_constant({});
    }
  }
}

size_t SplitReader::next_batch() {
  while ((rows_ = reader_->next_batch()) > 0) {
    live_ = tracker_ ? tracker_->advance(*reader_, rows_) : formats::Selection{nullptr, rows_};
    if (live_.count > 0) break;
  }
  return rows_;
}

void SplitReader::read(size_t column, formats::Selection selection, duck::Vector& vector) {
  Column& state = columns_[column];
  if (state.constant) return vector.Reference(*state.constant);

  const auto [kind, index] = scan_.columns[column];
  VectorWriter out(vector, types_[column], &state.dictionary);
  if (kind == Kind::BlockOffset) {
    for (size_t i = 0; i < selection.count; ++i) {
      out.set(selection[i], reader_->block_offset(selection[i]));
    }
  } else if (kind == Kind::RowId && index == 0) {
    tracker_->read_ids({nullptr, rows_}, out);
  } else if (kind == Kind::RowId) {
    tracker_->read_deleted(selection, out);
  } else if (state.conversion) {
    ColumnBuffer stored(state.conversion->stored, rows_);
    reader_->read(index, {nullptr, rows_}, stored);
    const ColumnView view = stored.view();
    // Through a copy, since a cast's strings may point into its argument.
    ColumnBuffer converted(types_[column], rows_);
    state.conversion->cast->run({{&view, 1}, rows_}, converted);
    const ColumnView result = converted.view();
    for (size_t i = 0; i < selection.count; ++i) out.copy(selection[i], result, selection[i]);
  } else {
    reader_->read(index, selection, out);
  }
}

}  // namespace skep::engine
