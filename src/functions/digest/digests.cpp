// Checksums, message digests and AES.

#include "functions/digest/digests.h"

#include <openssl/evp.h>
#include <zlib.h>

#include "functions/library.h"
#include "functions/string/hex.h"

namespace skep::functions {
namespace {

using std::string_view;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

const unsigned char* data_of(string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

BoundScalar bind_digest(Binder& call, const char* name) {
  take_bytes(call, 0);
  return call.rows(
      [digest = Digest(name)](string_view bytes, Target out) mutable { digest.set(out, bytes); });
}

BoundScalar bind_sha2(Binder& call) {
  call.require_count(2, 2);
  call.require(!call.type(0).is_numeric());
  take_bytes(call, 0);
  call.convert(1, TypeKind::Int);
  const Value length = call.required_constant(1, TypeKind::Int);
  const int64_t bits = length.is_null() ? -1 : length.as_int64();
  const char* const name = bits == 0 || bits == 256 ? "SHA256"
                           : bits == 1              ? "SHA1"
                           : bits == 224            ? "SHA224"
                           : bits == 384            ? "SHA384"
                           : bits == 512            ? "SHA512"
                                                    : nullptr;
  if (!name) return call.returns(TypeKind::String).always({});
  return call.rows([digest = Digest(name)](string_view bytes, int32_t, Target out) mutable {
    digest.set(out, bytes);
  });
}

/// Java's default for "AES": ECB with PKCS #5 padding.
class Cipher {
 public:
  Cipher(string_view key, bool encrypts) {
    if (key.size() != 16 && key.size() != 24 && key.size() != 32) return;
    context_.reset(EVP_CIPHER_CTX_new());
    const EVP_CIPHER* const cipher = key.size() == 16   ? EVP_aes_128_ecb()
                                     : key.size() == 24 ? EVP_aes_192_ecb()
                                                        : EVP_aes_256_ecb();
    if (!context_ ||
        !EVP_CipherInit_ex2(context_.get(), cipher, data_of(key), nullptr, encrypts, nullptr)) {
      fail("OpenSSL does not provide AES here");
    }
  }

  /// False if the key has a wrong length, or does not decrypt the input.
  bool run(string_view input, std::string& out) {
    if (context_ && input.empty() && !EVP_CIPHER_CTX_is_encrypting(context_.get())) return true;
    out.resize(input.size() + EVP_MAX_BLOCK_LENGTH);
    auto* const bytes = reinterpret_cast<unsigned char*>(out.data());
    int body = 0;
    int tail = 0;
    const bool done =
        context_ && EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, nullptr, -1, nullptr) &&
        EVP_CipherUpdate(context_.get(), bytes, &body, data_of(input), input.size()) &&
        EVP_CipherFinal_ex(context_.get(), bytes + body, &tail);
    out.resize(static_cast<size_t>(body) + tail);
    return done;
  }

 private:
  Owned<EVP_CIPHER_CTX> context_{nullptr, EVP_CIPHER_CTX_free};
};

BoundScalar bind_aes(Binder& call) {
  call.require_count(2, 2);
  const bool encrypts = call.name() == "aes_encrypt";
  encrypts ? take_bytes(call, 0) : void(call.convert(0, TypeKind::Binary));
  take_bytes(call, 1);
  call.returns(TypeKind::Binary);
  return call.rows([encrypts, ciphers = PatternCache<Cipher>()](string_view input, string_view key,
                                                                std::string& out) mutable {
    return ciphers.get(key, encrypts).run(input, out);
  });
}

}  // namespace

struct Digest::State {
  Owned<EVP_MD> method;
  Owned<EVP_MD_CTX> context;
};

Digest::Digest(const char* name)
    : name_(name),
      state_(new State{{EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free},
                       {EVP_MD_CTX_new(), EVP_MD_CTX_free}}) {
  if (!state_->method || !state_->context) fail("OpenSSL does not provide {} here", name);
}

Digest::~Digest() = default;

void Digest::set(Target out, std::string_view bytes) {
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  EVP_MD_CTX* const context = state_->context.get();
  if (!EVP_DigestInit_ex2(context, state_->method.get(), nullptr) ||
      !EVP_DigestUpdate(context, bytes.data(), bytes.size()) ||
      !EVP_DigestFinal_ex(context, digest, &size)) {
    internal_error("OpenSSL failed to compute {}", name_);
  }
  set_hex(out, {reinterpret_cast<const char*>(digest), size}, false);
}

void add_digest_functions(Registry& registry) {
  registry.scalar({"crc32", "crc32(bytes)", "The CRC-32 of a string or binary value.",
                   "SELECT crc32('123456789')", "3421780262"},
                  [](Binder& call) {
                    take_bytes(call, 0);
                    return call.rows([](string_view bytes) {
                      return static_cast<int64_t>(crc32_z(0, data_of(bytes), bytes.size()));
                    });
                  });
  registry.scalar({"md5", "md5(bytes)", "The MD5 digest, in hexadecimal.", "SELECT md5('abc')",
                   "900150983cd24fb0d6963f7d28e17f72"},
                  [](Binder& call) { return bind_digest(call, "MD5"); });
  registry.scalar({"sha1 sha", "sha1(bytes)", "The SHA-1 digest, in hexadecimal.",
                   "SELECT sha1('abc')", "a9993e364706816aba3e25717850c26c9cd0d89d"},
                  [](Binder& call) { return bind_digest(call, "SHA1"); });
  registry.scalar(
      {"sha2", "sha2(bytes, bits)",
       "The SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal; else NULL.",
       "SELECT sha2('abc', 224)", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"},
      bind_sha2);
  registry.scalar({"aes_encrypt", "aes_encrypt(bytes, key)",
                   "Encrypts with AES in ECB mode. NULL unless the key has 16, 24 or 32 bytes.",
                   "SELECT length(aes_encrypt('honey', '0123456789abcdef'))", "16"},
                  bind_aes);
  registry.scalar(
      {"aes_decrypt", "aes_decrypt(bytes, key)", "The inverse of aes_encrypt, or NULL.",
       "SELECT string(aes_decrypt(aes_encrypt('honey', '0123456789abcdef'), '0123456789abcdef'))",
       "honey"},
      bind_aes);
}

}  // namespace skep::functions
