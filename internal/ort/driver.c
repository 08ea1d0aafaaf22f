//go:build cgo && unix

#include "driver.h"

#include <dlfcn.h>
#include <stdlib.h>

// The driver's functions return 0, or an error's number.
struct driver {
  int (*cuGetErrorString)(int error, const char **text);
  int (*cuInit)(unsigned flags);
  int (*cuDeviceGet)(int *device, int ordinal);
  int (*cuDevicePrimaryCtxRetain)(void **context, int device);
  int (*cuCtxSetCurrent)(void *context);
  int (*cuModuleLoadData)(void **module, const void *image);
  int (*cuModuleGetFunction)(void **function, void *module, const char *name);
  int (*cuLaunchKernel)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                        unsigned block_z, unsigned shared_bytes, void *stream, void **parameters, void **extra);
  void *context, *module;
};

#define FIND(name) \
  if (!(*(void **)&d->name = dlsym(handle, #name))) return "the driver lacks " #name
#define TRY(call)                                                    \
  do {                                                               \
    const char *text = NULL;                                         \
    int error = d->call;                                             \
    if (error) d->cuGetErrorString(error, &text);                    \
    if (error) return text ? text : "the driver failed in " #call;   \
  } while (0)

const char *driver_open(const char *library, const char *ptx, driver **opened) {
  void *handle = dlopen(library, RTLD_NOW);
  if (!handle) return "NVIDIA's driver, libcuda.so.1, is not installed, or not passed to this container";
  driver *d = *opened = calloc(1, sizeof *d);
  if (!d) return "out of memory";
  FIND(cuGetErrorString);
  FIND(cuInit);
  FIND(cuDeviceGet);
  FIND(cuDevicePrimaryCtxRetain);
  FIND(cuCtxSetCurrent);
  FIND(cuModuleLoadData);
  FIND(cuModuleGetFunction);
  FIND(cuLaunchKernel);
  int device;
  TRY(cuInit(0));
  TRY(cuDeviceGet(&device, 0));
  // The primary context is the one that ONNX Runtime's streams and tensors belong to.
  TRY(cuDevicePrimaryCtxRetain(&d->context, device));
  TRY(cuCtxSetCurrent(d->context));
  TRY(cuModuleLoadData(&d->module, ptx));
  return NULL;
}

const char *driver_launch(const driver *d, const char *kernel, void *stream, cuda_arguments arguments) {
  const unsigned block = 64;
  void *function, *parameters[] = {&arguments};
  TRY(cuCtxSetCurrent(d->context));
  TRY(cuModuleGetFunction(&function, d->module, kernel));
  TRY(cuLaunchKernel(function, (arguments.width + block - 1) / block, arguments.clouds, 1, block, 1, 1, 0, stream, parameters, NULL));
  return NULL;
}
