#include "net/client.h"

#include <fmt/core.h>

#include "net/beast.h"
#include "net/http.h"

namespace voxcast::net {

Url parseUrl(std::string_view text) {
    if (!text.starts_with("http://") && !text.starts_with("ws://")) {
        throw std::runtime_error("the URL must start with http:// or ws://");
    }
    text.remove_prefix(text.find("//") + 2);
    const std::size_t pathEnd = std::min(text.find_first_of("?#"), text.size());
    std::string parameters(text.substr(pathEnd));
    std::ranges::replace(parameters, '#', '&');
    Request parsed;
    parsed.setTarget(parameters.starts_with('?') ? parameters : "?" + parameters);
    text = text.substr(0, pathEnd);

    const std::string_view authority = text.substr(0, text.find('/'));
    const std::size_t colon = authority.rfind(':');
    const bool hasPort = colon != std::string_view::npos && !authority.ends_with(']');
    Url url{.host = std::string(hasPort ? authority.substr(0, colon) : authority),
            .port = std::string(hasPort ? authority.substr(colon + 1) : "80"),
            .path = std::string(text.substr(authority.size())),
            .token = parsed.parameter("token").value_or("")};
    if (url.path.ends_with("/ws") || url.path.ends_with("/index.html")) url.path.resize(url.path.rfind('/'));
    if (!url.path.ends_with('/')) url.path += '/';
    return url;
}

struct Client::State {
    asio::io_context context{1};
    websocket::stream<Tcp::socket> stream{context};
    beast::flat_buffer buffer;
};

Client::Client(const Url& server, const std::string& route, const std::string& token)
    : state_(std::make_unique<State>()) {
    auto& stream = state_->stream;
    const std::string authority = server.host + ":" + server.port;
    const std::string host =
        server.host.starts_with('[') ? server.host.substr(1, server.host.size() - 2) : server.host;

    beast::error_code error;
    const auto addresses = Tcp::resolver(state_->context).resolve(host, server.port, error);
    if (!error) asio::connect(stream.next_layer(), addresses, error);
    if (error) throw std::runtime_error(fmt::format("cannot connect to {}: {}", authority, error.message()));

    stream.next_layer().set_option(Tcp::no_delay(true));
    stream.read_message_max(0);
    stream.set_option(websocket::stream_base::decorator([token](websocket::request_type& request) {
        if (!token.empty()) request.set(http::field::authorization, "Bearer " + token);
    }));
    stream.handshake(authority, server.path + route, error);
    if (error) {
        throw std::runtime_error(fmt::format("{}{}ws refused the WebSocket: check the URL and --token ({})",
                                             authority, server.path, error.message()));
    }
}

Client::~Client() = default;

void Client::send(std::string_view text) {
    beast::error_code error;
    state_->stream.write(asio::buffer(text), error);
    if (error) throw std::runtime_error("the connection to the server was lost: " + error.message());
}

Client::Message Client::receive() {
    beast::flat_buffer& buffer = state_->buffer;
    buffer.clear();
    beast::error_code error;
    state_->stream.read(buffer, error);
    if (error) throw std::runtime_error("the connection to the server was lost: " + error.message());
    return {{static_cast<const char*>(buffer.data().data()), buffer.size()}, state_->stream.got_text()};
}

}  // namespace voxcast::net
