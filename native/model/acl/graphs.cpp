// ACL graphs. A capture keeps a stream's work, arguments and all, and each replay issues it again.
#include "acl/graphs.h"

#include <list>
#include <map>
#include <thread>

#include "simulation/cores/device.h"
#include "simulation/extensions.h"

namespace shmemtest::model {
namespace {

// For each branch, how many of its steps come before some point of the graph.
using Reach = std::map<size_t, size_t>;

// The work of one captured stream. Waiting for a captured event brings a stream in.
struct Branch {
    aclrtStream captured;
    Reach reach = {};
    aclrtStream replays_on = nullptr;
};

// Where an event was last recorded in the capture. The graph's own event stands in for it.
struct Mark {
    aclrtEvent stand_in;
    Reach reach;
};

struct Graph {
    void add(size_t branch, Reissue issue) {
        steps.emplace_back(branch, std::move(issue));
        ++branches[branch].reach[branch];
    }

    aclmdlRICaptureMode mode;
    std::thread::id thread;
    std::vector<Branch> branches;
    std::vector<std::pair<size_t, Reissue>> steps = {};
    std::map<aclrtEvent, Mark> marks = {};
    std::vector<aclrtEvent> own_events = {};
};

struct Graphs {
    std::list<Graph> capturing;
    std::map<aclmdlRI, std::list<Graph>::iterator> by_handle;
    std::list<Graph> finished;
};

Graphs& graphs() {
    static auto& all = *new Graphs;
    return all;
}

thread_local aclmdlRICaptureMode thread_mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

struct Capture {
    Graph* graph = nullptr;
    size_t branch = 0;
};

Capture capture_of(aclrtStream stream) {
    for (Graph& graph : graphs().capturing) {
        for (size_t branch = 0; branch < graph.branches.size(); ++branch) {
            if (graph.branches[branch].captured == stream) return {&graph, branch};
        }
    }
    return {};
}

Graph* graph_that_recorded(aclrtEvent event) {
    for (Graph& graph : graphs().capturing) {
        if (graph.marks.count(event)) return &graph;
    }
    return nullptr;
}

aclError refuse(Call& call, aclError code, const char* why, const char* fix) {
    call.fail(rule::kCaptureMisuse, format("%s fails with %d: %s", call.name, code, why), fix);
    return code;
}

aclError find_finished(Call& call, aclmdlRI handle, Graph*& graph) {
    if (const auto found = graphs().by_handle.find(handle); found != graphs().by_handle.end()) {
        graph = &*found->second;
        return ACL_SUCCESS;
    }
    for (const Graph& unfinished : graphs().capturing) {
        if (&unfinished == handle) {
            return refuse(call, ACL_ERROR_RT_MODEL_CAPTURED, "the graph is still being captured",
                          "call aclmdlRICaptureEnd first");
        }
    }
    return refuse(call, ACL_ERROR_RT_PARAM_INVALID, "it is given no live graph",
                  "pass the result of aclmdlRICaptureEnd, and destroy it only once");
}

void destroy(aclmdlRI handle) {
    const auto graph = graphs().by_handle.extract(handle).mapped();
    const Graph gone = std::move(*graph);
    graphs().finished.erase(graph);
    for (const Branch& branch : gone.branches) {
        if (branch.replays_on) aclrtDestroyStream(branch.replays_on);
    }
    for (const aclrtEvent event : gone.own_events) aclrtDestroyEvent(event);
}

bool is_joined(const Graph& graph) {
    Reach reach = graph.branches.front().reach;
    for (size_t branch = 1; branch < graph.branches.size(); ++branch) {
        if (reach[branch] < graph.branches[branch].reach.at(branch)) return false;
    }
    return true;
}

bool capture_launch(Stream* stream, std::unique_ptr<Launch>& launch) {
    const auto [graph, branch] = capture_of(stream);
    if (graph == nullptr) return false;
    graph->add(branch, [kept = std::shared_ptr<Launch>(std::move(launch))](aclrtStream target) {
        find_stream(target)->enqueue(std::make_unique<Launch>(*kept));
        return ACL_SUCCESS;
    });
    return true;
}

MODEL_EXTENDS void watch_launches() { extension::capture_launch.add(capture_launch); }

}  // namespace

std::optional<aclError> capture_copy(Call& call, aclrtStream stream, bool pageable, Reissue again) {
    const auto [graph, branch] = capture_of(stream);
    if (graph == nullptr) return std::nullopt;
    if (pageable) {
        return refuse(call, ACL_ERROR_RT_PARAM_INVALID,
                      "a graph cannot hold a copy of pageable host memory",
                      "allocate the host's side with aclrtMallocHost");
    }
    graph->add(branch, std::move(again));
    return ACL_SUCCESS;
}

std::optional<aclError> capture_record(aclrtEvent event, aclrtStream stream) {
    if (Graph* earlier = graph_that_recorded(event)) earlier->marks.erase(event);
    const auto [graph, branch] = capture_of(stream);
    if (graph == nullptr) return std::nullopt;
    aclrtEvent stand_in = nullptr;
    if (const aclError code = aclrtCreateEvent(&stand_in)) return code;
    graph->own_events.push_back(stand_in);
    graph->add(branch, [stand_in](aclrtStream on) { return aclrtRecordEvent(stand_in, on); });
    graph->marks[event] = {stand_in, graph->branches[branch].reach};
    return ACL_SUCCESS;
}

std::optional<aclError> capture_wait(Call& call, aclrtStream stream, aclrtEvent event) {
    auto [own, branch] = capture_of(stream);
    Graph* graph = graph_that_recorded(event);
    if (own == nullptr && graph == nullptr) return std::nullopt;
    if (graph == nullptr) {
        return refuse(call, ACL_ERROR_RT_CAPTURE_DEPENDENCY,
                      "a captured stream waits for an event that the capture did not record",
                      "wait for it before aclmdlRICaptureBegin");
    }
    if (stream == nullptr) {
        return refuse(call, ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT,
                      "the default stream cannot join a capture",
                      "use a stream from aclrtCreateStream");
    }
    if (own == nullptr) {
        branch = graph->branches.size();
        graph->branches.push_back({stream});
    } else if (own != graph) {
        return refuse(call, ACL_ERROR_STREAM_CAPTURE_CONFLICT,
                      "the stream and the event belong to different captures",
                      "begin one capture, and bring the other streams in with events");
    }
    const Mark& mark = graph->marks.at(event);
    Reach& reach = graph->branches[branch].reach;
    for (const auto& [other, steps] : mark.reach) reach[other] = std::max(reach[other], steps);
    graph->add(branch, [stand_in = mark.stand_in](aclrtStream on) {
        return aclrtStreamWaitEvent(on, stand_in);
    });
    return ACL_SUCCESS;
}

aclError refuse_if_captured(Call& call, aclrtStream stream) {
    if (capture_of(stream).graph == nullptr) return ACL_SUCCESS;
    return refuse(call, ACL_ERROR_RT_STREAM_CAPTURED,
                  "the stream is being captured, so none of its work runs yet",
                  "make this call after aclmdlRICaptureEnd");
}

aclError refuse_if_event_captured(Call& call, aclrtEvent event) {
    if (graph_that_recorded(event) == nullptr) return ACL_SUCCESS;
    return refuse(call, ACL_ERROR_RT_EVENT_CAPTURED, "the event was recorded in a capture",
                  "record an event after aclmdlRIExecuteAsync, and use that one");
}

aclError refuse_unless_relaxed(Call& call) {
    if (thread_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED) return ACL_SUCCESS;
    for (const Graph& graph : graphs().capturing) {
        const bool binds_all = graph.mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL &&
                               thread_mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
        const bool binds_own = graph.mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED &&
                               graph.thread == std::this_thread::get_id();
        if (binds_all || binds_own) {
            return refuse(call, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
                          "the mode of the capture in progress forbids synchronous copies",
                          "use the asynchronous form, which is captured, or make this call "
                          "outside the capture");
        }
    }
    return ACL_SUCCESS;
}

}  // namespace shmemtest::model

using namespace shmemtest::model;

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclmdlRICaptureBegin");
    if (stream == nullptr || !find_stream(stream) || mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED) {
        return refuse(call, ACL_ERROR_RT_PARAM_INVALID, "it needs a stream and a capture mode",
                      "pass a live stream from aclrtCreateStream; the default one will not do");
    }
    if (const aclError code = refuse_if_captured(call, stream)) return code;
    graphs().capturing.push_back({mode, std::this_thread::get_id(), {{stream}}});
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status,
                                aclmdlRI* handle) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (status == nullptr && handle == nullptr) return ACL_ERROR_INVALID_PARAM;
    Locked locked;
    Graph* graph = capture_of(stream).graph;
    if (handle) *handle = graph;
    if (status)
        *status = graph ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
    if (mode == nullptr || *mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return ACL_ERROR_INVALID_PARAM;
    std::swap(*mode, thread_mode);
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* handle) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclmdlRICaptureEnd");
    if (handle) *handle = nullptr;
    const auto [graph, branch] = capture_of(stream);
    if (graph == nullptr || branch != 0) {
        return refuse(
            call, graph ? ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED : ACL_ERROR_RT_STREAM_NOT_CAPTURED,
            "no capture began on this stream", "pass the stream given to aclmdlRICaptureBegin");
    }
    Graphs& all = graphs();
    auto place = all.capturing.begin();
    while (&*place != graph) ++place;
    all.finished.splice(all.finished.end(), all.capturing, place);
    all.by_handle[graph] = place;

    aclError code = ACL_SUCCESS;
    if (graph->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED &&
        graph->thread != std::this_thread::get_id()) {
        code = refuse(call, ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD,
                      "another thread began the capture",
                      "end it in that thread, or capture in the relaxed mode");
    } else if (!is_joined(*graph)) {
        code = refuse(call, ACL_ERROR_RT_STREAM_UNJOINED,
                      "a stream that joined the capture has work that the first does not wait for",
                      "record an event last on that stream, and wait for it on the first");
    }
    if (code != ACL_SUCCESS || handle == nullptr) {
        destroy(graph);
    } else {
        *handle = graph;
    }
    return code;
}

// The first branch runs on the given stream, and each other on a stream of the graph's own.
aclError aclmdlRIExecuteAsync(aclmdlRI handle, aclrtStream stream) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclmdlRIExecuteAsync");
    Graph* graph = nullptr;
    if (const aclError code = find_finished(call, handle, graph)) return code;
    if (const aclError code = refuse_if_captured(call, stream)) return code;
    if (find_stream(stream) == nullptr) {
        return refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the stream does not exist",
                      "pass a live stream");
    }
    for (const auto& [branch, issue] : graph->steps) {
        aclrtStream& own = graph->branches[branch].replays_on;
        if (branch != 0 && own == nullptr) {
            if (const aclError code = aclrtCreateStream(&own)) return code;
        }
        if (const aclError code = issue(branch == 0 ? stream : own)) return code;
    }
    return ACL_SUCCESS;
}

aclError aclmdlRIDestroy(aclmdlRI handle) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclmdlRIDestroy");
    Graph* graph = nullptr;
    if (const aclError code = find_finished(call, handle, graph)) return code;
    destroy(handle);
    return ACL_SUCCESS;
}
