#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/http.h"

namespace voxcast {

/// What the operator has said about who may use the server.
struct AccessOptions {
    /// The owner's token. An empty one turns authentication off.
    std::string token;
    std::string viewToken;
    /// Other sites that may call and embed the server, such as "https://example.org", or "*" for all.
    std::vector<std::string> allowedOrigins;
    /// The address that the server listens on, as --host gave it.
    std::string host;
    bool listensOnLoopback = false;
};

/// A stranger has no valid token. A spectator has the view token, and is called "viewer" in replies. An owner
/// has the main token, or needs none.
enum class Role { Stranger, Spectator, Owner };

/// Decides who may ask for what. docs/access.md gives the rules and their reasons.
class Access {
public:
    /// Throws if one of the allowed origins is malformed.
    explicit Access(AccessOptions options);

    /// Returns why the request's Host or Origin is refused, or nothing if both are welcome.
    [[nodiscard]] std::optional<std::string> objectionTo(const net::Request& request) const;

    [[nodiscard]] Role roleOf(const net::Request& request) const;

    /// Returns the request's Origin if --allow-origin names it.
    [[nodiscard]] std::optional<std::string> allowedOriginOf(const net::Request& request) const;

    [[nodiscard]] const AccessOptions& options() const { return options_; }

    /// Returns the value of frame-ancestors in the Content-Security-Policy.
    [[nodiscard]] std::string frameAncestors() const;

    /// A browser fails the handshake unless one of the subprotocols that it offered comes back.
    [[nodiscard]] static std::optional<std::string> chooseSubprotocol(const net::Request& request);

private:
    [[nodiscard]] bool isTrustedHost(const std::string& host) const;

    AccessOptions options_;
};

/// Encodes in base64 with the URL alphabet of RFC 4648, and without padding.
std::string base64Url(std::string_view bytes);

}  // namespace voxcast
