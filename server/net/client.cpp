#include "net/client.h"

#include <fmt/core.h>

#include "net/beast.h"

namespace voxcast::net {

Url parseUrl(std::string_view text) {
    if (!text.starts_with("http://") && !text.starts_with("ws://")) {
        throw std::runtime_error("the URL must start with http:// or ws://");
    }
    text.remove_prefix(text.find("//") + 2);
    Request fragment;
    if (const std::size_t mark = text.find('#'); mark != std::string_view::npos) {
        fragment.setTarget("?" + std::string(text.substr(mark + 1)));
    }
    text = text.substr(0, text.find_first_of("?#"));

    const std::string_view authority = text.substr(0, text.find('/'));
    const std::size_t colon = authority.rfind(':');
    const bool hasPort = colon != std::string_view::npos && !authority.ends_with(']');
    Url url{.host = std::string(hasPort ? authority.substr(0, colon) : authority),
            .port = std::string(hasPort ? authority.substr(colon + 1) : "80"),
            .path = std::string(text.substr(authority.size())),
            .fragment = std::move(fragment.query)};
    if (url.path.ends_with("/ws")) url.path.resize(url.path.size() - 2);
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
    websocket::response_type response;
    beast::error_code error;
    const auto addresses = Tcp::resolver(state_->context).resolve(host, server.port, error);
    if (!error) asio::connect(stream.next_layer(), addresses, error);
    if (error) throw std::runtime_error(fmt::format("cannot connect to {}: {}", authority, error.message()));

    stream.next_layer().set_option(Tcp::no_delay(true));
    stream.read_message_max(0);
    stream.set_option(websocket::stream_base::decorator([token](websocket::request_type& request) {
        if (!token.empty()) request.set(http::field::authorization, "Bearer " + token);
    }));
    stream.handshake(response, authority, server.path + route, error);
    if (error) {
        throw std::runtime_error(
            fmt::format("{} refused the WebSocket; it needs a valid --token unless it "
                        "runs with --no-auth ({})",
                        authority, error.message()));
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
