#include "render/base/error.h"

#include <new>

namespace voxcast {

Error::Error(ErrorKind kind, std::string message)
    : kind_(kind), message_(std::make_shared<const std::string>(std::move(message))) {}

const char* Error::what() const noexcept {
    return message_ ? message_->c_str() : "";
}

Error toError(const std::exception_ptr& exception) {
    try {
        std::rethrow_exception(exception);
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {ErrorKind::OutOfMemory, "out of host memory"};
    } catch (const std::exception& error) {
        return {ErrorKind::Internal, error.what()};
    } catch (...) {
        return {ErrorKind::Internal, "unknown failure"};
    }
}

}  // namespace voxcast
