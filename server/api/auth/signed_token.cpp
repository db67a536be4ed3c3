#include "api/auth/signed_token.h"

#include <array>

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <nlohmann/json.hpp>

#include "api/auth/secrets.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

constexpr std::string_view kSignedPrefix = "v1.";

std::string signatureOf(std::string_view text, std::string_view key) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned int size = 0;
    if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
              reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(), &size)) {
        fail(ErrorKind::Internal, "OpenSSL cannot compute HMAC-SHA256");
    }
    return base64Url({reinterpret_cast<const char*>(digest.data()), size});
}

std::optional<Claims> parseClaims(const std::string& text) {
    const auto fields = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!fields.is_object() || !fields.contains("role")) return std::nullopt;
    Claims claims;
    for (const auto& field : fields.items()) {
        const nlohmann::json& value = field.value();
        if (field.key() == "role" && (value == "owner" || value == "viewer")) {
            claims.role = value == "owner" ? Role::Owner : Role::Spectator;
        } else if (field.key() == "expires" && value.is_number_integer()) {
            claims.expires = std::chrono::sys_seconds(std::chrono::seconds(value.get<std::int64_t>()));
        } else {
            // A claim from a later release may narrow the token, so to ignore it could grant too much.
            return std::nullopt;
        }
    }
    return claims;
}

}  // namespace

std::string signToken(const Claims& claims, std::string_view key) {
    nlohmann::json fields = {{"role", claims.role == Role::Owner ? "owner" : "viewer"}};
    if (claims.expires) fields["expires"] = claims.expires->time_since_epoch().count();
    const std::string text = std::string(kSignedPrefix) + base64Url(fields.dump());
    return text + '.' + signatureOf(text, key);
}

std::optional<Claims> verifyToken(std::string_view token, std::string_view key) {
    const std::size_t dot = token.find('.', kSignedPrefix.size());
    if (!token.starts_with(kSignedPrefix) || dot == std::string_view::npos) return std::nullopt;
    // Nothing is decoded or parsed until the signature is known to be good.
    const std::string_view text = token.substr(0, dot);
    if (!sameSecret(token.substr(dot + 1), signatureOf(text, key))) return std::nullopt;
    const std::optional<Claims> claims = parseClaims(fromBase64Url(text.substr(kSignedPrefix.size())));
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    return claims && claims->expires && *claims->expires <= now ? std::nullopt : claims;
}

}  // namespace voxcast
