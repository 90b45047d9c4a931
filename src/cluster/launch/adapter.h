#pragma once

#include <deque>

#include "cluster/runner.h"
#include "storage/java_process.h"

namespace skep::cluster {

/// The Runner that a Java process of java/cluster stands behind. Adapter.java has the other side.
class Adapter final : public Runner {
 public:
  /// A verb and its fields.
  class Request {
   public:
    explicit Request(std::string_view verb) : fields_{verb} {}

    /// The bytes must outlive the request.
    Request& view(std::string_view bytes);
    Request& text(std::string text) { return view(owned_.emplace_back(std::move(text))); }
    Request& number(uint64_t number) { return text(std::to_string(number)); }

    std::span<const std::string_view> fields() const { return fields_; }

   private:
    std::deque<std::string> owned_;
    std::vector<std::string_view> fields_;
  };

  /// `cluster` names it in errors. The process must print to the file `log`. The values of secrets
  /// in `settings` are hidden in whatever is passed on from it.
  Adapter(std::string cluster, const storage::JavaProcess::Launch& launch, std::string log,
          Properties settings);
  ~Adapter() override;

  /// Returns once the application runs.
  void start(const Request& request, const std::atomic<bool>& cancelled);

  size_t slots() override { return slots_; }
  void run(const Stage& stage, const StageWatcher& watcher) override;
  void release(uint32_t stage) override;
  bool alive() override;

 private:
  using Fields = std::span<const std::string_view>;

  /// The reply's fields, which last until the next call.
  Fields call(const Request& request, const std::atomic<bool>* cancelled = nullptr);
  /// Whether the stage still runs. It counts the results that it hands on.
  bool poll(const StageWatcher& watcher, size_t& results);
  void stop_stage() noexcept;
  std::string last_words();

  const std::string cluster_;
  const std::string log_;
  const Properties settings_;
  storage::JavaProcess process_;
  storage::JavaProcess::Reply reply_;
  size_t slots_ = 1;
};

}  // namespace skep::cluster
