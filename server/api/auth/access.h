#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/http.h"

namespace voxcast {

struct AccessOptions {
    /// Empty turns authentication off.
    std::string token;
    std::string viewToken;
    /// Such as "https://example.org", or "*".
    std::vector<std::string> allowedOrigins;
    /// As --host gave it.
    std::string host;
    bool listensOnLoopback = false;
};

enum class Role { Stranger, Spectator, Owner };

/// Who may ask for what. docs/access.md gives the rules and their reasons.
class Access {
public:
    /// Throws for an allowed origin that is not one.
    explicit Access(AccessOptions options);

    /// Why the request's Host or Origin is not welcome, if so.
    [[nodiscard]] std::optional<std::string> objectionTo(const net::Request& request) const;

    [[nodiscard]] Role roleOf(const net::Request& request) const;

    /// The request's Origin, where --allow-origin names it.
    [[nodiscard]] std::optional<std::string> allowedOriginOf(const net::Request& request) const;

    [[nodiscard]] const AccessOptions& options() const { return options_; }

    /// For the Content-Security-Policy.
    [[nodiscard]] std::string frameAncestors() const;

    /// A browser fails the handshake unless one of the subprotocols that it offered comes back.
    [[nodiscard]] static std::optional<std::string> chooseSubprotocol(const net::Request& request);

private:
    [[nodiscard]] bool isTrustedHost(const std::string& host) const;

    AccessOptions options_;
};

/// RFC 4648's URL alphabet, without padding.
std::string base64Url(std::string_view bytes);

}  // namespace voxcast
