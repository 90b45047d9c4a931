#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace skep::plan {

/// The inputs of a nest of inner, semi and anti joins. It estimates the rows of any join of some of
/// them, and finds a cheap order for all.
class JoinGraph {
 public:
  using Set = uint64_t;  // Bit i stands for input i.
  static constexpr size_t kMostInputs = 64;

  /// What is known of the values of a column, before any filter.
  struct Domain {
    double size = 1;         // At most this many differ.
    bool is_listed = false;  // Exactly so many, as for a partition key.
    bool is_unique = false;
  };
  struct Key {
    size_t input = 0;
    uint64_t column = 0;  // Any number that tells it from the input's others.
    Domain domain;
  };
  struct Step {
    Set left = 0;
    Set right = 0;
    double rows = 0;
  };

  /// Inputs are numbered as they are added.
  void add_input(double rows, double unfiltered_rows);
  void add_equality(const Key& a, const Key& b);
  /// Any other condition.
  void add_condition(Set inputs, double selectivity);
  /// Says that an input is the right side of a semi or anti join, whose left must hold `required`.
  void make_filter(size_t input, Set required, double selectivity);

  /// Each step comes after those that make its sides. An input that is a filter is always `right`.
  std::vector<Step> order();
  /// After `order`: the size of a column's domain, given those that it is equal to.
  double domain_of(const Key& key);

 private:
  struct Input {
    double rows = 1;
    double unfiltered_rows = 1;
    Set required = 0;
    Set neighbours = 0;
  };
  /// The equalities between two inputs divide the product of their rows by `divisor`.
  struct Edge {
    size_t a = 0;
    size_t b = 0;
    double divisor = 1;
  };
  struct Best {
    double cost = 0;
    Set left = 0;
  };

  size_t class_of(const Key& key);
  void make_edges();
  double rows(Set inputs);
  bool is_filter(Set inputs) const;
  bool may_join(Set left, Set right) const;
  bool are_linked(Set left, Set right) const;
  double cost(Set left, Set right);
  void order_exhaustively(const std::vector<Set>& parts, std::vector<Step>& steps);

  std::vector<Input> inputs_;
  std::vector<std::pair<Key, Key>> equalities_;
  std::vector<std::pair<Set, double>> conditions_;
  std::map<std::pair<size_t, uint64_t>, size_t> numbers_;  // Of the keys.
  std::vector<size_t> parents_;                            // Equal keys have one root.
  std::vector<double> domains_;                            // By root.
  std::vector<Edge> edges_;                                // The strongest first.
  std::unordered_map<Set, double> rows_;
};

}  // namespace skep::plan
