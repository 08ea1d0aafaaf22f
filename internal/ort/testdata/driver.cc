// Stands in for NVIDIA's driver: it runs the same kernels' source on the host, one thread after another.
#include <math.h>
#include <string.h>

#define __device__
#define __global__
static thread_local struct { unsigned x, y; } blockIdx, blockDim, threadIdx;
#include "../cuda/kernels.cu"

#ifndef DEVICES
#define DEVICES 1
#endif

extern "C" {
int cuGetErrorString(int, const char **text) { return *text = "no CUDA-capable device is detected", 0; }
int cuInit(unsigned) { return 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, ordinal >= DEVICES; }
int cuDevicePrimaryCtxRetain(void **, int) { return 0; }
int cuCtxSetCurrent(void *) { return 0; }
int cuModuleLoadData(void **, const char *ptx) { return !strstr(ptx, ".entry SelectiveScan") || !strstr(ptx, ".entry CausalConv"); }
int cuModuleGetFunction(void (**function)(cuda_arguments), void *, const char *name) {
  return *function = strcmp(name, "CausalConv") ? SelectiveScan : CausalConv, 0;
}
int cuLaunchKernel(void (*function)(cuda_arguments), unsigned grid_x, unsigned grid_y, unsigned, unsigned block_x, unsigned, unsigned,
                   unsigned, void *, cuda_arguments **parameters, void **) {
  blockDim.x = block_x;
  for (blockIdx.y = 0; blockIdx.y < grid_y; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < grid_x; blockIdx.x++)
      for (threadIdx.x = 0; threadIdx.x < block_x; threadIdx.x++) function(*parameters[0]);
#ifdef FAULTY
  parameters[0]->y[0] += 100;
#endif
  return 0;
}
}
