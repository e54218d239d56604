// Elements in their own C types, and the operators on them.
//
// An operator here gives the bits that its formula in math/operators.h gives once that is rounded
// to the result's type, but with no double arithmetic. CM_SINGLE_FUNCTIONS are the exception, so
// the interpreter takes those from here too.
#ifndef CM_CUDA_TYPED_CUH
#define CM_CUDA_TYPED_CUH

#include "math/operators.h"

constexpr int WARP_BITS = 5;
constexpr int WARP = 1 << WARP_BITS;

// The C type of an element.
template <cm_type TYPE> struct Element;
#define ELEMENT(id, name, element, ...)                                                            \
  template <> struct Element<CM_##id> { using Type = element; };
CM_TYPES(ELEMENT)
#undef ELEMENT

template <typename A, typename B> constexpr bool SAME = false;
template <typename A> constexpr bool SAME<A, A> = true;

template <typename T> __device__ inline T na() {
  if constexpr (SAME<T, double>) {
    return cm_na();
  } else if constexpr (SAME<T, float>) {
    return __uint_as_float(CM_NA_SINGLE_BITS);
  } else {
    return CM_NA_INTEGER;
  }
}

__device__ inline bool is_na(double x) { return cm_is_na(x); }
__device__ inline bool is_na(float x) { return __float_as_uint(x) == CM_NA_SINGLE_BITS; }
__device__ inline bool is_na(int32_t x) { return x == CM_NA_INTEGER; }

// NA or NaN.
template <typename T> __device__ inline bool is_missing(T x) {
  return SAME<T, int32_t> ? is_na(x) : x != x;
}

template <typename To, typename From> __device__ inline To convert(From x) {
  if constexpr (SAME<To, From>) {
    return x;
  } else if constexpr (SAME<To, int32_t>) {
    return fabs(x) < From(2147483648.0) ? To(x) : na<To>();
  } else {
    return is_na(x) ? na<To>() : To(x);
  }
}

// As cm_narrow().
template <cm_type TYPE, typename From> __device__ inline auto narrow(From x) {
  if constexpr (TYPE == CM_LOGICAL) {
    return is_missing(x) ? na<int32_t>() : int32_t(x != 0);
  } else {
    return convert<typename Element<TYPE>::Type>(x);
  }
}

#define WHEN(id, result)                                                                           \
  if constexpr (OP == CM_OP_##id) {                                                                \
    return result;                                                                                 \
  } else

#define WHEN_OPERATOR(id, name, arity, rule, formula) WHEN(id, formula)

template <cm_op OP> __device__ inline double in_own_type(double a, double b, double c, double d) {
  CM_OPERATORS(WHEN_OPERATOR) { return NAN; }
}

template <cm_op OP, typename T> __device__ inline double in_double(T a, T b, T c, T d) {
  return in_own_type<OP>(convert<double>(a), convert<double>(b), convert<double>(c),
                         convert<double>(d));
}

// Single-precision instructions drop the payload that tells NA from NaN.
__device__ inline float keeping_na(float result, float a, float b = 0) {
  return is_missing(a) ? a : is_missing(b) ? b : result;
}

#define WHEN_SINGLE_FUNCTION(id, function) WHEN(id, keeping_na(function(a), a))

// clang-format off
template <cm_op OP> __device__ inline auto in_own_type(float a, float b, float c, float d) {
  WHEN(ADD, keeping_na(a + b, a, b))
  WHEN(SUBTRACT, keeping_na(a - b, a, b))
  WHEN(MULTIPLY, keeping_na(a * b, a, b))
  WHEN(DIVIDE, keeping_na(a / b, a, b))
  WHEN(NEGATE, keeping_na(-a, a))
  WHEN(SQUARE, keeping_na(a * a, a))
  WHEN(ABS, keeping_na(fabsf(a), a))
  WHEN(SQRT, keeping_na(sqrtf(a), a))
  WHEN(TRUNC, keeping_na(truncf(a), a))
  WHEN(FLOOR, keeping_na(floorf(a), a))
  WHEN(CEILING, keeping_na(ceilf(a), a))
  WHEN(SIGN, keeping_na(float((a > 0) - (a < 0)), a))
  WHEN(IS_FINITE, int32_t(isfinite(a)))
  WHEN(IS_INFINITE, int32_t(isinf(a)))
  CM_SINGLE_FUNCTIONS(WHEN_SINGLE_FUNCTION) { return in_double<OP>(a, b, c, d); }
}
// clang-format on

__device__ inline int32_t unless_overflowed(int64_t result, int32_t a, int32_t b = 0) {
  return is_na(a) || is_na(b) || result != int32_t(result) ? na<int32_t>() : int32_t(result);
}

// R's quotient rounds down, and its remainder takes the sign of the divisor.
__device__ inline int32_t divided(int32_t a, int32_t b, bool wants_remainder) {
  if (is_na(a) || is_na(b) || b == 0) {
    return na<int32_t>();
  }
  const int32_t quotient = a / b - (a % b != 0 && (a < 0) != (b < 0));
  return wants_remainder ? int32_t(a - int64_t(quotient) * b) : quotient;
}

// clang-format off
template <cm_op OP> __device__ inline auto in_own_type(int32_t a, int32_t b, int32_t c, int32_t d) {
  WHEN(ADD, unless_overflowed(int64_t(a) + b, a, b))
  WHEN(SUBTRACT, unless_overflowed(int64_t(a) - b, a, b))
  WHEN(MULTIPLY, unless_overflowed(int64_t(a) * b, a, b))
  WHEN(NEGATE, unless_overflowed(-int64_t(a), a))
  WHEN(ABS, unless_overflowed(llabs(a), a))
  WHEN(MODULO, divided(a, b, true))
  WHEN(FLOOR_DIVIDE, divided(a, b, false))
  WHEN(IS_FINITE, int32_t(!is_na(a)))
  WHEN(IS_INFINITE, 0) { return in_double<OP>(a, b, c, d); }
}
// clang-format on

template <typename T> __device__ inline int32_t compared(T a, T b, bool outcome) {
  return is_missing(a) || is_missing(b) ? na<int32_t>() : outcome;
}

template <typename T> __device__ inline bool is_true(T x) { return !is_missing(x) && x != 0; }

template <typename T> __device__ inline bool is_less(T a, T b) {
  return compared(a, b, a < b) == 1;
}

// clang-format off
template <cm_op OP, typename T> __device__ inline auto in_any_type(T a, T b, T c, T d) {
  WHEN(COPY, a)
  WHEN(EQUAL, compared(a, b, a == b))
  WHEN(UNEQUAL, compared(a, b, a != b))
  WHEN(LESS, compared(a, b, a < b))
  WHEN(AT_MOST, compared(a, b, a <= b))
  WHEN(GREATER, compared(a, b, a > b))
  WHEN(AT_LEAST, compared(a, b, a >= b))
  WHEN(AND, a == 0 || b == 0 ? 0 : compared(a, b, true))
  WHEN(OR, is_true(a) || is_true(b) ? 1 : compared(a, b, false))
  WHEN(NOT, compared(a, a, a == 0))
  WHEN(IS_NA, int32_t(is_missing(a)))
  WHEN(IS_NAN, int32_t(is_missing(a) && !is_na(a)))
  WHEN(PMIN, is_missing(b) || is_less(b, a) ? b : a)
  WHEN(PMAX, is_missing(b) || is_less(a, b) ? b : a)
  WHEN(PMIN_PRESENT, is_missing(a) || is_less(b, a) ? b : a)
  WHEN(PMAX_PRESENT, is_missing(a) || is_less(a, b) ? b : a) { return in_own_type<OP>(a, b, c, d); }
}
// clang-format on

// One instruction, whose domain has the C type T.
template <cm_op OP, typename T, cm_type TYPE, typename A, typename B = T, typename C = T,
          typename D = T>
__device__ inline auto apply(A a, B b = 0, C c = 0, D d = 0) {
  if constexpr (OP == CM_OP_IFELSE) {
    return is_missing(a) ? na<typename Element<TYPE>::Type>()
           : a != 0      ? narrow<TYPE>(b)
                         : narrow<TYPE>(c);
  } else {
    return narrow<TYPE>(
        in_any_type<OP>(convert<T>(a), convert<T>(b), convert<T>(c), convert<T>(d)));
  }
}

#endif
