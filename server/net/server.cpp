#include "net/server.h"

#include <deque>
#include <thread>

#include "net/http_connection.h"
#include "render/log.h"

namespace voxcast::net {
namespace {

awaitable<void> serveConnection(Tcp::socket socket, Application& application) {
    try {
        HttpConnection connection(std::move(socket), application);
        co_await connection.run();
    } catch (const boost::system::system_error&) {  // NOLINT(bugprone-empty-catch): how clients leave.
    } catch (const std::exception& error) {
        log::error("a connection was dropped: {}", error.what());
    }
}

void runUntilStopped(asio::io_context& context) {
    const auto keepRunning = asio::make_work_guard(context);
    while (!context.stopped()) {
        try {
            context.run();
        } catch (const std::exception& error) {
            log::error("a network thread carries on after: {}", error.what());
        }
    }
}

}  // namespace

struct Server::State {
    awaitable<void> acceptConnections(Application& application) {
        for (std::size_t turn = 0;; ++turn) {
            asio::io_context& context = workers[turn % workers.size()];
            Tcp::socket socket(context);
            beast::error_code error;
            co_await acceptor.async_accept(socket, asio::redirect_error(use_awaitable, error));
            if (!error) {
                asio::co_spawn(context, serveConnection(std::move(socket), application), asio::detached);
                continue;
            }
            // Most often there are no file descriptors left, and trying again at once would spin.
            log::warn("cannot accept a connection: {}", error.message());
            asio::steady_timer pause(listener, std::chrono::milliseconds(200));
            co_await pause.async_wait(use_awaitable);
        }
    }

    // Before the listener, whose pending accept holds a socket of one of them.
    std::deque<asio::io_context> workers;
    asio::io_context listener{1};
    Tcp::acceptor acceptor{listener};
    std::vector<std::thread> threads;
};

Server::Server(const std::string& host, int port) : state_(std::make_unique<State>()) {
    try {
        const auto addresses = Tcp::resolver(state_->listener).resolve(host, std::to_string(port));
        const Tcp::endpoint endpoint = addresses.begin()->endpoint();
        Tcp::acceptor& acceptor = state_->acceptor;
        acceptor.open(endpoint.protocol());
        acceptor.set_option(asio::socket_base::reuse_address(true));
        acceptor.bind(endpoint);
        acceptor.listen();
    } catch (const boost::system::system_error& error) {
        throw std::runtime_error(
            fmt::format("cannot listen on {} port {}: {}", host, port, error.code().message()));
    }
}

Server::~Server() {
    stop();
}

int Server::port() const {
    return state_->acceptor.local_endpoint().port();
}

bool Server::isLoopback() const {
    return state_->acceptor.local_endpoint().address().is_loopback();
}

void Server::start(Application& application, unsigned threads) {
    for (unsigned i = 0; i < threads; ++i) {
        state_->threads.emplace_back(runUntilStopped, std::ref(state_->workers.emplace_back(1)));
    }
    asio::co_spawn(state_->listener, state_->acceptConnections(application), asio::detached);
    state_->threads.emplace_back(runUntilStopped, std::ref(state_->listener));
}

void Server::stop() {
    state_->listener.stop();
    for (asio::io_context& context : state_->workers) context.stop();
    for (std::thread& thread : state_->threads) thread.join();
    state_->threads.clear();
}

}  // namespace voxcast::net
