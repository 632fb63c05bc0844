// Puts functions of the model between a program and its libraries. It rewrites each module's table
// of imports, which works whatever the order of linking, and in a process that loads the model
// late. The model's own imports stay as they are, so a replacement can simply call the original.
#pragma once

namespace shmemtest::model {

// Call from a static initialiser.
void replace_import(const char* name, void* replacement);
template <class Function>
void replace_import(const char* name, Function* replacement) {
    replace_import(name, reinterpret_cast<void*>(replacement));
}

// Sees to the modules that have been loaded since. Must not hold the lock.
void replace_imports_of_new_modules();

// Looks in every loaded module, for what the model is not linked with. May return null.
void* find_symbol(const char* name);

}  // namespace shmemtest::model

// Registers a replacement when the model is loaded, before the first modules are rewritten.
#define MODEL_REPLACES_IMPORTS __attribute__((constructor(200)))
