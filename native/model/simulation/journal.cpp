#include "simulation/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <cstdarg>
#include <map>
#include <mutex>

#include "checker/probe.h"
#include "simulation/simulation.h"

namespace shmemtest::model {
namespace {

using Cause = std::tuple<const char*, SiteId, SiteId>;

struct Journal {
    std::recursive_mutex mutex;
    int pipe = open(settings().journal_path.c_str(), O_WRONLY | O_CLOEXEC);
    std::string buffer;
    std::map<Cause, uint64_t> repeats;
};

Journal& the_journal() {
    static Journal& instance = *new Journal;
    return instance;
}

std::string core_name(Actor actor) {
    if (actor.unit() == Actor::kStreamCopier) return "asynchronous copy";
    if (actor.is_host()) return actor.stream() ? format("host thread %u", actor.stream()) : "host";
    if (actor.is_udma()) return "UDMA";
    if (actor.unit() == Actor::kSomeCore) return "kernel";
    if (actor.is_vector_core()) return format("vector core %u", actor.unit());
    return format("cube core %u", actor.unit() - Actor::kFirstCubeCore);
}

std::pair<ActorKind, uint32_t> kind_and_number(Actor actor) {
    if (actor.unit() == Actor::kStreamCopier) return {ActorKind::kCopier, 0};
    if (actor.is_host()) return {ActorKind::kHost, actor.stream()};
    if (actor.is_udma()) return {ActorKind::kUdma, 0};
    if (actor.is_vector_core()) return {ActorKind::kVectorCore, actor.unit()};
    return {ActorKind::kCubeCore, actor.unit() - Actor::kFirstCubeCore};
}

}  // namespace

void journal(const std::string& line) {
    if (Probe::current()) return journal_from_probe(line);
    Journal& j = the_journal();
    std::lock_guard guard(j.mutex);
    const std::string from = settings().whole_program ? format(R"({"pid":%d,)", process.pid) : "{";
    // Writes up to PIPE_BUF are atomic, so the ranks' lines never mix.
    if (j.buffer.size() + from.size() + line.size() > PIPE_BUF) flush_journal();
    j.buffer.append(from).append(line, 1) += '\n';
}

void flush_journal() {
    if (Probe::current()) return;
    Journal& j = the_journal();
    std::lock_guard guard(j.mutex);
    for (size_t sent = 0; sent < j.buffer.size();) {
        const ssize_t more = write(j.pipe, j.buffer.data() + sent, j.buffer.size() - sent);
        // With nobody to hear of findings, going on could only end in a false pass.
        if (more < 0 && errno != EINTR) quit_at_once();
        sent += std::max<ssize_t>(more, 0);
    }
    j.buffer.clear();
}

bool already_reported(Rule rule, SiteId first, SiteId second) {
    std::lock_guard guard(the_journal().mutex);
    return the_journal().repeats[{rule.name, first, second}]++ > 0;
}

void flush_repeats() {
    std::lock_guard guard(the_journal().mutex);
    for (const auto& [cause, count] : std::exchange(the_journal().repeats, {})) {
        const auto& [rule, first, second] = cause;
        if (count == 1) continue;
        journal(format(R"({"type":"repeats","rule":"%s","sites":[%lu,%lu],"count":%lu})", rule,
                       first, second, count - 1));
    }
}

void report(const Finding& finding) {
    std::string places;
    for (const Place& place : finding.places) {
        places += format(R"(%s{"site":%lu,"action":%s,"pipe":"%s",%s})", places.empty() ? "" : ",",
                         place.site, quoted(place.action).c_str(), place.pipe,
                         actor_members(place.actor).c_str());
    }
    journal(format(R"({"type":"finding","kind":"%s","rule":"%s","warning":%d,"message":%s,)"
                   R"("fix":%s,"places":[%s],"behind":[%lu,%lu]})",
                   finding.rule.kind, finding.rule.name, finding.warning,
                   quoted(finding.message).c_str(), quoted(finding.fix).c_str(), places.c_str(),
                   finding.behind[0], finding.behind[1]));
    flush_journal();
}

void note(const std::string& text) {
    journal(R"({"type":"note","text":)" + quoted(text) + "}");
    flush_journal();
}

std::string format(const char* pattern, ...) {
    char text[PIPE_BUF];
    va_list arguments;
    va_start(arguments, pattern);
    std::vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    return text;
}

std::string quoted(const std::string& text) {
    std::string json = "\"";
    for (const unsigned char letter : text) {
        if (letter < ' ' || letter == '"' || letter == '\\') {
            json += format("\\u%04x", letter);
        } else {
            json += letter;
        }
    }
    return json + '"';
}

std::string actor_members(Actor actor) {
    const auto [kind, number] = kind_and_number(actor);
    std::string members = R"("rank":)" + std::to_string(rank_of(actor.slot()));
    members.append(R"(,"actor":")").append(wire_name(kind)).append(R"(","number":)");
    return members += std::to_string(number);
}

std::string describe_actor(Actor actor) {
    return format("rank %d's %s", rank_of(actor.slot()), core_name(actor).c_str());
}

std::string at(SiteId site) { return format("<site %lu>", site); }

std::string between(SiteId first, SiteId second) {
    return format("<between %lu %lu>", first, second);
}

}  // namespace shmemtest::model
