// Tells the launcher the line on which a rank crashed, then lets the signal take its course.
#pragma once

namespace shmemtest::model {

void report_crashes();
// Gives this thread a stack for the handler, since a core's own may be what overflowed.
void prepare_thread_for_crashes();

}  // namespace shmemtest::model
