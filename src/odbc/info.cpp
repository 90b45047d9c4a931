#include "odbc/info.h"

#include <charconv>

namespace skep::odbc {
namespace {

constexpr std::pair<SQLUSMALLINT, std::string_view> kTexts[] = {
    {SQL_ACCESSIBLE_PROCEDURES, "N"},
    {SQL_ACCESSIBLE_TABLES, "N"},
    {SQL_CATALOG_NAME, "N"},
    {SQL_CATALOG_NAME_SEPARATOR, ""},
    {SQL_CATALOG_TERM, ""},
    {SQL_COLLATION_SEQ, ""},
    {SQL_COLUMN_ALIAS, "Y"},
    {SQL_DATA_SOURCE_READ_ONLY, "N"},
    {SQL_DESCRIBE_PARAMETER, "N"},
    {SQL_DRIVER_NAME, "libskepodbc.so"},
    {SQL_DRIVER_ODBC_VER, "03.52"},
    {SQL_EXPRESSIONS_IN_ORDERBY, "Y"},
    {SQL_IDENTIFIER_QUOTE_CHAR, "`"},
    {SQL_INTEGRITY, "N"},
    {SQL_KEYWORDS,
     "ARRAY,BIGINT,BINARY,BOOLEAN,CONF,CUBE,DATABASE,EXCHANGE,EXTENDED,FOLLOWING,FUNCTION,GROUPING,"
     "IF,IMPORT,LATERAL,LESS,MACRO,MAP,MORE,OUT,OVER,PARTITION,PERCENT,PRECEDING,RANGE,READS,"
     "REDUCE,REGEXP,RLIKE,ROLLUP,ROW,START,TABLESAMPLE,TRANSFORM,TRIGGER,TRUNCATE,UNBOUNDED,"
     "WINDOW"},
    {SQL_LIKE_ESCAPE_CLAUSE, "N"},
    {SQL_MAX_ROW_SIZE_INCLUDES_LONG, "Y"},
    {SQL_MULT_RESULT_SETS, "N"},
    {SQL_MULTIPLE_ACTIVE_TXN, "Y"},
    {SQL_NEED_LONG_DATA_LEN, "N"},
    {SQL_ORDER_BY_COLUMNS_IN_SELECT, "N"},
    {SQL_OUTER_JOINS, "Y"},
    {SQL_PROCEDURE_TERM, ""},
    {SQL_PROCEDURES, "N"},
    {SQL_ROW_UPDATES, "N"},
    {SQL_SCHEMA_TERM, "database"},
    {SQL_SEARCH_PATTERN_ESCAPE, "\\"},
    {SQL_SPECIAL_CHARACTERS, ""},
    {SQL_TABLE_TERM, "table"},
};

constexpr std::pair<SQLUSMALLINT, SQLUSMALLINT> kShortNumbers[] = {
    {SQL_ACTIVE_ENVIRONMENTS, 0},
    {SQL_CATALOG_LOCATION, 0},
    {SQL_CONCAT_NULL_BEHAVIOR, SQL_CB_NULL},
    {SQL_CORRELATION_NAME, SQL_CN_ANY},
    {SQL_CURSOR_COMMIT_BEHAVIOR, SQL_CB_PRESERVE},
    {SQL_CURSOR_ROLLBACK_BEHAVIOR, SQL_CB_PRESERVE},
    {SQL_FILE_USAGE, SQL_FILE_NOT_SUPPORTED},
    {SQL_GROUP_BY, SQL_GB_GROUP_BY_CONTAINS_SELECT},
    {SQL_IDENTIFIER_CASE, SQL_IC_LOWER},
    {SQL_MAX_CATALOG_NAME_LEN, 0},
    {SQL_MAX_COLUMN_NAME_LEN, 767},
    {SQL_MAX_COLUMNS_IN_GROUP_BY, 0},
    {SQL_MAX_COLUMNS_IN_INDEX, 0},
    {SQL_MAX_COLUMNS_IN_ORDER_BY, 0},
    {SQL_MAX_COLUMNS_IN_SELECT, 0},
    {SQL_MAX_COLUMNS_IN_TABLE, 0},
    {SQL_MAX_CONCURRENT_ACTIVITIES, 0},
    {SQL_MAX_CURSOR_NAME_LEN, 0},
    {SQL_MAX_DRIVER_CONNECTIONS, 0},
    {SQL_MAX_IDENTIFIER_LEN, 128},
    {SQL_MAX_PROCEDURE_NAME_LEN, 0},
    {SQL_MAX_SCHEMA_NAME_LEN, 128},
    {SQL_MAX_TABLE_NAME_LEN, 256},
    {SQL_MAX_TABLES_IN_SELECT, 0},
    {SQL_MAX_USER_NAME_LEN, 0},
    {SQL_NON_NULLABLE_COLUMNS, SQL_NNC_NON_NULL},
    {SQL_NULL_COLLATION, SQL_NC_HIGH},
    {SQL_ODBC_API_CONFORMANCE, SQL_OAC_LEVEL1},
    {SQL_ODBC_SQL_CONFORMANCE, SQL_OSC_MINIMUM},
    {SQL_QUOTED_IDENTIFIER_CASE, SQL_IC_LOWER},
    {SQL_TXN_CAPABLE, SQL_TC_NONE},
};

// `{fn name(...)}` calls HiveQL's function of that name, so only those that agree are listed.
constexpr std::pair<SQLUSMALLINT, SQLUINTEGER> kNumbers[] = {
    {SQL_AGGREGATE_FUNCTIONS, SQL_AF_ALL | SQL_AF_AVG | SQL_AF_COUNT | SQL_AF_DISTINCT |
                                  SQL_AF_MAX | SQL_AF_MIN | SQL_AF_SUM},
    {SQL_CONVERT_FUNCTIONS, SQL_FN_CVT_CAST},
    {SQL_CREATE_TABLE, SQL_CT_CREATE_TABLE},
    {SQL_CREATE_VIEW, SQL_CV_CREATE_VIEW},
    {SQL_CURSOR_SENSITIVITY, SQL_INSENSITIVE},
    {SQL_DATETIME_LITERALS, SQL_DL_SQL92_DATE | SQL_DL_SQL92_TIMESTAMP},
    {SQL_DROP_TABLE, SQL_DT_DROP_TABLE},
    {SQL_DROP_VIEW, SQL_DV_DROP_VIEW},
    {SQL_FETCH_DIRECTION, SQL_FD_FETCH_NEXT},
    {SQL_FORWARD_ONLY_CURSOR_ATTRIBUTES1, SQL_CA1_NEXT},
    {SQL_FORWARD_ONLY_CURSOR_ATTRIBUTES2, SQL_CA2_READ_ONLY_CONCURRENCY | SQL_CA2_MAX_ROWS_SELECT},
    {SQL_GETDATA_EXTENSIONS, SQL_GD_ANY_COLUMN | SQL_GD_ANY_ORDER | SQL_GD_BOUND},
    {SQL_INSERT_STATEMENT, SQL_IS_INSERT_LITERALS | SQL_IS_INSERT_SEARCHED},
    {SQL_NUMERIC_FUNCTIONS,
     SQL_FN_NUM_ABS | SQL_FN_NUM_ACOS | SQL_FN_NUM_ASIN | SQL_FN_NUM_ATAN | SQL_FN_NUM_CEILING |
         SQL_FN_NUM_COS | SQL_FN_NUM_DEGREES | SQL_FN_NUM_EXP | SQL_FN_NUM_FLOOR | SQL_FN_NUM_LOG |
         SQL_FN_NUM_LOG10 | SQL_FN_NUM_MOD | SQL_FN_NUM_PI | SQL_FN_NUM_POWER | SQL_FN_NUM_RADIANS |
         SQL_FN_NUM_RAND | SQL_FN_NUM_ROUND | SQL_FN_NUM_SIGN | SQL_FN_NUM_SIN | SQL_FN_NUM_SQRT |
         SQL_FN_NUM_TAN},
    {SQL_ODBC_INTERFACE_CONFORMANCE, SQL_OIC_CORE},
    {SQL_OJ_CAPABILITIES, SQL_OJ_LEFT | SQL_OJ_RIGHT | SQL_OJ_FULL | SQL_OJ_NESTED |
                              SQL_OJ_NOT_ORDERED | SQL_OJ_INNER | SQL_OJ_ALL_COMPARISON_OPS},
    {SQL_PARAM_ARRAY_ROW_COUNTS, SQL_PARC_NO_BATCH},
    {SQL_PARAM_ARRAY_SELECTS, SQL_PAS_NO_SELECT},
    {SQL_SCHEMA_USAGE, SQL_SU_DML_STATEMENTS | SQL_SU_TABLE_DEFINITION},
    {SQL_SCROLL_CONCURRENCY, SQL_SCCO_READ_ONLY},
    {SQL_SCROLL_OPTIONS, SQL_SO_FORWARD_ONLY},
    {SQL_SQL_CONFORMANCE, SQL_SC_SQL92_ENTRY},
    {SQL_SQL92_PREDICATES, SQL_SP_BETWEEN | SQL_SP_COMPARISON | SQL_SP_EXISTS | SQL_SP_IN |
                               SQL_SP_ISNOTNULL | SQL_SP_ISNULL | SQL_SP_LIKE},
    {SQL_SQL92_RELATIONAL_JOIN_OPERATORS, SQL_SRJO_CROSS_JOIN | SQL_SRJO_FULL_OUTER_JOIN |
                                              SQL_SRJO_INNER_JOIN | SQL_SRJO_LEFT_OUTER_JOIN |
                                              SQL_SRJO_RIGHT_OUTER_JOIN},
    {SQL_SQL92_VALUE_EXPRESSIONS, SQL_SVE_CASE | SQL_SVE_CAST | SQL_SVE_COALESCE | SQL_SVE_NULLIF},
    {SQL_STRING_FUNCTIONS,
     SQL_FN_STR_ASCII | SQL_FN_STR_CHAR_LENGTH | SQL_FN_STR_CHARACTER_LENGTH | SQL_FN_STR_CONCAT |
         SQL_FN_STR_LCASE | SQL_FN_STR_LOCATE | SQL_FN_STR_LOCATE_2 | SQL_FN_STR_LTRIM |
         SQL_FN_STR_OCTET_LENGTH | SQL_FN_STR_REPEAT | SQL_FN_STR_REPLACE | SQL_FN_STR_RTRIM |
         SQL_FN_STR_SOUNDEX | SQL_FN_STR_SPACE | SQL_FN_STR_SUBSTRING | SQL_FN_STR_UCASE},
    {SQL_SUBQUERIES, SQL_SQ_COMPARISON | SQL_SQ_CORRELATED_SUBQUERIES | SQL_SQ_EXISTS | SQL_SQ_IN},
    {SQL_TIMEDATE_FUNCTIONS, SQL_FN_TD_CURRENT_DATE | SQL_FN_TD_CURRENT_TIMESTAMP |
                                 SQL_FN_TD_DAYOFMONTH | SQL_FN_TD_DAYOFWEEK | SQL_FN_TD_EXTRACT |
                                 SQL_FN_TD_HOUR | SQL_FN_TD_MINUTE | SQL_FN_TD_MONTH |
                                 SQL_FN_TD_QUARTER | SQL_FN_TD_SECOND | SQL_FN_TD_YEAR},
    {SQL_UNION, SQL_U_UNION | SQL_U_UNION_ALL},
};

/// ODBC's `##.##.####`.
std::string odbc_version(std::string_view version) {
  std::array<int, 3> parts{};
  const std::vector<std::string_view> written = split(version, '.');
  for (size_t i = 0; i < std::min(parts.size(), written.size()); ++i) {
    std::from_chars(written[i].begin(), written[i].end(), parts[i]);
  }
  return fmt::format("{:02}.{:02}.{:04}", parts[0], parts[1], parts[2]);
}

}  // namespace

Info connection_info(Connection& connection, SQLUSMALLINT type) {
  switch (type) {
    case SQL_DATA_SOURCE_NAME:
      return connection.data_source();
    case SQL_DATABASE_NAME:
      return connection.address().database;
    case SQL_DBMS_NAME:
      return connection.session().product().name;
    case SQL_DBMS_VER:
      return odbc_version(connection.session().product().version);
    case SQL_DRIVER_VER:
      return odbc_version(SKEP_VERSION);
    case SQL_SERVER_NAME:
      return connection.address().host;
    case SQL_USER_NAME:
      return connection.address().user.value_or("");
    default:
      break;
  }
  for (const auto& [name, text] : kTexts) {
    if (name == type) return std::string(text);
  }
  for (const auto& [name, number] : kShortNumbers) {
    if (name == type) return number;
  }
  for (const auto& [name, number] : kNumbers) {
    if (name == type) return number;
  }
  // The rest of ODBC's types are masks of what is supported, and limits, for which 0 is none.
  const bool is_defined = type <= SQL_CONVERT_GUID || (type >= SQL_MAX_IDENTIFIER_LEN &&
                                                       type <= SQL_MAX_ASYNC_CONCURRENT_STATEMENTS);
  if (!is_defined) fail_with("HY096", "the information type {} is not supported", type);
  return SQLUINTEGER{0};
}

ColumnAttribute column_attribute(Statement& statement, SQLINTEGER number, SQLINTEGER field) {
  if (field == SQL_DESC_COUNT || field == SQL_COLUMN_COUNT) return std::ssize(statement.columns());
  const client::Column& column = statement.column(number);
  const SqlType type = describe(column, statement.connection.unbounded_length());
  switch (field) {
    case SQL_COLUMN_NAME:
    case SQL_DESC_NAME:
    case SQL_DESC_LABEL:
    case SQL_DESC_BASE_COLUMN_NAME:
      return column.name;
    case SQL_DESC_BASE_TABLE_NAME:
    case SQL_DESC_CATALOG_NAME:
    case SQL_DESC_SCHEMA_NAME:
    case SQL_DESC_TABLE_NAME:
      return "";
    case SQL_DESC_TYPE_NAME:
    case SQL_DESC_LOCAL_TYPE_NAME:
      return type.name;
    case SQL_DESC_LITERAL_PREFIX:
      return type.literal_prefix();
    case SQL_DESC_LITERAL_SUFFIX:
      return type.literal_suffix();
    case SQL_DESC_CONCISE_TYPE:
      return type.concise;
    case SQL_DESC_TYPE:
      return type.verbose();
    case SQL_DESC_DATETIME_INTERVAL_CODE:
      return type.subcode().value_or(0);
    case SQL_DESC_PRECISION:
      return type.subcode() ? type.scale.value_or(0) : type.size;
    case SQL_COLUMN_PRECISION:
    case SQL_DESC_LENGTH:
      return type.size;
    case SQL_COLUMN_LENGTH:
    case SQL_DESC_OCTET_LENGTH:
      return type.bytes;
    case SQL_COLUMN_SCALE:
    case SQL_DESC_SCALE:
      return type.scale.value_or(0);
    case SQL_DESC_DISPLAY_SIZE:
      return type.display_size;
    case SQL_DESC_NUM_PREC_RADIX:
      return type.radix().value_or(0);
    case SQL_DESC_CASE_SENSITIVE:
      return SQLLEN{type.is_text()};
    case SQL_DESC_UNSIGNED:
      return SQLLEN{!type.is_number()};
    case SQL_DESC_SEARCHABLE:
      return type.searchable();
    case SQL_COLUMN_NULLABLE:
    case SQL_DESC_NULLABLE:
      return SQL_NULLABLE;
    case SQL_DESC_AUTO_UNIQUE_VALUE:
    case SQL_DESC_FIXED_PREC_SCALE:
    case SQL_DESC_UNNAMED:
    case SQL_DESC_UPDATABLE:
      return SQLLEN{0};
    default:
      fail_with("HY091", "the column attribute {} is not supported", field);
  }
}

}  // namespace skep::odbc
