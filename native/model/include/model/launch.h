// What the rewrite step turns kernels, <<<>>> and __ubuf__ casts into.
#pragma once

#include <typeinfo>

#include "model/types.h"

namespace shmemtest::model {

enum class CoreKind : uint8_t { kVector, kCube };

struct KernelType {
    uint8_t cube_cores;  // Per block.
    uint8_t vector_cores;
    bool is_mix;  // Only MIX types may use SyncAll and cross-core flags.
    bool is_inferred = false;
    bool batch_mode = false;  // __schedmode__(1)
    bool sets_ffts = false;   // The compiler sets the FFTS address, so the kernel need not.
};

// The same in all three passes over one source.
struct KernelKey {
    uint64_t source;
    const char* mangled_name;
};

using KernelEntry = void (*)(const void* arguments);

MODEL_API void register_kernel(KernelKey key, CoreKind kind, KernelEntry entry);
MODEL_API void configure_launch(uint32_t blocks, void* l2_control = nullptr,
                                void* stream = nullptr);
MODEL_API void enqueue_kernel(KernelKey key, const char* name, KernelType type,
                              const void* arguments, size_t bytes);
MODEL_API void* ub_pointer(uint64_t offset_or_address);

template <class... Types>
struct Arguments {
    template <class Function, class... Earlier>
    MODEL_INLINE void apply(Function function, const Earlier&... earlier) const {
        function(earlier...);
    }
};

template <class First, class... Rest>
struct Arguments<First, Rest...> {
    Arguments(const First& first, const Rest&... rest) : first_(first), rest_{rest...} {}

    template <class Function, class... Earlier>
    MODEL_INLINE void apply(Function function, const Earlier&... earlier) const {
        rest_.apply(function, earlier..., first_);
    }

private:
    First first_;
    Arguments<Rest...> rest_;
};

// Body is a local class of the kernel, whose static run() has the kernel's parameters.
template <class Body, uint64_t kSource, class Signature = decltype(Body::run)>
struct Kernel;

template <class Body, uint64_t kSource, class... Parameters>
struct Kernel<Body, kSource, void(Parameters...)> {
    static KernelKey key() { return {kSource, typeid(Body).name()}; }

    static void launch(const char* name, KernelType type, const Parameters&... values) {
        const Arguments<Parameters...> arguments{values...};
        enqueue_kernel(key(), name, type, &arguments, sizeof arguments);
    }

    static void enter(const void* arguments) {
        static_cast<const Arguments<Parameters...>*>(arguments)->apply(Body::run);
    }
};

template <class K, CoreKind kKind>
struct Enrolment {
    Enrolment() { register_kernel(K::key(), kKind, K::enter); }
    static Enrolment instance;
};

// The priority sets these apart from the host's initialisers, which device passes drop.
template <class K, CoreKind kKind>
Enrolment<K, kKind> Enrolment<K, kKind>::instance __attribute__((init_priority(101)));

// The operand of a cast to a __ubuf__ pointer: an integer is an offset into this core's UB.
class UbAddress {
public:
    template <class T>
    MODEL_INLINE explicit UbAddress(T value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            pointer_ = ub_pointer(static_cast<uint64_t>(value));
        } else {
            pointer_ = (void*)value;
        }
    }

    template <class T>
    MODEL_INLINE explicit operator T*() const {
        return (T*)pointer_;
    }

private:
    void* pointer_;
};

template <class Pointer, class T>
MODEL_INLINE Pointer ub_cast(T value) {
    return (Pointer)UbAddress(value);
}

}  // namespace shmemtest::model
