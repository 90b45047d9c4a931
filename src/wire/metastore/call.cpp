#include "wire/metastore/call.h"

#include <algorithm>

namespace skep::wire::metastore::detail {
namespace {

using apache::thrift::TApplicationException;
using apache::thrift::protocol::TProtocol;

/// A struct whose fields are numbered from `first`. Reading sets each slot's `present`.
class Fields final : public Message {
 public:
  Fields(Protocol& protocol, int16_t first, std::vector<Slot> slots)
      : protocol_(protocol), first_(first), slots_(std::move(slots)) {}

  uint32_t read(TProtocol* /*input*/) override {
    for (Slot& slot : slots_) slot.present = false;
    protocol_.read_fields([&](int16_t id, TType type) {
      const auto index = static_cast<size_t>(id - first_);
      if (index >= slots_.size() || slots_[index].type != type) return false;
      slots_[index].read(protocol_, slots_[index].value);
      slots_[index].present = true;
      return true;
    });
    return 0;
  }

  uint32_t write(TProtocol* output) const override {
    for (size_t i = 0; i < slots_.size(); ++i) {
      if (!slots_[i].present) continue;
      output->writeFieldBegin("", slots_[i].type, static_cast<int16_t>(first_ + i));
      slots_[i].write(protocol_, slots_[i].value);
    }
    return output->writeFieldStop();
  }

  bool has(size_t index) const { return slots_[index].present; }

 private:
  Protocol& protocol_;
  int16_t first_;
  std::vector<Slot> slots_;
};

/// The number of the declared exception that stands for `fault`; 0 if there is none.
int16_t nearest_declared(const Faults& faults, Fault fault) {
  using enum Fault;
  std::vector<Fault> choices{fault};
  if (fault == NoSuchObject) choices.push_back(UnknownTable);
  if (fault != Meta) choices.insert(choices.end(), {InvalidOperation, InvalidObject, Meta});
  for (const Fault choice : choices) {
    const auto* const found = std::ranges::find(faults, choice);
    if (found != faults.end()) return static_cast<int16_t>(found - faults.begin() + 1);
  }
  return 0;
}

}  // namespace

void Codec<Parameters>::read(Protocol& protocol, Parameters& values) {
  TType key_type = TType::T_STOP;
  TType value_type = TType::T_STOP;
  uint32_t size = 0;
  protocol.readMapBegin_virt(key_type, value_type, size);
  if (size > 0 && (key_type != TType::T_STRING || value_type != TType::T_STRING)) {
    fail("A metastore message has a map of the wrong type");
  }
  for (std::string key; size > 0; --size) {
    protocol.readString(key);
    protocol.readString(values[key]);
  }
}

void Codec<Parameters>::write(Protocol& protocol, const Parameters& values) {
  protocol.writeMapBegin(TType::T_STRING, TType::T_STRING, static_cast<uint32_t>(values.size()));
  for (const auto& [key, value] : values) {
    protocol.writeString(key);
    protocol.writeString(value);
  }
}

void call(Protocol& protocol, std::string_view name, const Faults& faults,
          std::initializer_list<Slot> arguments, const Slot* result) {
  // A peer may declare more exceptions than `faults` names.
  constexpr size_t kMostFaults = 8;
  Complaint complaint;
  std::vector<Slot> slots(1 + kMostFaults, slot(complaint));
  if (result) slots[0] = *result;
  Fields outcome(protocol, 0, std::move(slots));
  try {
    call_with(protocol, std::string(name), Fields(protocol, 1, arguments), outcome);
  } catch (const TApplicationException& error) {
    const bool unknown = error.getType() == TApplicationException::UNKNOWN_METHOD;
    fail_with(unknown ? Fault::UnknownMethod : Fault::Meta, "The metastore's {} failed: {}", name,
              error.what());
  } catch (const apache::thrift::TException& error) {
    fail("The metastore's reply to {} is malformed: {}", name, error.what());
  }
  for (size_t i = 0; i < kMostFaults; ++i) {
    if (!outcome.has(i + 1)) continue;
    const bool named = i < faults.size() && faults[i] != Fault::None;
    throw Failure(named ? faults[i] : Fault::Meta, complaint.message);
  }
  if (result && !outcome.has(0)) fail_with(Fault::Meta, "The metastore's {} gave nothing", name);
}

void answer(IncomingCall& incoming, Protocol& protocol, const Faults& faults,
            std::initializer_list<Slot> arguments, const Slot* result,
            const std::function<void()>& body) {
  Fields request(protocol, 1, arguments);
  incoming.read_arguments(request);
  try {
    body();
  } catch (const std::exception& error) {
    const auto* failure = dynamic_cast<const Failure*>(&error);
    const int16_t id = nearest_declared(faults, failure ? failure->fault() : Fault::Meta);
    if (id == 0) return incoming.reply_error(TApplicationException::INTERNAL_ERROR, error.what());
    Complaint complaint;
    complaint.message = error.what();
    return incoming.reply_with(Fields(protocol, id, {slot(complaint)}));
  }
  incoming.reply_with(Fields(protocol, 0, result ? std::vector{*result} : std::vector<Slot>()));
}

}  // namespace skep::wire::metastore::detail
