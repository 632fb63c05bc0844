// The C interface's ordering between pipes.
#pragma once

#include "ascendc/intrinsics.h"

MODEL_INLINE void asc_sync() { pipe_barrier(PIPE_ALL); }
MODEL_INLINE void asc_sync_pipe(pipe_t pipe) { pipe_barrier(pipe); }
MODEL_INLINE void asc_sync_notify(pipe_t from, pipe_t to, int32_t id) { set_flag(from, to, id); }
MODEL_INLINE void asc_sync_wait(pipe_t from, pipe_t to, int32_t id) { wait_flag(from, to, id); }

// The form of a call that returns once all the core's pipes are idle.
#define MODEL_SYNC_FORM(name)                               \
    template <class... Arguments>                           \
    MODEL_INLINE void name##_sync(Arguments... arguments) { \
        name(arguments...);                                 \
        asc_sync();                                         \
    }
