#include "checker/probe.h"

#include <algorithm>
#include <cstring>

#include "checker/readers.h"

namespace shmemtest::model {
namespace {

// A reader that does this much without coming back has gone on. An access costs one, and one more
// for each page that it moves.
constexpr uint64_t kPatience = 1 << 16;
constexpr uint64_t kPatienceOfAScreen = 1 << 9;
constexpr uint64_t kBytesPerEffort = 4096;

constexpr uint64_t kAlikePassesWhenStuck = 64;
constexpr uint64_t kMostPasses = 4096;
constexpr uint64_t kPassesOfAScreen = 2 * kAlikePassesWhenStuck;
// A loop that changes nothing shows it at once.
constexpr uint64_t kAlikePassesExamined = 4;

uint64_t mix(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * 0x9e3779b97f4a7c15;
    return digest ^ digest >> 29;
}

uint8_t* memory(uint64_t address) { return reinterpret_cast<uint8_t*>(address); }

bool overlaps(const Patch& patch, uint64_t begin, uint64_t end) {
    return patch.begin < end && begin < patch.begin + patch.bytes.size();
}

}  // namespace

std::optional<Outcome> Probe::run(Trial trial, uint64_t begin, uint64_t end, const Access& read) {
    // A stream's copy has no code of its own to run on.
    if (read.core().unit() == Actor::kStreamCopier) return std::nullopt;
    Outcome outcome;
    const auto copy = [&](Outcome* shared) {
        trial.reports &= current_ == nullptr;
        current_ = new Probe(std::move(trial), begin, end, read, shared);
        throw InProbe{};
    };
    if (!run_confined(outcome, copy)) return std::nullopt;
    return outcome;
}

Probe::Probe(Trial trial, uint64_t begin, uint64_t end, const Access& read, Outcome* outcome)
    : trial_(std::move(trial)),
      begin_(begin),
      end_(end),
      read_(read),
      outcome_(outcome),
      pass_began_(read.order),
      last_pass_began_(read.order) {
    for (const Patch& patch : trial_.patches) {
        true_bytes_.emplace_back(memory(patch.begin), memory(patch.begin) + patch.bytes.size());
        std::copy(patch.bytes.begin(), patch.bytes.end(), memory(patch.begin));
    }
    Reader& reader = reader_of(read.core());
    reader.doubts.clear();
    reader.consumed.clear();
}

void Probe::see(Event event, uint64_t address, uint64_t bytes, const Access& access,
                const Observer& observer) {
    if (access.order == read_.order) return;
    if (access.has(Access::kGlobal)) lift_patches(event, address, bytes, observer);
    if (event == Event::kRead && address < end_ && begin_ < address + bytes &&
        access.order != pass_began_)
        end_pass(address, bytes, access);
    pass_ = mix(mix(mix(pass_, access.site), address), bytes);
    has_written_ |= event == Event::kGlobalWrite;
    has_changed_ |= event == Event::kLocalStore || event == Event::kGlobalWrite;
    spend(1 + bytes / kBytesPerEffort);
}

void Probe::lift(size_t index) {
    Patch& patch = trial_.patches[index];
    std::copy_n(true_bytes_[index].begin(), patch.bytes.size(), memory(patch.begin));
    patch.bytes.clear();
}

void Probe::lift_patches(Event event, uint64_t address, uint64_t bytes, const Observer& observer) {
    for (size_t index = 0; index < trial_.patches.size(); ++index) {
        Patch& patch = trial_.patches[index];
        if (!overlaps(patch, address, address + bytes)) continue;
        const uint64_t end = patch.begin + patch.bytes.size();
        if (patch.write.tick != 0 && observer.first_unarrived(patch.write, patch.begin, end) == end)
            lift(index);
        if (event == Event::kGlobalWrite) patch.bytes.clear();
    }
}

void Probe::end_pass(uint64_t address, uint64_t bytes, const Access& read) {
    Outcome& outcome = *outcome_;
    ++outcome.rereads;
    outcome.exact_rereads += address == begin_ && address + bytes == end_;
    outcome.sites.set(read.site % outcome.sites.size());
    outcome.retries += read.site == read_.site;
    outcome.writes_in_last_pass = std::exchange(has_written_, false);
    const bool is_alike = pass_ == last_pass_;
    alike_ = is_alike ? alike_ + 1 : 0;
    outcome.repeats += is_alike;
    if (!is_alike) outcome.path = mix(outcome.path, pass_);
    last_pass_ = std::exchange(pass_, 0);
    last_pass_began_ = std::exchange(pass_began_, read.order);
    effort_ = 0;
    if (trial_.serves_later_waits && is_alike && read.site != read_.site) {
        for (size_t index = 0; index < trial_.patches.size(); ++index) {
            if (overlaps(trial_.patches[index], address, address + bytes)) lift(index);
        }
        last_pass_ = 0;
    }

    const bool has_changed = std::exchange(has_changed_, false);
    const bool is_examined = is_alike && alike_ <= kAlikePassesExamined && !has_changed;
    const uint64_t before = std::exchange(state_, is_examined ? kernel_state() : 0);
    if (state_ != 0 && state_ == before) finish(Outcome::Ending::kUnchanging);
    if (is_outlasting()) {
        if (outcome.rereads >= most_tries()) finish(Outcome::Ending::kStillComing);
        return;
    }
    if (alike_ >= kAlikePassesWhenStuck) finish(Outcome::Ending::kRepeating);
    if (outcome.rereads >= (trial_.aim == Trial::Aim::kScreen ? kPassesOfAScreen : kMostPasses))
        finish(Outcome::Ending::kStillComing);
}

// A reader that gives up, and then passes on what it last saw, has used data that had not arrived.
void Probe::see_use(const Taint& taint) {
    const Patch* patch = patch_at(taint.source, taint.source_end);
    if (!trial_.reports || !patch || outcome_->rereads == 0 || outcome_->writes_in_last_pass)
        return;
    shadow_of(patch->begin).look(patch->begin, patch->begin + 1, [&](uint64_t, const Cell& cell) {
        report_race({cell.write, read_, patch->begin, patch->bytes.size()});
    });
}

void Probe::spend(uint64_t effort) {
    effort_ += effort;
    if (effort_ > (trial_.aim == Trial::Aim::kScreen ? kPatienceOfAScreen : kPatience)) finish();
}

void Probe::finish(Outcome::Ending ending) {
    outcome_->ending = ending;
    // What a stuck reader has read in its last passes, it will read again.
    if (trial_.reports)
        settle_reads(reader_of(read_.core()), outcome_->is_stuck() ? last_pass_began_ : UINT64_MAX);
    leave_confinement();
}

const Patch* Probe::patch_at(uint64_t begin, uint64_t end) const {
    const auto found = std::find_if(trial_.patches.begin(), trial_.patches.end(), [&](auto& patch) {
        return !patch.bytes.empty() && overlaps(patch, begin, end);
    });
    return found == trial_.patches.end() ? nullptr : &*found;
}

bool Probe::depends_on_patches(Stamp write, uint64_t address) const {
    return trial_.reports &&
           std::any_of(trial_.patches.begin(), trial_.patches.end(), [&](const Patch& patch) {
               return patch.forgone.contains(write) ||
                      patch.forgone.contains(unit_of(write, address));
           });
}

bool Probe::follows(const Race& race) const {
    // A reader that has given up may well take a last look at its flag, to say what it held.
    const bool is_last_look = race.later.stamp.actor.pipe() == kScalar && !race.later.is_udma() &&
                              patch_at(race.address, race.address + race.bytes);
    return !race.later.has(Access::kWrite) && race.later.site != read_.site && !is_last_look &&
           depends_on_patches(race.earlier.stamp, race.address);
}

Audible::Audible(const Access& write, uint64_t address) {
    if (Probe* probe = Probe::current())
        probe->is_audible = probe->depends_on_patches(write.stamp, address);
}

Audible::~Audible() {
    if (Probe* probe = Probe::current()) probe->is_audible = false;
}

}  // namespace shmemtest::model
