// Lets ONNX Runtime call operators that are written in Go.
// A function that returns void * gives null, or a status to pass to bridge_error.
#include <stddef.h>
#include <stdint.h>

enum { BRIDGE_MAX_INPUTS = 8, BRIDGE_MAX_RANK = 4 };

typedef void *const *bridge_api;

typedef struct {
  float *data;
  size_t rank;
  int64_t shape[BRIDGE_MAX_RANK];
} bridge_tensor;

// A node's output is shaped like its first value, but has its own width unless that is 0, and if pooled lacks the second last axis.
typedef struct {
  uintptr_t handle;
  int64_t width;
  _Bool pooled;
} bridge_node;

// bridge_find returns the API of the library that is already loaded from path, or null.
bridge_api bridge_find(const char *path);

// bridge_domain makes an empty set of operators, which lasts as long as the process.
void *bridge_domain(bridge_api api, const char *name, void **domain);

// bridge_operator adds an operator whose float inputs are values and then constant weights, with one output.
// Go's prepareNode, given handle, makes each of its nodes, and computeNode runs them. A null provider is the CPU's.
void *bridge_operator(bridge_api api, void *domain, const char *name, const char *provider, size_t values, size_t weights, uintptr_t handle);

// bridge_offer lets the sessions made with options use domain's operators.
void *bridge_offer(bridge_api api, void *options, void *domain);

// bridge_error releases status, and returns its message for the caller to free.
char *bridge_error(bridge_api api, void *status);

// bridge_trim gives the C heap's free pages back to the system, where the C library would keep them.
void bridge_trim(void);
