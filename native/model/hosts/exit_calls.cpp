// The ways out of a program that run no destructors.
#include <cstdlib>

#include "hosts/imports.h"
#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

MODEL_REPLACES_IMPORTS void replace_exits() {
    replace_import("_exit", exit_at_once);
    replace_import("_Exit", exit_at_once);
    replace_import(
        "quick_exit", +[](int status) {
            leave_with(status);
            std::quick_exit(status);
        });
}

}  // namespace
}  // namespace shmemtest::model
