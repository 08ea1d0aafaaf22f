// The few parts of ONNX Runtime's C ABI that the Go binding does not reach.
// testdata/check_abi.c checks the numbers and the layout against the real header.
#include <stddef.h>
#include <stdint.h>

enum { ABI_VERSION = 26, ABI_FAIL = 1, ABI_FLOAT = 1, ABI_REQUIRED = 0, ABI_DEFAULT_MEMORY = 0 };

// Positions in OrtApi, a table of functions that is only ever appended to.
#define ABI_SLOTS(X)                   \
  X(CreateStatus, 0)                   \
  X(GetErrorMessage, 2)                \
  X(CreateCustomOpDomain, 26)          \
  X(CustomOpDomain_Add, 27)            \
  X(AddCustomOpDomain, 28)             \
  X(GetTensorMutableData, 51)          \
  X(KernelContext_GetInput, 90)        \
  X(KernelContext_GetOutput, 91)       \
  X(ReleaseStatus, 93)                 \
  X(KernelContext_GetGPUComputeStream, 193) \
  X(KernelInfoGetConstantInput_tensor, 249) \
  X(GetTensorElementTypeAndShapeDataReference, 414)

// The start of OrtApiBase.
typedef struct {
  void *const *(*GetApi)(uint32_t version);
} abi_base;

// OrtCustomOp. The untyped members stay null.
typedef struct abi_op {
  uint32_t version;
  void *CreateKernel;
  const char *(*GetName)(const struct abi_op *);
  const char *(*GetExecutionProviderType)(const struct abi_op *);
  int (*GetInputType)(const struct abi_op *, size_t);
  size_t (*GetInputTypeCount)(const struct abi_op *);
  int (*GetOutputType)(const struct abi_op *, size_t);
  size_t (*GetOutputTypeCount)(const struct abi_op *);
  void *KernelCompute;
  void (*KernelDestroy)(void *kernel);
  int (*GetInputCharacteristic)(const struct abi_op *, size_t);
  int (*GetOutputCharacteristic)(const struct abi_op *, size_t);
  int (*GetInputMemoryType)(const struct abi_op *, size_t);
  void *variadic[4];
  void *(*CreateKernelV2)(const struct abi_op *, const void *api, const void *info, void **kernel);
  void *(*KernelComputeV2)(void *kernel, void *context);
  void *optional[7];
} abi_op;
