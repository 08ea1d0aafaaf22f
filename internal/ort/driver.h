// Runs kernels through NVIDIA's driver, which is loaded at run time, so that building needs no CUDA toolkit.
// A function that returns a string gives null, or why it failed.
#include "cuda/kernels.h"

typedef struct driver driver;

// driver_open loads the driver's library, and PTX onto the first GPU. Both last as long as the process.
const char *driver_open(const char *library, const char *ptx, driver **opened);

// driver_launch queues the named kernel on a stream.
const char *driver_launch(const driver *d, const char *kernel, void *stream, cuda_arguments arguments);
