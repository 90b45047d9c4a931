#pragma once

// The recursive-descent parser. Each parse_*.cpp file holds one section of this class. A rule for
// a statement starts after the keywords that select it.

#include "sql/ast.h"
#include "sql/token_stream.h"

namespace skep::sql {

enum class Precedence : uint8_t;

class Parser : public TokenStream {
 public:
  Parser(std::string_view text, const ParseOptions& options)
      : TokenStream(text, options.quoting), options_(options) {}

  Statement statement();
  QueryPtr query();
  Expr expression();

 private:
  /// Counts one level of recursion for as long as it lives.
  class Level {
   public:
    Level(size_t& depth, size_t limit, size_t offset) : depth_(depth) {
      check_nesting(depth_ + 1, limit, offset);
      ++depth_;
    }
    Level(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    size_t& depth_;
  };
  Level nest() { return {depth_, kMaxNesting, offset()}; }
  static void check_nesting(size_t depth, size_t limit, size_t offset);

  // parser.cpp
  void refuse_unsupported();
  [[noreturn]] void refuse(std::string_view what);
  Explain explain();
  Prepare prepare();
  Execute execute();
  Ddl ddl();

  // parse_expression.cpp
  Expr binary(Precedence lowest);
  void extend_chain(Expr& chain, Expr operand);
  Expr infix(Expr left, Precedence precedence, size_t start);
  Expr predicate(Expr left, size_t start);
  Expr is_test(Expr left, size_t start);
  Expr prefixed();
  Expr postfixed();
  Expr primary();
  Expr word_expression();
  Expr parenthesized_expression();
  Expr subquery(ExprKind kind, std::vector<Expr> args, size_t start);
  Expr case_expression();
  Expr parameter();
  std::optional<Expr> literal();
  Expr interval(Expr value, size_t start);
  bool at_interval_unit() const;
  Expr expression_or_star();
  Expr expression_or_default();
  std::vector<Expr> expressions();
  std::optional<Expr> expression_after(std::string_view phrase);
  /// Gives a node that ends at the previous token its offsets and its height.
  Expr finish(Expr node, size_t start, size_t height_below = 0);
  Expr node(ExprKind kind, std::string text, std::vector<Expr> args, size_t start);
  Expr call(std::string name, Expr arg, size_t start);
  static std::vector<Expr> pair(Expr first, Expr second);
  static std::vector<Expr> single(Expr only);

  // parse_call.cpp
  Expr function_call(std::string name, size_t start);
  std::optional<Expr> special_call(size_t start);
  Expr trim_call(size_t start);
  std::string time_unit();
  void null_treatment(Expr& call);
  Window window();
  void window_keys(std::vector<Expr>& partition_by, std::vector<SortItem>& order_by);
  FrameBound frame_bound();
  Type type();
  Type nested_type(std::string_view keyword);

  // parse_query.cpp
  std::vector<CommonTable> with_clause();
  QueryPtr query_body(std::vector<CommonTable> with, TableRefPtr from, size_t start);
  Query set_operation(Query first);
  Query query_term();
  Query from_first(TableRefPtr from, size_t start);
  Select select(TableRefPtr from);
  std::vector<Hint> hints();
  SelectItem select_item();
  Transform transform(size_t start);
  GroupBy group_by();
  Values values();
  bool ordering(Query& query);
  std::vector<Expr> key_group();
  bool at_parenthesized_list() const;
  std::vector<Expr> key_list();
  std::vector<SortItem> sort_list();
  SortItem sort_item();

  // parse_from.cpp
  TableRefPtr from_clause();
  TableRefPtr joins();
  std::optional<JoinKind> join_kind();
  TableRefPtr lateral_views(TableRefPtr input);
  TableRefPtr lateral_values(TableRefPtr input);
  TableRefPtr table_primary();
  TableRefPtr named_table();
  TableRefPtr partitioned_function();
  TableRefPtr unique_join();
  Sample sample();
  TableRefPtr link(TableRef ref);

  // parse_write.cpp
  Statement query_or_write();
  Insert insert(std::vector<CommonTable> with, TableRefPtr from);
  InsertBranch insert_target();
  Update update();
  Delete delete_rows();
  Merge merge(std::vector<CommonTable> with);
  MergeClause merge_clause();
  std::vector<Assignment> assignments();
  Load load();
  Export export_table();
  Import import_table();
  Truncate truncate();

  // parse_storage.cpp
  std::optional<RowFormat> row_format();
  FileFormat file_format();
  std::optional<FileFormat> stored_as();
  StorageClauses storage_clauses();
  Properties properties();
  Properties properties_after(std::string_view phrase);
  std::vector<std::string> property_keys();
  PartitionValue constant();
  /// A PARTITION clause, if one is here. `comparisons` are the operators allowed in it.
  PartitionSpec partition_spec(std::string_view comparisons = "=");
  PartitionSpec required_partition_spec(std::string_view comparisons = "=");
  PartitionSpec partition_values(std::string_view comparisons);
  Buckets buckets();
  Skew skew();
  std::vector<std::string> skewed_value();

  // parse_create.cpp
  Ddl create();
  CreateDatabase create_database();
  CreateTable create_table(CreateTable table);
  void partitioned_by(CreateTable& table);
  CreateView create_view(bool or_replace);
  CreateMaterializedView create_materialized_view();
  CreateMacro create_macro();
  CreateFunction create_function(bool temporary);
  ColumnDefinition column_definition();
  ColumnDefinition constrained_column(std::vector<ConstraintDefinition>& constraints,
                                      bool* has_comment = nullptr);
  bool at_table_constraint();
  ConstraintDefinition constraint(const Name* column);
  Ddl drop();

  // parse_alter.cpp
  Ddl alter();
  AlterDatabase alter_database();
  Ddl alter_view();
  Ddl alter_table();
  std::optional<alter::Action> view_action();
  std::optional<alter::Action> whole_table_action(PartitionSpec& partition);
  std::optional<alter::Action> column_action();
  alter::Action storage_action();
  alter::AddPartitions add_partitions();
  alter::DropPartitions drop_partitions();
  alter::ChangeColumn change_column();
  bool cascade();
  Analyze analyze();
  RepairTable repair_table();

  // parse_show.cpp
  Ddl show();
  ShowTables show_tables(ObjectKind kind, bool extended);
  ShowColumns show_columns(bool sorted);
  ShowPartitions show_partitions();
  ShowLocks show_locks();
  ShowCompactions show_compactions();
  Name in_database();
  std::optional<std::string> pattern();
  Ddl describe();
  Lock lock(bool unlock);
  Abort abort();

  // parse_access.cpp
  std::optional<AccessStatement> access_statement();
  AccessStatement grant(bool revoke);
  Name privilege();
  SecuredObject secured_object();
  Owner principal();
  std::string principal_name();
  Owner owner();

  const ParseOptions& options_;
  size_t parameter_count_ = 0;
  bool preparing_ = false;
  size_t depth_ = 0;
  size_t operator_depth_ = 0;  // Operators whose right side is being read.
  size_t query_depth_ = 0;
  size_t type_depth_ = 0;
  std::optional<size_t> inserting_depth_;  // The query_depth_ of the rows of an INSERT.
  // Chains such as a+b+c make tall trees without recursion here. These bound what later passes
  // recurse over, for the query being parsed: its tallest part, and its joins and set operations.
  size_t tallest_ = 0;
  size_t links_ = 0;
};

}  // namespace skep::sql
