#include "formats/orc/module/file.h"

#include <algorithm>

#include "formats/columnar/byte_window.h"
#include "formats/columnar/support.h"
#include "formats/orc/module/message.h"

namespace skep::formats::orc_module {
namespace {

constexpr std::pair<TypeKind, orc::TypeKind> kPlainKinds[] = {
    {TypeKind::Boolean, orc::BOOLEAN},     {TypeKind::TinyInt, orc::BYTE},
    {TypeKind::SmallInt, orc::SHORT},      {TypeKind::Int, orc::INT},
    {TypeKind::BigInt, orc::LONG},         {TypeKind::Float, orc::FLOAT},
    {TypeKind::Double, orc::DOUBLE},       {TypeKind::String, orc::STRING},
    {TypeKind::Binary, orc::BINARY},       {TypeKind::Date, orc::DATE},
    {TypeKind::Timestamp, orc::TIMESTAMP}, {TypeKind::TimestampLocalTz, orc::TIMESTAMP_INSTANT}};

class Input final : public orc::InputStream {
 public:
  explicit Input(const storage::InputFile& file) : file_(file) {}

  uint64_t getLength() const override { return file_.size(); }
  uint64_t getNaturalReadSize() const override { return uint64_t{256} << 10; }
  const std::string& getName() const override { return file_.path(); }
  void read(void* buffer, uint64_t length, uint64_t offset) override {
    columnar::read_exactly(file_, offset, {static_cast<char*>(buffer), length});
  }

 private:
  const storage::InputFile& file_;
};

// The library reads only metadata here, so a large request comes from a corrupt length.
class MetadataPool final : public orc::MemoryPool {
 public:
  char* malloc(uint64_t size) override {
    if (size > uint64_t{256} << 20) fail("{}: its metadata claims {} bytes", kCorrupt, size);
    return new char[size];
  }
  void free(char* memory) override { delete[] memory; }
};

Type to_hive_type(const orc::Type& type, int depth) {
  constexpr int kMaxDepth = 100;
  if (depth > kMaxDepth) fail("The ORC file's types nest more than {} deep", kMaxDepth);
  const auto child = [&](uint64_t index) {
    return to_hive_type(*type.getSubtype(index), depth + 1);
  };
  const auto length = static_cast<int>(type.getMaximumLength());
  switch (type.getKind()) {
    case orc::DECIMAL:
      // Hive 0.11 wrote neither precision nor scale.
      if (type.getPrecision() == 0) return Type::decimal(Type::kMaxPrecision, 18);
      return Type::decimal(static_cast<int>(type.getPrecision()),
                           static_cast<int>(type.getScale()));
    case orc::CHAR:
      if (length < 1 || length > Type::kMaxCharLength) return TypeKind::String;
      return Type::fixed_char(length);
    case orc::VARCHAR:
      if (length < 1 || length > Type::kMaxVarcharLength) return TypeKind::String;
      return Type::varchar(length);
    case orc::GEOMETRY:
    case orc::GEOGRAPHY:
      return TypeKind::Binary;
    case orc::LIST:
      return Type::array(child(0));
    case orc::MAP:
      return Type::map(child(0), child(1));
    case orc::STRUCT: {
      std::vector<Field> fields;
      fields.reserve(type.getSubtypeCount());
      for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
        fields.push_back({type.getFieldName(i), child(i)});
      }
      return Type::structure(std::move(fields));
    }
    case orc::UNION: {
      std::vector<Type> alternatives;
      alternatives.reserve(type.getSubtypeCount());
      for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) alternatives.push_back(child(i));
      return Type::union_of(alternatives);
    }
    default:
      for (const auto& [ours, theirs] : kPlainKinds) {
        if (theirs == type.getKind()) return ours;
      }
      fail("{}: it has a type of unknown kind {}", kCorrupt, static_cast<int>(type.getKind()));
  }
}

uint64_t row_count(const storage::InputFile& file) { return open_footer(file)->getNumberOfRows(); }

std::vector<Field> file_columns(const storage::InputFile& file) {
  const Type root = orc_module::to_hive_type(open_footer(file)->getType());
  return {root.fields().begin(), root.fields().end()};
}

}  // namespace

std::unique_ptr<orc::Reader> open_footer(const storage::InputFile& file) {
  if (!columnar::has_magic(file, 0, "ORC")) fail("{}: it does not start with 'ORC'", kCorrupt);
  return columnar::translate_errors("Not a valid ORC file, or a truncated one", [&] {
    static MetadataPool pool;
    orc::ReaderOptions options;
    options.setMemoryPool(pool);
    auto footer = orc::createReader(std::make_unique<Input>(file), options);
    if (footer->getType().getKind() != orc::STRUCT) {
      fail("The ORC file's rows are of type {}, not structs", footer->getType().toString());
    }
    return footer;
  });
}

std::string footer_message(const orc::Reader& footer) {
  constexpr uint64_t kFooterInTail = 2;
  return std::string(find_field(footer.getSerializedFileTail(), kFooterInTail).bytes);
}

Calendar calendar_of(const orc::Reader& footer) {
  return static_cast<Calendar>(find_field(footer_message(footer), CalendarKind).integer);
}

Type to_hive_type(const orc::Type& type) { return to_hive_type(type, 0); }

std::unique_ptr<orc::Type> to_orc_type(const Type& type) {
  switch (type.kind()) {
    case TypeKind::Decimal:
      return orc::createDecimalType(type.precision(), type.scale());
    case TypeKind::Char:
      return orc::createCharType(orc::CHAR, type.length());
    case TypeKind::Varchar:
      return orc::createCharType(orc::VARCHAR, type.length());
    case TypeKind::Array:
      return orc::createListType(to_orc_type(type.element()));
    case TypeKind::Map:
      return orc::createMapType(to_orc_type(type.key()), to_orc_type(type.value()));
    case TypeKind::Struct: {
      auto result = orc::createStructType();
      for (const Field& field : type.fields()) {
        result->addStructField(field.name, to_orc_type(field.type));
      }
      return result;
    }
    case TypeKind::Union: {
      auto result = orc::createUnionType();
      for (const Field& field : type.fields()) result->addUnionChild(to_orc_type(field.type));
      return result;
    }
    default:
      for (const auto& [ours, theirs] : kPlainKinds) {
        if (ours == type.kind()) return orc::createPrimitiveType(theirs);
      }
      fail("ORC cannot store the type {}; cast the column to another type", type);
  }
}

extern "C" const EntryPoints skep_orc_module{open_reader, create_writer, row_count, file_columns};

}  // namespace skep::formats::orc_module
