#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// A signed token says what its holder may do, and is proved by an HMAC under the owner's token. The server
// stores nothing for it, so it holds after a restart and on every replica. It does not reveal its key.
namespace voxcast {

/// A stranger has no valid token. A spectator can change nothing, and is called "viewer" in replies. An owner
/// has the main token or one that stands for it, or needs none.
enum class Role { Stranger, Spectator, Owner };

/// What a signed token grants.
struct Claims {
    Role role = Role::Spectator;
    std::optional<std::chrono::sys_seconds> expires;
};

std::string signToken(const Claims& claims, std::string_view key);

/// Returns nothing unless `token` was signed with `key` and has not expired.
std::optional<Claims> verifyToken(std::string_view token, std::string_view key);

}  // namespace voxcast
