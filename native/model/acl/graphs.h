// What a graph capture takes from the calls that are made while it lasts. Each needs the lock.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "acl/acl.h"
#include "simulation/call.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {

// Makes a captured call again, on the stream that replays it.
using Reissue = std::function<aclError(aclrtStream)>;

// These return the call's result if a capture has dealt with it, and otherwise nothing.
std::optional<aclError> capture_copy(Call& call, aclrtStream stream, bool pageable, Reissue again);
std::optional<aclError> capture_record(aclrtEvent event, aclrtStream stream);
std::optional<aclError> capture_wait(Call& call, aclrtStream stream, aclrtEvent event);

// These report a call that a capture forbids and return its error, or else ACL_SUCCESS.
aclError refuse_if_captured(Call& call, aclrtStream stream);
aclError refuse_if_event_captured(Call& call, aclrtEvent event);
// For the synchronous copies and fills, which only the relaxed mode allows.
aclError refuse_unless_relaxed(Call& call);

}  // namespace shmemtest::model
