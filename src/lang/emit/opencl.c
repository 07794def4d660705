/* Writing OpenCL C. */
#include "lang/emit/emit.h"

const kr_emitter kr_opencl_emitter = {0};
