// What libraries of templates name in paths that most programs never take. A call ends the run.
#pragma once

#include "ascendc/tensor.h"

// Takes any arguments, after template arguments that are a type and values.
#define MODEL_ABSENT(Result, name)                             \
    template <class T = void, auto... kOptions, class... Rest> \
    MODEL_INLINE Result name(Rest&&...) {                      \
        shmemtest::model::lacks(#name);                        \
    }
