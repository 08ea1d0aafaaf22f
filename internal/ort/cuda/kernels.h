// What each CUDA kernel is given. One thread takes one channel of one cloud.
typedef struct {
  float *y;           // [clouds, length, width]
  const float *in[7]; // the operator's inputs, in order
  int clouds, length, width, state;
} cuda_arguments;
