#include "types/time_zone.h"

#include <unicode/basictz.h>
#include <unicode/locid.h>
#include <unicode/tzrule.h>
#include <unicode/tztrans.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <ctime>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "common/error.h"
#include "common/settings.h"
#include "common/strings.h"
#include "types/calendar.h"
#include "types/zone_names.h"

namespace skep {
namespace {

const Setting kLocalTimeZone{
    "hive.local.time.zone", SettingType::Text, "LOCAL",
    "The session's time zone: an id such as Europe/Paris or +05:30, or LOCAL for the machine's."};

constexpr int kLargestOffset = 18 * 3600;
constexpr int64_t kYear1900 = days_from_civil({1900, 1, 1}) * kSecondsPerDay;
constexpr int64_t kYear2100 = days_from_civil({2100, 1, 1}) * kSecondsPerDay;

// Known to java.util.TimeZone and to ICU, but not to java.time.
constexpr std::array<std::string_view, 25> kShortIds{
    "ACT", "AET", "AGT", "ART", "AST", "BET", "BST", "CAT", "CNT", "CST", "CTT", "EAT", "ECT",
    "IET", "IST", "JST", "MIT", "NET", "NST", "PLT", "PNT", "PRT", "PST", "SST", "VST"};

/// A sign, then h, hh, hhmm, hh:mm, hhmmss or hh:mm:ss; if `lax`, also hmm and h:mm.
std::optional<int> parse_offset(std::string_view text, bool lax) {
  if (!text.starts_with('+') && !text.starts_with('-')) return {};
  std::string digits(text.substr(1));
  if (digits.size() == 1 || (lax && (digits.size() == 3 || digits.find(':') == 1))) {
    digits.insert(0, "0");
  }
  if (digits.size() == 8 && digits[2] == ':' && digits[5] == ':') digits.erase(5, 1);
  if (digits.size() > 4 && digits[2] == ':') digits.erase(2, 1);
  if (digits.empty() || digits.size() > 6 || digits.size() % 2 != 0) return {};
  digits.resize(6, '0');
  unsigned clock = 0;
  if (std::from_chars(digits.data(), digits.data() + 6, clock).ptr != digits.data() + 6) return {};
  const auto seconds =
      static_cast<int>(clock / 10'000 * 3600 + clock / 100 % 100 * 60 + clock % 100);
  if (clock / 100 % 100 > 59 || clock % 100 > 59 || seconds > kLargestOffset) return {};
  return text[0] == '-' ? -seconds : seconds;
}

/// What java.util.TimeZone calls a custom id: GMT+8 is east of Greenwich.
std::optional<int> parse_gmt_offset(std::string_view id) {
  return id.starts_with("GMT") ? parse_offset(id.substr(3), true) : std::nullopt;
}

std::string offset_id(std::string_view prefix, int offset) {
  if (offset == 0) return std::string(prefix.empty() ? "Z" : prefix);
  const int size = std::abs(offset);
  std::string id =
      fmt::format("{}{}{:02}:{:02}", prefix, offset < 0 ? '-' : '+', size / 3600, size / 60 % 60);
  return size % 60 == 0 ? id : fmt::format("{}:{:02}", id, size % 60);
}

std::string to_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

/// The offset that turns a local time into an instant. Near a change of offset there are two
/// candidates, and in a gap neither fits.
template <class OffsetAt>
int offset_of_local(int64_t local, bool prefer_later, OffsetAt offset_at) {
  const int before = offset_at(local - kSecondsPerDay);
  const int after = offset_at(local + kSecondsPerDay);
  if (before == after || (!prefer_later && offset_at(local - before) == before)) return before;
  return offset_at(local - after) == after ? after : before;
}

}  // namespace

class TimeZone::Rules {
 public:
  Rules(std::string id, int offset) : id_(std::move(id)), offsets_{offset} {}

  explicit Rules(std::unique_ptr<icu::TimeZone> zone) : zone_(std::move(zone)) {
    icu::UnicodeString name;
    id_ = to_utf8(zone_->getID(name));
    UDate time = -1e15;
    offsets_.push_back(look_up(static_cast<int64_t>(time / 1000)).total);
    icu::TimeZoneTransition next;
    const auto& history = static_cast<const icu::BasicTimeZone&>(*zone_);
    while (time < kYear2100 * 1000.0 && history.getNextTransition(time, false, next)) {
      time = next.getTime();
      changes_.push_back(static_cast<int64_t>(time / 1000));
      offsets_.push_back((next.getTo()->getRawOffset() + next.getTo()->getDSTSavings()) / 1000);
    }
  }

  static const Rules* fixed(std::string_view prefix, int offset) {
    const std::string id = offset_id(prefix, offset);
    return intern(id, [&] { return std::make_unique<Rules>(id, offset); });
  }

  /// From the time zone database; null if it has no such zone.
  static const Rules* region(std::string_view id) {
    if (id.size() > 40 || id.find(':') != std::string_view::npos) return nullptr;
    return intern(id, [&]() -> std::unique_ptr<Rules> {
      // Java keeps these three as offsets, where ICU makes them other names of cities.
      const std::string_view rules = id == "EST"   ? "Etc/GMT+5"
                                     : id == "MST" ? "Etc/GMT+7"
                                     : id == "HST" ? "Etc/GMT+10"
                                                   : id;
      const auto name = icu::UnicodeString::fromUTF8(rules);
      icu::UnicodeString canonical;
      UBool known = false;
      UErrorCode status = U_ZERO_ERROR;
      icu::TimeZone::getCanonicalID(name, canonical, known, status);
      if (!known) return nullptr;
      return std::make_unique<Rules>(
          std::unique_ptr<icu::TimeZone>(icu::TimeZone::createTimeZone(name)));
    });
  }

  /// Always under an id that `find` knows, because files and tasks are told the zone by its id.
  /// As in Java, a TZ that names no region, such as CST-8, stands for its present offset.
  static const Rules* host() {
    const char* variable = std::getenv("TZ");
    if (const auto offset = parse_gmt_offset(variable ? variable : ""))
      return fixed("GMT", *offset);
    const std::unique_ptr<icu::TimeZone> detected(icu::TimeZone::detectHostTimeZone());
    icu::UnicodeString name;
    const std::string id = to_utf8(detected->getID(name));
    // For a TZ that it does not understand, ICU answers with an abbreviation or the machine's zone.
    const bool guessed = variable && !std::string_view(variable).ends_with(id);
    if (!guessed && !std::ranges::binary_search(kShortIds, id)) {
      if (const Rules* rules = region(id)) return rules;
    }
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    return fixed("GMT", static_cast<int>(local.tm_gmtoff));
  }

  const std::string& id() const { return id_; }
  bool is_utc() const { return changes_.empty() && offsets_[0] == 0; }

  int offset_at(int64_t seconds) const {
    if (seconds >= kYear2100 && !changes_.empty()) return look_up(seconds).total;
    return offsets_[std::ranges::upper_bound(changes_, seconds) - changes_.begin()];
  }

  int legacy_offset_at(int64_t seconds) const {
    return seconds < kYear1900 && zone_ ? look_up(kYear2100).standard : offset_at(seconds);
  }

  std::string display_name(int64_t seconds, bool full) const {
    if (!zone_) return full && id_ == "UTC" ? "Coordinated Universal Time" : id_;
    const Offsets offsets = look_up(seconds);
    const bool daylight = offsets.total != offsets.standard;
    const auto name_in = [&](icu::TimeZone::EDisplayType style, const char* locale) {
      icu::UnicodeString name;
      return to_utf8(zone_->getDisplayName(daylight, style, icu::Locale(locale), name));
    };
    std::string long_name = name_in(icu::TimeZone::LONG, "en_US");
    if (full) return long_name;
    const auto* common = std::ranges::find(kZoneNames, long_name, &ZoneName::full);
    if (common != std::end(kZoneNames)) return std::string(common->abbreviation);
    // ICU abbreviates a zone only in the locales where the abbreviation is in common use.
    for (const char* locale :
         {"en_US", "en_GB", "en_AU", "en_IN", "en_CA", "en_ZA", "en_SG", "ja"}) {
      std::string name = name_in(icu::TimeZone::SHORT, locale);
      if (name.find_first_of("+-0123456789") == std::string::npos) return name;
    }
    if (long_name.starts_with("GMT")) return long_name;
    std::erase_if(long_name, [](char letter) { return letter < 'A' || letter > 'Z'; });
    return long_name;
  }

 private:
  struct Offsets {
    int standard;
    int total;
  };

  Offsets look_up(int64_t seconds) const {
    int32_t standard = 0, daylight = 0;
    UErrorCode status = U_ZERO_ERROR;
    zone_->getOffset(static_cast<double>(seconds) * 1000, false, standard, daylight, status);
    return {standard / 1000, (standard + daylight) / 1000};
  }

  template <class Load>
  static const Rules* intern(std::string_view id, Load load) {
    static std::mutex mutex;
    static std::map<std::string, std::unique_ptr<Rules>, std::less<>> loaded;
    const std::lock_guard lock(mutex);
    if (const auto found = loaded.find(id); found != loaded.end()) return found->second.get();
    std::unique_ptr<Rules> rules = load();
    return rules ? loaded.emplace(id, std::move(rules)).first->second.get() : nullptr;
  }

  std::unique_ptr<icu::TimeZone> zone_;  // Null for a fixed offset.
  std::string id_;
  std::vector<int64_t> changes_;  // The instants at which the offset changes, to the year 2100.
  std::vector<int> offsets_;      // Before the first change, and after each.
};

TimeZone TimeZone::utc() {
  static const Rules rules("UTC", 0);
  return TimeZone(&rules);
}

TimeZone TimeZone::fixed(int offset_seconds) { return TimeZone(Rules::fixed("", offset_seconds)); }

std::optional<TimeZone> TimeZone::find(std::string_view id) {
  if (id == "UTC") return utc();
  if (id == "Z") return fixed(0);
  for (const std::string_view prefix : {"", "UTC", "GMT", "UT"}) {
    if (!id.starts_with(prefix)) continue;
    const std::string_view rest = id.substr(prefix.size());
    const auto offset = rest.empty() && !prefix.empty() ? 0 : parse_offset(rest, false);
    if (offset) return TimeZone(Rules::fixed(prefix, *offset));
  }
  if (std::ranges::binary_search(kShortIds, id)) return {};
  if (const Rules* rules = Rules::region(id)) return TimeZone(rules);
  return {};
}

TimeZone TimeZone::find_or_gmt(std::string_view id) {
  if (id == "UTC") return utc();
  if (const auto offset = parse_gmt_offset(id)) return TimeZone(Rules::fixed("GMT", *offset));
  const Rules* rules = Rules::region(id);
  return TimeZone(rules ? rules : Rules::fixed("GMT", 0));
}

TimeZone TimeZone::of_session(const Settings& settings) {
  const std::string_view id = trim(settings.text(kLocalTimeZone));
  if (id.empty() || equals_ignore_case(id, "local")) return {};
  if (const auto zone = find(id)) return *zone;
  fail("{} is '{}', which is not a time zone; use an id such as Europe/Paris, UTC or +05:30",
       kLocalTimeZone.name, id);
}

const TimeZone::Rules& TimeZone::rules() const {
  if (rules_) return *rules_;
  static const Rules* const host = Rules::host();
  return *host;
}

const std::string& TimeZone::id() const { return rules().id(); }
bool TimeZone::is_utc() const { return rules().is_utc(); }
int TimeZone::offset_at(int64_t instant_seconds) const {
  return rules().offset_at(instant_seconds);
}

Int128 TimeZone::to_local(Int128 instant) const {
  return instant + timestamp_from_seconds(offset_at(split_seconds(instant).seconds));
}

Int128 TimeZone::to_instant(Int128 local) const {
  const auto offset = [&zone = rules()](int64_t at) { return zone.offset_at(at); };
  return local -
         timestamp_from_seconds(offset_of_local(split_seconds(local).seconds, false, offset));
}

Int128 TimeZone::legacy_to_local(Int128 instant) const {
  return instant + timestamp_from_seconds(rules().legacy_offset_at(split_seconds(instant).seconds));
}

Int128 TimeZone::legacy_to_instant(Int128 local) const {
  const auto offset = [&zone = rules()](int64_t at) { return zone.legacy_offset_at(at); };
  return local -
         timestamp_from_seconds(offset_of_local(split_seconds(local).seconds, true, offset));
}

std::string TimeZone::display_name(int64_t instant_seconds, bool full) const {
  return rules().display_name(instant_seconds, full);
}

}  // namespace skep
