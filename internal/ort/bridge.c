//go:build cgo && unix

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "_cgo_export.h"
#include "abi.h"

#define SLOT(name, position) name = position,
enum { ABI_SLOTS(SLOT) };

// CALL calls a function of the API, given its result's and parameters' types.
#define CALL(result, slot, ...) ((result (*)(__VA_ARGS__))api[slot])
#define TRY(call)                \
  do {                           \
    void *failure = (call);      \
    if (failure) return failure; \
  } while (0)

typedef struct {
  abi_op abi;
  bridge_api api;
  const char *name, *provider;
  size_t values, weights;
  uintptr_t handle;
} go_op;

// A go_node is what ONNX Runtime calls a kernel: one use of an operator in a graph.
typedef struct {
  const go_op *op;
  bridge_node go;
} go_node;

static void *fail(bridge_api api, const char *message) {
  return CALL(void *, CreateStatus, int, const char *)(ABI_FAIL, message);
}

// from_go turns what a Go callback returned into a status.
static void *from_go(bridge_api api, char *message) {
  void *status = message ? fail(api, message) : NULL;
  free(message);
  return status;
}

static void *describe(bridge_api api, void *value, bridge_tensor *t) {
  int type;
  const int64_t *shape;
  TRY(CALL(void *, GetTensorElementTypeAndShapeDataReference, void *, int *, const int64_t **, size_t *)(value, &type, &shape, &t->rank));
  if (t->rank > BRIDGE_MAX_RANK) return fail(api, "an input has too many axes");
  for (size_t i = 0; i < t->rank; i++) t->shape[i] = shape[i];
  return CALL(void *, GetTensorMutableData, void *, void **)(value, (void **)&t->data);
}

static void *create(const abi_op *abi, const void *unused, const void *info, void **kernel) {
  const go_op *op = (const go_op *)abi;
  bridge_api api = op->api;
  bridge_tensor weights[BRIDGE_MAX_INPUTS] = {0};
  for (size_t i = 0; i < op->weights; i++) {
    int constant = 0;
    void *value;
    TRY(CALL(void *, KernelInfoGetConstantInput_tensor, const void *, size_t, int *, void **)(info, op->values + i, &constant, &value));
    if (!constant) return fail(api, "a weight is not constant");
    TRY(describe(api, value, &weights[i]));
  }
  go_node *node = malloc(sizeof *node);
  if (!node) return fail(api, "out of memory");
  node->op = op;
  void *status = from_go(api, prepareNode(op->handle, weights, op->weights, &node->go));
  if (status) free(node);
  else *kernel = node;
  return status;
}

static void *compute(void *kernel, void *context) {
  const go_node *node = kernel;
  bridge_api api = node->op->api;
  bridge_tensor in[BRIDGE_MAX_INPUTS] = {0}, out;
  void *value;
  for (size_t i = 0; i < node->op->values; i++) {
    TRY(CALL(void *, KernelContext_GetInput, void *, size_t, void **)(context, i, &value));
    TRY(describe(api, value, &in[i]));
  }
  if (in->rank < 2) return fail(api, "an input has too few axes");
  out = in[0];
  out.rank -= node->go.pooled;
  if (node->go.width) out.shape[out.rank - 1] = node->go.width;
  TRY(CALL(void *, KernelContext_GetOutput, void *, size_t, int64_t *, size_t, void **)(context, 0, out.shape, out.rank, &value));
  TRY(describe(api, value, &out));
  void *stream = NULL;
  if (node->op->provider) TRY(CALL(void *, KernelContext_GetGPUComputeStream, void *, void **)(context, &stream));
  return from_go(api, computeNode(node->go.handle, &out, in, node->op->values, stream));
}

static void destroy(void *kernel) {
  if (kernel) releaseNode(((go_node *)kernel)->go.handle);
  free(kernel);
}

static const char *op_name(const abi_op *op) { return ((const go_op *)op)->name; }
static const char *op_provider(const abi_op *op) { return ((const go_op *)op)->provider; }
static size_t input_count(const abi_op *op) { return ((const go_op *)op)->values + ((const go_op *)op)->weights; }
static size_t one_output(const abi_op *op) { return 1; }
static int is_float(const abi_op *op, size_t i) { return ABI_FLOAT; }
static int is_required(const abi_op *op, size_t i) { return ABI_REQUIRED; }
static int in_default_memory(const abi_op *op, size_t i) { return ABI_DEFAULT_MEMORY; }

bridge_api bridge_find(const char *path) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  const abi_base *(*base)(void) = library ? dlsym(library, "OrtGetApiBase") : NULL;
  return base ? base()->GetApi(ABI_VERSION) : NULL;
}

void *bridge_domain(bridge_api api, const char *name, void **domain) {
  return CALL(void *, CreateCustomOpDomain, const char *, void **)(name, domain);
}

void *bridge_operator(bridge_api api, void *domain, const char *name, const char *provider, size_t values, size_t weights, uintptr_t handle) {
  if (values + weights > BRIDGE_MAX_INPUTS) return fail(api, "an operator has too many inputs");
  go_op *op = malloc(sizeof *op);
  if (!op) return fail(api, "out of memory");
  *op = (go_op){.api = api, .name = name, .provider = provider, .values = values, .weights = weights, .handle = handle};
  op->abi = (abi_op){
      .version = ABI_VERSION,
      .GetName = op_name,
      .GetExecutionProviderType = op_provider,
      .GetInputType = is_float,
      .GetInputTypeCount = input_count,
      .GetOutputType = is_float,
      .GetOutputTypeCount = one_output,
      .GetInputCharacteristic = is_required,
      .GetOutputCharacteristic = is_required,
      .GetInputMemoryType = in_default_memory,
      .CreateKernelV2 = create,
      .KernelComputeV2 = compute,
      .KernelDestroy = destroy,
  };
  return CALL(void *, CustomOpDomain_Add, void *, abi_op *)(domain, &op->abi);
}

void *bridge_offer(bridge_api api, void *options, void *domain) {
  return CALL(void *, AddCustomOpDomain, void *, void *)(options, domain);
}

char *bridge_error(bridge_api api, void *status) {
  char *message = strdup(CALL(const char *, GetErrorMessage, void *)(status));
  CALL(void, ReleaseStatus, void *)(status);
  return message;
}

void bridge_trim(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
