// The operators of ai.pointmsd for a GPU. Package nn's Ops gives their formulas.
#include "kernels.h"

// STATES is how many states of a channel stay in registers. A model with more takes several passes.
enum { STATES = 16, TAPS = 4 };

__device__ static float silu(float x) { return x / (1 + expf(-x)); }
__device__ static float softplus(float x) { return fmaxf(x, 0) + log1pf(expf(-fabsf(x))); }

extern "C" __global__ void SelectiveScan(cuda_arguments a) {
  const int channel = blockIdx.x * blockDim.x + threadIdx.x;
  if (channel >= a.width) return;
  const float *u = a.in[0], *step = a.in[1], *b = a.in[2], *c = a.in[3], *gate = a.in[4], *log_decay = a.in[5], *skip = a.in[6];
  for (int first = 0; first < a.state; first += STATES) {
    const int states = a.state - first;
    float h[STATES] = {0}, rate[STATES];
#pragma unroll
    for (int n = 0; n < STATES; n++) rate[n] = n < states ? -expf(log_decay[channel * a.state + first + n]) : 0;
    for (int t = 0; t < a.length; t++) {
      const size_t token = (size_t)blockIdx.y * a.length + t, at = token * a.width + channel, cell = token * a.state + first;
      const float delta = softplus(step[at]), drive = delta * u[at];
      float sum = first == 0 ? skip[channel] * u[at] : a.y[at];
#pragma unroll
      for (int n = 0; n < STATES; n++) {
        if (n >= states) break;
        h[n] = expf(delta * rate[n]) * h[n] + drive * b[cell + n];
        sum += h[n] * c[cell + n];
      }
      a.y[at] = states <= STATES ? sum * silu(gate[at]) : sum;
    }
  }
}

extern "C" __global__ void CausalConv(cuda_arguments a) {
  const int channel = blockIdx.x * blockDim.x + threadIdx.x;
  if (channel >= a.width) return;
  const float *x = a.in[0], *weight = a.in[1], *bias = a.in[2];
  float window[TAPS] = {0};
  for (int t = 0; t < a.length; t++) {
    const size_t at = ((size_t)blockIdx.y * a.length + t) * a.width + channel;
    float sum = bias[channel];
#pragma unroll
    for (int k = 0; k < TAPS; k++) {
      window[k] = k + 1 < TAPS ? window[k + 1] : x[at];
      sum += weight[k * a.width + channel] * window[k];
    }
    a.y[at] = silu(sum);
  }
}
