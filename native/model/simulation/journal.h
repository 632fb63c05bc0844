// The model's line to the launcher: one JSON object per line, over a pipe.
#pragma once

#include <string>

#include "checker/finding.h"

namespace shmemtest::model {

// Buffered until the lock is released, or flush_journal().
void journal(const std::string& line);
void flush_journal();
// Keeps the records that a probe may pass on. Defined in confinement.cpp.
void journal_from_probe(const std::string& record);
// Sends the counts that already_reported() has gathered, and starts afresh.
void flush_repeats();

std::string quoted(const std::string& text);
// The JSON members "rank", "actor" and "number".
std::string actor_members(Actor actor);

}  // namespace shmemtest::model
