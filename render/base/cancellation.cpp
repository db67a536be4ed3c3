#include "render/base/cancellation.h"

#include <utility>

#include "render/base/error.h"

namespace voxcast {
namespace {

const IsUnwanted*& testOfThisThread() {
    thread_local const IsUnwanted* test = nullptr;
    return test;
}

}  // namespace

CancelScope::CancelScope(IsUnwanted isUnwanted)
    : isUnwanted_(std::move(isUnwanted)), outer_(std::exchange(testOfThisThread(), &isUnwanted_)) {}

CancelScope::~CancelScope() {
    testOfThisThread() = outer_;
}

IsUnwanted CancelScope::current() {
    return [test = testOfThisThread()] { return test && (*test)(); };
}

void stopIfUnwanted() {
    if (const IsUnwanted* test = testOfThisThread(); test && (*test)())
        fail(ErrorKind::Cancelled, "the work is no longer wanted");
}

}  // namespace voxcast
