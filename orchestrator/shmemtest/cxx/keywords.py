"""The words that Ascend C adds to C++."""

from enum import Enum, auto


class Role(Enum):
    # Qualifies a type by the memory that it is in.
    ADDRESS_SPACE = auto()
    # Marks a function that a core runs, with all its pipes.
    ON_CORE = auto()
    # Marks a function that also or only runs without pipes: on the host, or in a vector unit.
    WITHOUT_PIPES = auto()
    # Any other word among a declaration's specifiers.
    SPECIFIER = auto()
    # A specifier with arguments, which are not a function's parameters.
    ATTRIBUTE = auto()
    # Stands before a block that runs in the vector unit.
    VECTOR_SCOPE = auto()


# The numbers are those of clang's `address_space` attribute.
ADDRESS_SPACES = {
    **{"__gm__": 1, "__cbuf__": 2, "__ca__": 3, "__cb__": 4, "__cc__": 5, "__ubuf__": 6},
    **{"__fbuf__": 7, "__ssbuf__": 8, "__biasbuf__": 9},
}

_WORDS = {
    Role.ADDRESS_SPACE: " ".join([*ADDRESS_SPACES, "__local_mem__"]),
    Role.ON_CORE: "__aicore__ __global__",
    Role.WITHOUT_PIPES: """__host__ __host_aicore__ __aicpu__
        __simt_vf__ __simt_callee__ __simd_vf__ __simd_callee__""",
    Role.SPECIFIER: """__vector__ __cube__ __kernel__ __forceinline__ __inline__ __BLOCK_LOCAL__
        __sync_alias__ __sync_noalias__ __check_sync_alias__""",
    Role.ATTRIBUTE: """__mix__ __schedmode__ __launch_bounds__ LAUNCH_BOUND __maxnreg__
        __in_pipe__ __out_pipe__ __inout_pipe__""",
    Role.VECTOR_SCOPE: "__VEC_SCOPE__",
}
KEYWORDS = {word: role for role, words in _WORDS.items() for word in words.split()}


def keywords(*roles: Role) -> frozenset[str]:
    return frozenset(word for word, role in KEYWORDS.items() if role in roles)
