#include "server/users/crypto.h"

#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>
#include <vector>

#include "common/error.h"

namespace skep::server {
namespace {

using Digest = std::array<unsigned char, 32>;
constexpr uint64_t kMaxMemory = 256 << 20;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string hex(std::span<const unsigned char> bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string random(size_t size) {
  std::vector<unsigned char> bytes(size);
  if (RAND_bytes(bytes.data(), static_cast<int>(size)) != 1)
    fail("There is no source of randomness");
  return hex(bytes);
}

std::string scrypt(std::string_view password, std::string_view salt, ScryptCost cost) {
  Digest hash{};
  if (EVP_PBE_scrypt(password.data(), password.size(), bytes_of(salt), salt.size(), cost.blocks,
                     cost.block_size, cost.rounds, kMaxMemory, hash.data(), hash.size()) != 1) {
    fail("Cannot compute scrypt with N={}, r={} and p={}", cost.blocks, cost.block_size,
         cost.rounds);
  }
  return hex(hash);
}

std::string hmac(std::string_view key, std::string_view text) {
  Digest digest{};
  if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(text), text.size(),
            digest.data(), nullptr)) {
    internal_error("Cannot compute an HMAC");
  }
  return hex(digest);
}

bool equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

extern "C" const Crypto skep_passwords{random, scrypt, hmac, equal};

}  // namespace skep::server
