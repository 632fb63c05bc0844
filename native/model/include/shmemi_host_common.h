// The library's private host header, which its examples include.
#pragma once

#include <iostream>
#include <sstream>

#include "shmem.h"

// Meets the other hosts, and waits for no stream.
__attribute__((visibility("default"))) int32_t aclshmemi_control_barrier_all();
