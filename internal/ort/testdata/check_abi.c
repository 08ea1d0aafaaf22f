// Compiles only if abi.h agrees with ONNX Runtime's own header.
#include "../abi.h"
#include "onnxruntime_c_api.h"

#define SAME(a, b) _Static_assert((long)(a) == (long)(b), #a " differs from " #b);
#define SLOT(name, position) SAME(offsetof(OrtApi, name), position * sizeof(void *))
#define MEMBER(name) SAME(offsetof(OrtCustomOp, name), offsetof(abi_op, name))

SAME(ORT_API_VERSION, ABI_VERSION)
SAME(ORT_FAIL, ABI_FAIL)
SAME(ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, ABI_FLOAT)
SAME(INPUT_OUTPUT_REQUIRED, ABI_REQUIRED)
SAME(OrtMemTypeDefault, ABI_DEFAULT_MEMORY)

ABI_SLOTS(SLOT)
SAME(offsetof(OrtApiBase, GetApi), offsetof(abi_base, GetApi))

SAME(sizeof(OrtCustomOp), sizeof(abi_op))
MEMBER(version)
MEMBER(GetName)
MEMBER(GetExecutionProviderType)
MEMBER(GetInputType)
MEMBER(GetInputTypeCount)
MEMBER(GetOutputType)
MEMBER(GetOutputTypeCount)
MEMBER(KernelDestroy)
MEMBER(GetInputCharacteristic)
MEMBER(GetOutputCharacteristic)
MEMBER(GetInputMemoryType)
MEMBER(CreateKernelV2)
MEMBER(KernelComputeV2)
