#pragma once

#include "ascendc/core.h"
