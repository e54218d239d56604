// Products so small that cuBLAS takes longer to choose a kernel than this one takes to run.
#include "cuda/launch.cuh"

constexpr int THREADS = 64;

// Element (i, l) of an operand is at i * along + l * across.
template <typename T> struct Operand {
  const T *data;
  int along, across;

  Operand(cm_block block, bool transposed)
      : data(static_cast<const T *>(block.data)), along(transposed ? int(block.rows) : 1),
        across(transposed ? 1 : int(block.rows)) {}
};

template <typename T>
static __global__ void product_kernel(Operand<T> a, Operand<T> b, T *c, int m, int n, int k,
                                      T alpha, T beta) {
  const int index = blockIdx.x * THREADS + threadIdx.x;
  if (index >= m * n) {
    return;
  }
  const T *row = a.data + index % m * a.along;
  const T *column = b.data + index / m * b.across;
  T sum = 0;
  _Pragma("unroll 16") for (int l = 0; l < k; l++) {
    sum = fma(row[l * a.across], column[l * b.along], sum);
  }
  c[index] = beta == 0 ? alpha * sum : alpha * sum + beta * c[index];
}

template <typename T> static cm_status launch(const cm_blas_call &call) {
  product_kernel<T><<<unsigned(divide_up(call.m * call.n, THREADS)), THREADS, 0, cm_cuda.stream>>>(
      Operand<T>(call.a, call.trans_a), Operand<T>(call.b, call.trans_b),
      static_cast<T *>(call.c.data), int(call.m), int(call.n), int(call.k), T(call.alpha),
      T(call.beta));
  return launched();
}

cm_status cm_cuda_small_product(const cm_blas_call *call) {
  return CM_BY_FLOATING_TYPE(call->type, launch<float>(*call), launch<double>(*call),
                             cm_lacks_type(call->type));
}
