// A finding on its way to the launcher.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "checker/actor.h"
#include "checker/rules.h"

namespace shmemtest::model {

// Stands for a call stack in the user's code, the same in every process and every run.
using SiteId = uint64_t;

struct Place {
    SiteId site;
    Actor actor;
    std::string action = "";  // Default: the name of the call.
    const char* pipe = "";
};

// In the texts, the launcher turns what at() and describe_bytes() give into lines and names.
struct Finding {
    Rule rule;
    std::string message;
    std::string fix;
    std::vector<Place> places;
    bool warning = rule.is_warning;
    // If set, it is shown only when the user has accepted the finding at these sites.
    std::array<SiteId, 2> behind = {};
};

// All of these are the simulation's to define.
std::string format(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
std::string at(SiteId site);
std::string between(SiteId first, SiteId second);
std::string describe_bytes(uint64_t address, uint64_t bytes);
std::string describe_actor(Actor actor);
void report(const Finding& finding);
// Says in the report what the model assumed, or could not decide.
void note(const std::string& text);
// Counts a repeat of the cause, which spares building its text. Sites as in the finding's places.
bool already_reported(Rule rule, SiteId first, SiteId second = 0);

}  // namespace shmemtest::model
