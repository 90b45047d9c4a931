// A date's sign of the zodiac, as a native plug-in.

#include <skep/plugin.h>

#include <chrono>

namespace {

std::string_view zodiac(skep::plugin::Date date) noexcept {
  // The sign with which each month starts, and the day on which the next sign does.
  static constexpr std::string_view kSigns[] = {"Capricorn", "Aquarius", "Pisces",  "Aries",
                                                "Taurus",    "Gemini",   "Cancer",  "Leo",
                                                "Virgo",     "Libra",    "Scorpio", "Sagittarius"};
  static constexpr unsigned kCusps[] = {20, 19, 21, 20, 21, 21, 23, 23, 23, 23, 22, 22};

  const std::chrono::year_month_day day{std::chrono::sys_days{std::chrono::days{date.days}}};
  const unsigned month = static_cast<unsigned>(day.month()) - 1;
  return kSigns[static_cast<unsigned>(day.day()) < kCusps[month] ? month : (month + 1) % 12];
}

}  // namespace

SKEP_PLUGIN(plugin) {
  plugin.scalar("zodiac", "_FUNC_(date) - The date's sign of the zodiac.", zodiac);
}
