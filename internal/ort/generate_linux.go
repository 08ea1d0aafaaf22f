package ort

//go:generate nvcc --ptx --gpu-architecture compute_75 --output-file cuda/kernels.ptx cuda/kernels.cu
